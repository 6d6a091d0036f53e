//! A profile that has been validated.

use std::fmt;
use std::num::NonZeroU32;
use std::time::Duration;

use petrace_contract::{Engine, Options};
use petrace_model::QueryKind;

use crate::{Launcher, OutsideEngine, When};

#[derive(Clone, Debug)]
pub struct Profile {
    /// Whether NUPN's `safe="true"` counts as a fact, and not only as a hint.
    pub trust_declared_safety: bool,
    pub first_turn: Duration,
    pub longest_turn: Duration,
    /// A turn may outgrow `longest_turn`, up to the time limit divided by this.
    pub turns_per_limit: Option<NonZeroU32>,
    /// How long a worker may have a core and give no sign of life.
    pub patience: Duration,
    /// Whether workers yield the processor to other programs.
    pub low_priority: bool,
    /// The cores to leave to other programs, unless the user says how many to use.
    pub free_cores: usize,
    /// The most bytes to take, unless the user says otherwise.
    pub memory: Option<u64>,
    /// The engines of which copies, each with another seed, take the cores that nobody else wants.
    pub spares: Vec<&'static str>,
    pub launchers: Vec<Launcher>,
    pub outside_engines: Vec<OutsideEngine>,
    /// For each question, the first rule that applies chooses the engines.
    pub rules: Vec<Rule>,
    pub reinforcements: Vec<Reinforcement>,
}

/// A rule that chooses nothing: wherever it applies, its engines join those of the rule that chose.
#[derive(Clone, Debug)]
pub struct Reinforcement {
    pub rule: Rule,
    /// They wait until the race is this old, or has no other engine left.
    pub after: Duration,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub why: String,
    pub questions: Vec<QueryKind>,
    pub when: When,
    pub entries: Vec<Entry>,
}

/// An engine as a rule enters it.
#[derive(Clone, Debug)]
pub struct Entry {
    pub engine: Engine,
    pub options: Options,
    /// Its time, relative to the other entries'.
    pub share: f64,
}

/// What a profile that extends no other starts from.
impl Default for Profile {
    fn default() -> Self {
        Self {
            trust_declared_safety: false,
            first_turn: Duration::from_millis(20),
            longest_turn: Duration::from_millis(500),
            turns_per_limit: None,
            patience: Duration::from_secs(30),
            low_priority: false,
            free_cores: 0,
            memory: None,
            spares: Vec::new(),
            launchers: Vec::new(),
            outside_engines: Vec::new(),
            rules: Vec::new(),
            reinforcements: Vec::new(),
        }
    }
}

impl Profile {
    pub fn outside_engine(&self, name: &str) -> Option<&OutsideEngine> {
        self.outside_engines.iter().find(|each| each.engine.name == name)
    }

    /// The length that turns grow to in a race with this time limit.
    pub fn longest_turn_within(&self, limit: Duration) -> Duration {
        let stretched = self.turns_per_limit.map_or(Duration::ZERO, |turns| limit / turns.get());
        self.longest_turn.max(stretched).max(self.first_turn)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        let rules = self.rules.iter().chain(self.reinforcements.iter().map(|each| &each.rule));
        rules.flat_map(|rule| &rule.entries)
    }

    /// An outside engine that no rule names joins them all.
    pub(crate) fn enter_outside_engines(&mut self) {
        let is_named = |engine: &Engine| self.entries().any(|entry| entry.engine.name == engine.name);
        let unnamed = self.outside_engines.iter().filter(|each| !is_named(&each.engine));
        let entries: Vec<Entry> =
            unnamed.map(|each| Entry { share: each.share, ..Entry::with_defaults(each.engine) }).collect();
        if !entries.is_empty() {
            let (name, why) = ("outside engines".to_owned(), String::new());
            let rule = Rule { name, why, questions: QueryKind::ALL.to_vec(), when: When::default(), entries };
            self.reinforcements.push(Reinforcement { rule, after: Duration::ZERO });
        }
    }
}

impl Rule {
    /// Gives the engine the first turn and the largest share, if the rule enters it at all.
    pub(crate) fn favour(&mut self, engine: &Engine) {
        if let Some(at) = self.entries.iter().position(|entry| entry.engine.name == engine.name) {
            self.entries[at].share = self.entries.iter().map(|entry| entry.share).fold(0.0, f64::max);
            self.entries[..=at].rotate_right(1);
        }
    }
}

impl Entry {
    pub fn with_defaults(engine: Engine) -> Self {
        Self { engine, options: Options::default(), share: 1.0 }
    }

    /// Whether the two would do the same work.
    pub fn same_job(&self, other: &Self) -> bool {
        self.engine.name == other.engine.name && self.options == other.options
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let options: Vec<String> =
            self.options.0.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let name = self.engine.name;
        out.pad(&if options.is_empty() {
            name.to_owned()
        } else {
            format!("{name} ({})", options.join(", "))
        })
    }
}
