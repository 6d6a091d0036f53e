//! Who races, with which options, and on what schedule.

use std::sync::LazyLock;

use itertools::Itertools;
use petrace_config::{Entry, read_profile};
use petrace_contract::{Engine, OptionKind, OptionValue, Options, Role};
use petrace_formats::Source;
use petrace_kit::random::Rng;
use petrace_model::Query;
use petrace_strategies::Planner;

pub static CATALOGUE: LazyLock<Vec<Engine>> = LazyLock::new(|| {
    [
        petrace_simplify::engines(),
        petrace_explicit::engines(),
        petrace_symbolic::engines(),
        petrace_equation::engines(),
        petrace_sat::engines(),
        petrace_prefix::engines(),
    ]
    .concat()
});

#[derive(Clone)]
pub struct Setup {
    /// The one rule's engines. With none, the default profile's rules apply.
    pub entries: Vec<Entry>,
    /// As after `--engine`.
    pub selection: Vec<&'static str>,
    /// In this process, this engine first gets each question alone, as a race's last survivor would be.
    pub soloist: Option<&'static str>,
    pub trusts_declared_safety: bool,
    pub jobs: usize,
    /// For the engines, and for the order of turns and messages in this process.
    pub seed: u64,
    /// For real processes, in microseconds.
    pub first_turn: u64,
    /// What takes the place of time in this process: the work that each engine may do.
    pub work: u64,
}

pub fn engine_named(name: &str) -> Engine {
    *CATALOGUE.iter().find(|engine| engine.name == name).expect("an engine's name")
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Setup {
    pub fn draw(
        rng: &mut Rng,
        queries: &[Query],
        soloist: Option<Engine>,
        may_trust: bool,
        is_large: bool,
    ) -> Self {
        let (mut engines, mut selection) = (Vec::new(), Vec::new());
        match rng.u8(..16) {
            0 => {}
            1 => selection.extend([pick(rng, &CATALOGUE).family, pick(rng, &CATALOGUE).family]),
            _ => engines.extend(draw_engines(rng, queries).into_iter().chain(soloist)),
        }
        Self {
            entries: engines.into_iter().map(|engine| draw_entry(rng, engine)).collect(),
            selection,
            soloist: soloist.map(|engine| engine.name),
            trusts_declared_safety: may_trust && rng.bool(),
            jobs: pick(rng, &[1, 1, 2, 4]),
            seed: rng.u32(..).into(),
            first_turn: pick(rng, &[1_000, 3_000, 20_000]),
            work: if is_large { 100_000 } else { pick(rng, &[5_000, 15_000, 15_000, 60_000]) },
        }
    }

    /// This setup, and others in which each engine in turn runs long before the rest, or the simplifiers do.
    pub fn rescheduled(&self) -> Vec<Self> {
        let favouring = |favoured: &dyn Fn(&Entry) -> bool| {
            let entries = self.entries.iter().sorted_by_key(|entry| !favoured(entry));
            let weigh =
                |entry: &Entry| Entry { share: if favoured(entry) { 1e3 } else { 1e-3 }, ..entry.clone() };
            Self { entries: entries.map(weigh).collect(), jobs: 1, first_turn: 200_000, ..self.clone() }
        };
        let mut setups = vec![self.clone(), favouring(&|entry| entry.engine.role != Role::Solver)];
        setups.extend(self.entries.iter().map(|one| favouring(&|entry| entry.same_job(one))));
        setups
    }

    pub fn profile(&self) -> String {
        let (trust, turn) = (self.trusts_declared_safety, self.first_turn);
        let settings = format!("version = 1\ntrust-declared-safety = {trust}\nfirst-turn = \"{turn}us\"\n");
        if self.entries.is_empty() {
            return settings + "extends = \"default\"\n";
        }
        format!(
            "{settings}\n[[rule]]\nname = \"drawn\"\nengines = [\n{}]\n",
            self.entries.iter().map(profile_line).join("")
        )
    }

    pub fn planner(&self) -> Planner {
        let profile = read_profile(&Source::from_text("profile.toml", self.profile()), &CATALOGUE);
        Planner {
            profile: profile.unwrap_or_else(|error| panic!("{error}")),
            catalogue: CATALOGUE.clone(),
            selection: self.selection.iter().map(|&word| word.to_owned()).collect(),
            cores: self.jobs,
        }
    }
}

pub fn profile_line(Entry { engine, options, share }: &Entry) -> String {
    let option = |(name, value): (&String, &OptionValue)| match value {
        OptionValue::Choice(word) => format!("{name} = \"{word}\""),
        plain => format!("{name} = {plain}"),
    };
    let options = options.0.iter().map(option).join(", ");
    format!("  {{ engine = \"{}\", share = {share:?}, options = {{ {options} }} }},\n", engine.name)
}

/// Any few, and two more solvers for each kind of question, so that most get an answer.
fn draw_engines(rng: &mut Rng, queries: &[Query]) -> Vec<Engine> {
    let chance = |engine: &Engine| match engine.role {
        Role::Solver => 2,
        Role::Simplifier => 4,
        Role::Translator => 9,
    };
    let mut engines = CATALOGUE.iter().copied().filter(|engine| rng.u8(..10) < chance(engine)).collect_vec();
    for kind in queries.iter().map(Query::kind).unique().take(3) {
        let able =
            CATALOGUE.iter().filter(|each| each.role == Role::Solver && each.questions.contains(&kind));
        engines.extend(rng.choose_multiple(able, 2));
    }
    // So much else hangs on what it derives.
    engines.extend(CATALOGUE.iter().filter(|engine| engine.name == "reduce" && rng.bool()));
    rng.shuffle(&mut engines);
    engines
}

fn draw_entry(rng: &mut Rng, engine: Engine) -> Entry {
    let mut options = Options::default();
    for option in engine.options {
        options = match option.kind {
            _ if rng.bool() => options,
            OptionKind::Flag { default } => options.with(option.name, !default),
            OptionKind::Number { .. } => options.with(option.name, pick(rng, &[0_u64, 1, 1, 2, 3, 20])),
            OptionKind::Choice(words) => options.with(option.name, pick(rng, words)),
        };
    }
    Entry { engine, options, share: pick(rng, &[0.1, 1.0, 1.0, 4.0, 30.0]) }
}
