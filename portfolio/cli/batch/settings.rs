//! The limits and options that all runs of a campaign share, so that their results can be added up.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use bytesize::ByteSize;
use itertools::Itertools;
use petrace_config::built_in;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::record::rounded;
use crate::cli::arguments::{self, RaceOptions};
use crate::cli::reading::ReadOptions;
use crate::{Input, InputError, Request};

/// A login node says little about a cluster's others, so there the defaults stop at the contest's limits.
const CONTEST_CORES: usize = 4;
const CONTEST_MEMORY: u64 = 16 << 30;

/// As each record states them.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Settings {
    /// In seconds.
    pub time: f64,
    /// In bytes.
    pub memory: u64,
    pub jobs: NonZeroUsize,
    pub profile: String,
    /// Of a profile that is not built in.
    pub profile_sha256: Option<String>,
    pub engines: Vec<String>,
    pub seed: u64,
    #[serde(flatten)]
    reading: ReadOptions,
}

/// All that a run needs besides its instance.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Terms {
    pub settings: Settings,
    /// Read once, so that an edit cannot change a campaign halfway.
    profile_text: String,
}

impl Terms {
    /// Checks the options, so that a mistake is refused once and not in every run.
    pub fn new(options: &RaceOptions, on_cluster: bool) -> Result<Self, InputError> {
        let name = options.profile.as_deref().unwrap_or(Path::new("contest"));
        let profile = arguments::profile(name)?;
        let request = options.apply(Request::states(Input::text("", "")))?.profile(profile.clone());
        let planner = request.planner()?;
        let (time, mut memory) = request.limits(planner.profile.memory);
        let mut cores = planner.cores;
        if on_cluster {
            (cores, memory) = (cores.min(CONTEST_CORES), memory.min(CONTEST_MEMORY));
        }
        let text = profile.0.text();
        let is_file = built_in(profile.name()).is_none();
        let settings = Settings {
            time: rounded(time.as_secs_f64()),
            memory: options.memory.unwrap_or(memory),
            jobs: options.jobs.or(NonZeroUsize::new(cores)).unwrap_or(NonZeroUsize::MIN),
            profile: profile.name().to_owned(),
            profile_sha256: is_file.then(|| format!("{:x}", Sha256::digest(text))),
            engines: options.engines.iter().cloned().sorted().dedup().collect(),
            seed: options.seed,
            reading: options.reading.clone(),
        };
        Ok(Self { settings, profile_text: text.to_owned() })
    }

    /// Sets everything but the time, of which opening the files has taken a part.
    pub fn apply(&self, mut request: Request) -> Result<Request, InputError> {
        let Settings { memory, jobs, profile, engines, seed, reading, .. } = &self.settings;
        request.reader = reading.reader()?;
        request = request.memory(*memory).jobs(*jobs).seed(*seed);
        Ok(engines.iter().fold(request.profile(Input::text(profile, &self.profile_text)), Request::engine))
    }
}

impl Settings {
    pub fn limit(&self) -> Duration {
        Duration::try_from_secs_f64(self.time).unwrap_or_default()
    }

    /// Takes the limits that the user left out from the campaign so far, and refuses any other difference.
    pub fn continue_from(
        &mut self,
        earlier: &[&Self],
        options: &RaceOptions,
        file: &Path,
    ) -> Result<(), InputError> {
        let Some(first) = earlier.first() else { return Ok(()) };
        self.time = if options.time.is_some() { self.time } else { first.time };
        self.memory = options.memory.unwrap_or(first.memory);
        self.jobs = options.jobs.unwrap_or(first.jobs);
        let ours = self.compared();
        for theirs in earlier.iter().map(|each| each.compared()) {
            if let Some(((name, now), (_, then))) = ours.iter().zip(&theirs).find(|(now, then)| now != then) {
                return Err(InputError::usage(
                    format!("the campaign in {file:?} has {name} {then}, and this call has {now}"),
                    "repeat the campaign's options, or start another campaign with another --out",
                ));
            }
        }
        Ok(())
    }

    /// Each setting by its name in the records. A profile's file may move, but not change.
    fn compared(&self) -> Vec<(String, Value)> {
        let Ok(Value::Object(members)) = serde_json::to_value(self) else { return Vec::new() };
        let name_or_file = if self.profile_sha256.is_some() { "a file" } else { &self.profile };
        let compared = |(name, value): (String, Value)| {
            let value = if name == "profile" { name_or_file.into() } else { value };
            (name, value)
        };
        members.into_iter().map(compared).collect()
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { time, jobs, profile, seed, .. } = self;
        let cores = if jobs.get() == 1 { "core" } else { "cores" };
        write!(out, "{time} s, {jobs} {cores}, {}, profile {profile}, seed {seed}", ByteSize(self.memory))?;
        if !self.engines.is_empty() {
            write!(out, ", only {}", self.engines.join(" and "))?;
        }
        Ok(())
    }
}
