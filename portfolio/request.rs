//! The one entry to the race, which every face uses.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use petrace_config::{built_in, read_profile, selectors};
use petrace_formats::{Extension, Reader};
use petrace_strategies::Planner;

use crate::explain::{Detail, WORK_ON_THE_GRAPH};
use crate::problem::Asking;
use crate::race::Terms;
use crate::system::System;
use crate::{Events, Input, InputError, Trace, WorkerCommand, catalogue};

/// The names of the counts, in the order of [`petrace_model::Measure::ALL`].
pub(crate) const COUNT_NAMES: [&str; 5] =
    ["states", "edges", "deadlocks", "max_tokens_in_place", "max_tokens_per_marking"];
/// Longer limits are cut to this, which no clock overflows on.
const LONGEST_TIME: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// A net, what to ask about it, and the limits of the race.
#[derive(Clone)]
pub struct Request {
    pub(crate) net: Input,
    pub(crate) asking: Asking,
    pub(crate) reader: Reader,
    /// Runs to try on every question before any engine starts, such as the last check's counterexamples.
    pub(crate) suspects: Vec<Trace>,
    pub(crate) health: bool,
    /// Whether the queries in the net's file are asked even if there are other properties.
    pub(crate) also_embedded: bool,
    pub(crate) wishes: crate::narrator::assurance::Wishes,
    time: Duration,
    memory: Option<u64>,
    jobs: Option<NonZeroUsize>,
    profile: Input,
    engines: Vec<String>,
    seed: u64,
    pub(crate) detail: Detail,
}

impl Request {
    /// Decides the properties in the given files, or else those in the net's own file. If there are none, it
    /// runs the health check. A net with data is always asked `no_run_time_error` too.
    pub fn check(net: Input, properties: Vec<Input>) -> Self {
        Self::new(net, Asking::Properties(properties))
    }

    /// Counts `states`, `edges`, `deadlocks`, `max_tokens_in_place` and `max_tokens_per_marking`. A net with
    /// data is then asked `no_run_time_error`.
    pub fn states(net: Input) -> Self {
        Self::new(net, Asking::Counts).traces(0)
    }

    pub(crate) fn new(net: Input, asking: Asking) -> Self {
        let profile = Input::text("default", built_in("default").unwrap_or_default());
        let time = Duration::from_secs(60);
        Self {
            net,
            asking,
            reader: Reader::default(),
            suspects: Vec::new(),
            health: false,
            also_embedded: false,
            wishes: Default::default(),
            time,
            memory: None,
            jobs: None,
            profile,
            engines: Vec::new(),
            seed: 0,
            detail: Detail { traces: 1, work: WORK_ON_THE_GRAPH },
        }
    }

    /// Runs the health check, even if there are properties too.
    pub fn health(mut self) -> Self {
        self.health = true;
        self
    }

    /// Reads the plain net, without this extension. Every outcome then states the assumption.
    pub fn ignore(mut self, extension: Extension) -> Self {
        self.reader.ignore.push(extension);
        self
    }

    /// The time for everything, parsing and replay included. The default is 60 seconds.
    pub fn time(self, time: Duration) -> Self {
        Self { time: time.min(LONGEST_TIME), ..self }
    }

    /// The bytes for all processes together. The default is three quarters of what is available.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// The cores to keep busy. The default is all that this process may use.
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { jobs: Some(jobs), ..self }
    }

    /// A profile in TOML, in place of the default one.
    pub fn profile(self, profile: Input) -> Self {
        Self { profile, ..self }
    }

    /// Races only this engine or family, and any others named so.
    pub fn engine(mut self, name: impl Into<String>) -> Self {
        self.engines.push(name.into());
        self
    }

    /// Seeds the engines' random choices.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many different traces an outcome may come with; one by default. With none, nothing is explained
    /// either. Witnesses are replayed all the same.
    pub fn traces(self, traces: usize) -> Self {
        Self { detail: Detail { traces, ..self.detail }, ..self }
    }

    /// Starts the race on a thread of its own. Dropping the events ends it.
    pub fn start(self, worker: WorkerCommand) -> Events {
        Events::start(self, worker)
    }

    /// The time and the bytes that it may take. A profile may allow less memory than the default.
    pub(crate) fn limits(&self, most_memory: Option<u64>) -> (Duration, u64) {
        let budget = || (System::current().available_memory() / 4 * 3).min(most_memory.unwrap_or(u64::MAX));
        (self.time, self.memory.unwrap_or_else(budget))
    }

    pub(crate) fn terms(&self, worker: WorkerCommand, started: Instant) -> Result<Terms, InputError> {
        let system = System::current();
        let planner = self.planner()?;
        let (low_priority, most_memory) = (planner.profile.low_priority, planner.profile.memory);
        Ok(Terms {
            planner,
            started,
            deadline: started + self.time,
            memory: self.limits(most_memory).1,
            seed: self.seed,
            wants_traces: self.detail.traces > 0,
            worker: worker.low_priority(low_priority),
            system,
        })
    }

    pub(crate) fn planner(&self) -> Result<Planner, InputError> {
        let mut catalogue = catalogue::engines();
        let profile = read_profile(&self.profile.0, &catalogue)?;
        catalogue.extend(profile.outside_engines.iter().map(|outside| outside.engine));
        let names = selectors(&catalogue);
        if let Some(unknown) = self.engines.iter().find(|word| !names.contains(&word.as_str())) {
            let message = format!("there is no engine or family {unknown:?}");
            return Err(InputError::usage(message, format!("choose from {}", names.join(", "))));
        }
        let all_cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let cores = self.jobs.map_or(all_cores.saturating_sub(profile.free_cores).max(1), NonZeroUsize::get);
        Ok(Planner { profile, catalogue, selection: self.engines.clone(), cores })
    }
}
