//! The engines on nets with data, against the naive reference.
#![cfg(all(feature = "explicit", feature = "simplify"))]

use crate::harness::{AMPLE_WORK, Tally, always_decides, audit, engine, settings, task, trial, work_for};
use petrace_contract::{Derivation, Engine, Epilogue, Finding, Lift, Options, Settings, Task, Technique};
use petrace_kit::data::{self, DataReference, Liberties};
use petrace_kit::random::{Rng, seeds};
use petrace_model::{ColouredNet, Measure, Net, NetFeature, Query, QueryKind, Verdict, Witness};

/// One engine with its options, and what it has shown on the nets so far.
struct Trial {
    engine: Engine,
    settings: Settings,
    tally: Tally,
}

impl Trial {
    fn new(name: &str, options: Options, work: u64) -> Self {
        let engines = [petrace_explicit::engines(), petrace_simplify::engines()].concat();
        Self { engine: engine(engines, name), settings: settings(options, work), tally: Tally::default() }
    }

    fn complete(name: &str, options: Options) -> Self {
        Self::new(name, options, AMPLE_WORK)
    }

    fn ask(&mut self, seed: u64, net: &ColouredNet, reference: &DataReference, mut queries: Vec<Query>) {
        queries.retain(|query| always_decides(self.engine.name, query.kind()));
        let task = task(Net::Coloured(net.clone()), queries);
        let settings = Settings { seed, wants_traces: seed % 2 == 1, ..self.settings.clone() };
        self.tally += trial(&self.engine, &task, settings, &|query| Some(reference.verdict(query))).0;
    }

    fn ask_at_random(&mut self, rng: &mut Rng, seed: u64, net: &ColouredNet, reference: &DataReference) {
        let queries = data::queries(rng, net, self.engine.questions);
        self.ask(seed, net, reference, queries);
    }
}

#[test]
fn the_compiled_rule_and_the_plain_one_agree_with_the_reference() {
    let mut search = Trial::complete("search", Options::default());
    let mut erring = 0;
    for seed in seeds(300) {
        let (net, reference) = data::bounded_net(&mut Rng::with_seed(seed), 200);
        let queries = Measure::ALL.map(Query::Count).into_iter().chain([data::no_error()]);
        search.ask(seed, &net, &reference, queries.collect());
        erring += usize::from(reference.verdict(&data::no_error()) == Verdict::Truth(false));

        let (last, net) = (reference.graph.markings.len() - 1, Net::Coloured(net));
        let (goal, _) = reference.query(&data::no_error()).goal().unwrap();
        let run = Witness::Path(reference.path_to(last));
        assert!(net.replay(&Query::Bounded, &run).is_ok(), "seed {seed}");
        assert_eq!(
            net.replay(&data::no_error(), &run).is_ok(),
            reference.graph.satisfying(&goal)[last],
            "seed {seed}"
        );
    }
    assert!(erring > 50 && search.tally.proofs > 1000, "{erring} {:?}", search.tally);
}

#[test]
fn every_engine_that_accepts_data_is_right_on_it() {
    let best_first = Options::default().with("order", "best-first").with("goals", "in-turn");
    let mut trials = vec![Trial::complete("search", best_first)];
    for engine in petrace_explicit::engines() {
        // An engine that derives a net has tests of its own.
        if engine.accepts.contains(&NetFeature::Data) && engine.requires.is_empty() {
            trials.push(Trial::new(engine.name, Options::default(), work_for(&engine)));
        }
    }
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let (net, reference) = data::bounded_net(rng, 100);
        trials.iter_mut().for_each(|trial| trial.ask_at_random(rng, seed, &net, &reference));
    }
    // The nets are bounded, so that all is well if coverability finds no pump.
    for Trial { engine, tally, .. } in trials.iter().filter(|trial| trial.engine.name != "coverability") {
        assert!(tally.decided + tally.carried > 30, "{}: {tally:?}", engine.name);
    }
}

#[test]
fn pumps_are_found_only_where_the_markings_never_end() {
    let coverability = engine(petrace_explicit::engines(), "coverability");
    let mut pumped = 0;
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let liberties = Liberties { entangled: true, ..Liberties::draw(rng) };
        let net = data::net(rng, liberties);
        let task = task(Net::Coloured(net.clone()), [Query::Bounded]);
        let solo =
            coverability.run_solo(&task, Settings { seed, work_limit: Some(1_000), ..Settings::default() });
        let expected = |_: &Query| DataReference::explore(&net, 300).map(|_| Verdict::Truth(true));
        pumped += audit(&task, &solo.findings, None, &expected)
            .unwrap_or_else(|why| panic!("seed {seed}: {why}"))
            .decided;
    }
    assert!(pumped > 3, "{pumped}");
}

#[test]
fn stubborn_sets_keep_goals_errors_and_runs() {
    let with = |name: &str, value: &str| Options::default().with(name, value);
    let mut trials = [
        Trial::complete("search", with("order", "depth-first")),
        Trial::complete("search", with("order", "breadth-first")),
        Trial::complete("ltl", with("stubborn", "automaton")),
        Trial::complete("ltl", with("stubborn", "classic")),
        Trial::complete("ctl", with("stubborn", "always")),
    ];
    let goals = [
        QueryKind::Reachability,
        QueryKind::Reachability,
        QueryKind::Deadlock,
        QueryKind::Bound,
        QueryKind::QuasiLive,
    ];
    for seed in seeds(400) {
        let rng = &mut Rng::with_seed(seed);
        let liberties = Liberties { priorities: false, ..Liberties::draw(rng) };
        let (net, reference) = data::bounded_net_with(rng, liberties, 150);
        for trial in &mut trials[..2] {
            trial.ask(seed, &net, &reference, data::queries(rng, &net, &goals));
            trial.ask(seed, &net, &reference, vec![data::no_error()]);
            // A goal that few markings meet is lost by the least mistake.
            trial.ask(seed, &net, &reference, vec![reference.rare_goal(rng)]);
        }
        trials[2..].iter_mut().for_each(|trial| trial.ask_at_random(rng, seed, &net, &reference));
    }
    for Trial { engine, tally, .. } in trials {
        assert!(tally.techniques.get(&Technique::StubbornSets) > Some(&20), "{}: {tally:?}", engine.name);
    }
}

#[derive(Debug, Default)]
struct Agglomerations {
    post: usize,
    pre: usize,
    sliced: usize,
    temporal: usize,
    /// Runs that reached an error only by their epilogue.
    completed: usize,
}

#[test]
fn agglomeration_keeps_answers_and_lifts_runs() {
    let engine = engine(petrace_simplify::engines(), "agglomerate");
    let mut seen = Agglomerations::default();
    for seed in seeds(2_500) {
        let rng = &mut Rng::with_seed(seed);
        let liberties = Liberties { priorities: false, ..Liberties::draw(rng) };
        let net = data::net(rng, liberties);
        let queries =
            if seed % 4 == 0 { vec![data::no_error()] } else { data::queries(rng, &net, engine.questions) };
        let task = task(Net::Coloured(net.clone()), queries);
        let findings = engine.run_solo(&task, Settings::default()).findings;
        let Some(before) = findings.first().and_then(|_| DataReference::explore(&net, 100)) else { continue };
        for finding in findings {
            let Finding::Derived(derivation) = finding else { panic!("{finding:?}") };
            check(&task, &before, &derivation, &mut seen)
                .unwrap_or_else(|why| panic!("seed {seed}: {why}\n{task:?}"));
        }
    }
    let Agglomerations { post, pre, sliced, temporal, completed } = seen;
    assert!(post.min(pre).min(sliced).min(temporal) > 20 && completed > 3, "{seen:?}");
}

fn check(
    task: &Task,
    before: &DataReference,
    derivation: &Derivation,
    seen: &mut Agglomerations,
) -> Result<(), String> {
    let (Some(reduced), Lift::Agglomeration(lift)) = (&derivation.net, &derivation.lift) else {
        panic!("another lift")
    };
    let after = DataReference::explore(reduced.as_coloured().unwrap(), 100).ok_or("it has more markings")?;
    let sequences = &lift.substitution.0;
    let is_merged = sequences.iter().any(|sequence| sequence.len() > 1);
    match &lift.epilogue {
        Epilogue::Settle(delayed) if !delayed.is_empty() => seen.pre += usize::from(is_merged),
        _ => seen.post += usize::from(is_merged),
    }
    seen.sliced += usize::from(!is_merged);
    for derived in derivation.questions.iter().map(|each| &each.question) {
        let asked = &task.questions[derived.id.index()].query;
        if before.verdict(asked) != after.verdict(&derived.query) {
            return Err(format!("{:?} has another answer", derived.id));
        }
        seen.temporal += usize::from(is_merged && matches!(asked, Query::Ctl(_) | Query::Ltl(..)));
        let states = after.graph.markings.len();
        let goal = after
            .query(&derived.query)
            .goal()
            .and_then(|goal| after.graph.satisfying(&goal.0).iter().position(|&holds| holds));
        for run in
            [states / 2, states - 1].into_iter().chain(goal).map(|state| Witness::Path(after.path_to(state)))
        {
            let lifted = derivation
                .lift
                .apply(&task.net, run.clone())
                .map_err(|why| why.to_string())?
                .ok_or("no lifted run")?;
            task.net.replay(&Query::Bounded, &lifted).map_err(|why| why.to_string())?;
            let shown =
                |net: &Net, query, run| net.replay(query, run).ok().and_then(|replayed| replayed.shows);
            if shown(reduced, &derived.query, &run)
                .is_some_and(|claim| shown(&task.net, asked, &lifted) != Some(claim))
            {
                return Err(format!("{:?}: {lifted:?} does not show what {run:?} does", derived.id));
            }
            let bare = Lift::Substitution(lift.substitution.clone()).apply(&task.net, run).unwrap().unwrap();
            seen.completed += usize::from(matches!(lift.epilogue, Epilogue::Err) && bare != lifted);
        }
    }
    Ok(())
}
