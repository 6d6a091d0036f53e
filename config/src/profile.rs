//! A profile that has been validated.

use std::fmt;
use std::time::Duration;

use petrace_contract::{Engine, Options};
use petrace_model::QueryKind;

use crate::{Launcher, When};

#[derive(Clone, Debug)]
pub struct Profile {
    /// Whether NUPN's `safe="true"` counts as a fact, and not only as a hint.
    pub trust_declared_safety: bool,
    pub first_turn: Duration,
    pub longest_turn: Duration,
    /// How long a worker may have a core and give no sign of life.
    pub patience: Duration,
    /// Whether workers yield the processor to other programs.
    pub low_priority: bool,
    /// The cores to leave to other programs, unless the user says how many to use.
    pub free_cores: usize,
    /// The most bytes to take, unless the user says otherwise.
    pub memory: Option<u64>,
    pub launchers: Vec<Launcher>,
    /// For each question, the first rule that applies chooses the engines.
    pub rules: Vec<Rule>,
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
            patience: Duration::from_secs(30),
            low_priority: false,
            free_cores: 0,
            memory: None,
            launchers: Vec::new(),
            rules: Vec::new(),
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
