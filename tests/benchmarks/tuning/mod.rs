//! Tunes the default profile on contest instances, as docs/profiles.md describes it.

mod campaigns;
mod greedy_schedule;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::process::exit;

use campaigns::{Campaign, Run};
use itertools::Itertools;
use petrace_config::{Entry, Rule, built_in, read_profile};
use petrace_formats::{Source, read_net};
use petrace_model::QueryKind;
use petrace_strategies::{Planner, classify};

use crate::tester::setup::{CATALOGUE, profile_line};

const USAGE: &str = "usage: cargo bench -- tune FOLDER SECONDS INSTANCE...";
/// One model in so many is held out of the fitting.
const HOLD_OUT_EVERY: usize = 3;

struct Study {
    /// Each engine family alone.
    families: Vec<Campaign>,
    unclassified: Campaign,
    race: Campaign,
}

pub fn run(arguments: &[String]) -> io::Result<()> {
    let [folder, seconds, instances @ ..] = arguments else {
        eprintln!("{USAGE}");
        exit(2)
    };
    let profile = read_profile(&Source::from_text("default", built_in("default").unwrap()), &CATALOGUE);
    let planner =
        Planner { profile: profile.unwrap(), catalogue: CATALOGUE.clone(), selection: Vec::new(), cores: 1 };
    let study = Study::conduct(Path::new(folder), seconds, instances, &planner)?;

    let models: BTreeSet<&str> = study.race.runs.keys().map(|run| &*run.model).collect();
    let held_out: BTreeSet<&str> = models.into_iter().step_by(HOLD_OUT_EVERY).collect();
    let (kept_back, fitted): (Vec<_>, Vec<_>) =
        study.race.runs.keys().partition(|run| held_out.contains(&*run.model));
    study.compare([&fitted, &kept_back]);
    for (rule, runs) in by_rule(&planner, &fitted) {
        study.fit(rule, &runs, seconds.parse().map_err(io::Error::other)?);
    }
    Ok(())
}

impl Study {
    fn conduct(folder: &Path, seconds: &str, instances: &[String], planner: &Planner) -> io::Result<Self> {
        std::fs::create_dir_all(folder)?;
        let flat = folder.join("unclassified.toml");
        std::fs::write(&flat, one_rule_for_all(planner))?;
        let campaign =
            |name: &str, options: &[&str]| Campaign::conduct(folder, name, seconds, instances, options);
        let families = CATALOGUE.iter().map(|engine| engine.family).dedup();
        Ok(Self {
            race: campaign("race", &["--profile", "default"])?,
            unclassified: campaign("unclassified", &["--profile", &flat.to_string_lossy()])?,
            families: families
                .map(|family| campaign(family, &["--profile", "default", "--engine", family]))
                .try_collect()?,
        })
    }

    fn compare(&self, parts: [&[&Run]; 2]) {
        let row = |name: &str, count: &dyn Fn(&Run) -> usize| {
            let [fitted, held_out] = parts.map(|runs| runs.iter().map(|run| count(run)).sum::<usize>());
            println!("| {name} | {fitted} | {held_out} |");
        };
        println!("| Answers | Fitted models | Held-out models |\n| --- | --- | --- |");
        row("asked", &|run| self.race.runs[run].len());
        for campaign in self.families.iter().chain([&self.unclassified, &self.race]) {
            row(&campaign.name, &|run| campaign.answers(run).count());
        }
        row("the best family for each run", &|run| {
            self.families.iter().map(|family| family.answers(run).count()).max().unwrap_or(0)
        });
        row("the best family for each question", &|run| {
            self.families.iter().flat_map(|family| family.answers(run)).map(|each| each.0).unique().count()
        });
    }

    /// Prints the rule's shares beside those of the greedy schedule on its runs.
    fn fit(&self, rule: &Rule, runs: &[&Run], seconds: f64) {
        let campaigns = || self.families.iter().chain([&self.unclassified, &self.race]);
        let sightings = runs.iter().flat_map(|&run| {
            let answers = campaigns().flat_map(move |campaign| campaign.answers(run));
            answers.map(move |(question, answer)| ((run, question), &*answer.engine, answer.seconds))
        });
        let slices = greedy_schedule::slices(sightings.collect(), seconds);
        let wins = runs.iter().flat_map(|run| self.race.answers(run)).counts_by(|each| &*each.1.engine);
        let shares =
            rule.entries.iter().map(|entry| (entry.engine.name, entry.share)).into_grouping_map().sum();
        let percent = |part: Option<&f64>, whole: f64| 100.0 * part.unwrap_or(&0.0) / whole;

        println!("\n{}, {} runs\n", rule.name, runs.len());
        println!("| Engine | Share, % | Fitted, % | Wins in the race |\n| --- | --- | --- | --- |");
        for engine in
            rule.entries.iter().map(|entry| entry.engine.name).chain(slices.keys().copied()).unique()
        {
            let share = percent(shares.get(engine), shares.values().sum());
            let fitted = percent(slices.get(engine), slices.values().sum());
            println!("| {engine} | {share:.0} | {fitted:.0} | {} |", wins.get(engine).unwrap_or(&0));
        }
    }
}

/// The profile's engines and options with no classifier: all race on every net, with equal shares.
fn one_rule_for_all(planner: &Planner) -> String {
    let entries = planner.profile.rules.iter().flat_map(|rule| &rule.entries);
    let entries = entries.map(|entry| Entry { share: 1.0, ..entry.clone() });
    let lines = entries.map(|entry| profile_line(&entry)).unique().join("");
    format!("version = 1\n[[rule]]\nname = \"all\"\nengines = [\n{lines}]\n")
}

/// The runs on P/T nets, by the rule that their features choose. A coloured net's winners mostly race on its
/// unfolding, under another rule.
fn by_rule<'p, 'r>(planner: &'p Planner, runs: &[&'r Run]) -> Vec<(&'p Rule, Vec<&'r Run>)> {
    let mut chosen = BTreeMap::<&str, (&Rule, Vec<&Run>)>::new();
    for (path, runs) in &runs.iter().chunk_by(|run| &run.path) {
        let model = Source::read(Path::new(path)).and_then(|source| read_net(&source));
        let Some(model) = model.ok().filter(|model| model.net.as_pt().is_some()) else { continue };
        let features = classify(&model.net);
        for run in runs {
            let plan = planner.plan(&features, [(0.into(), kind_of(&run.examination))]);
            if let Some(rule) = plan.choices[0].rule {
                chosen.entry(&rule.name).or_insert((rule, Vec::new())).1.push(run);
            }
        }
    }
    chosen.into_values().collect()
}

fn kind_of(examination: &str) -> QueryKind {
    match examination {
        "StateSpace" => QueryKind::Count,
        "UpperBounds" => QueryKind::Bound,
        "ReachabilityDeadlock" => QueryKind::Deadlock,
        "OneSafe" => QueryKind::OneSafe,
        "StableMarking" => QueryKind::StableMarking,
        "QuasiLiveness" => QueryKind::QuasiLive,
        "Liveness" => QueryKind::Live,
        name if name.starts_with("CTL") => QueryKind::Ctl,
        name if name.starts_with("LTL") => QueryKind::Ltl,
        _ => QueryKind::Reachability,
    }
}
