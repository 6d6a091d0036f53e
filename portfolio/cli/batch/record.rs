//! A line of the results file. Later releases must read every version, so a field is never changed.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::settings::Settings;

pub(super) const VERSION: u32 = 1;

/// What became of a run.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub version: u32,
    #[serde(flatten)]
    pub run: Run,
    pub family: String,
    /// The instance, as the user named it.
    pub path: String,
    /// The release that did the run.
    pub petrace: String,
    pub settings: Settings,
    /// In RFC 3339's form.
    pub started: String,
    pub seconds: f64,
    /// One for each question, in the order asked. None if the input was not read.
    pub answers: Vec<Answer>,
    pub faults: Vec<Fault>,
    pub warnings: Vec<String>,
}

/// One examination on one instance. A campaign has each run once.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Run {
    pub instance: String,
    pub examination: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Answer {
    /// A formula's id, a key of `StateSpace`, or a global property's name.
    pub formula: String,
    /// `TRUE`, `FALSE`, a decimal number or `inf`; none if it is undecided.
    pub value: Option<String>,
    pub engine: Option<String>,
    pub seconds: Option<f64>,
    /// The oracle's value, if there was one.
    pub expected: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Fault {
    pub kind: FaultKind,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum FaultKind {
    /// The instance cannot be read.
    Input,
    /// A worker crashed or its witness was rejected, and the race went on.
    Engine,
    /// The run crashed, or contradicted itself.
    Internal,
    /// From outside, as for lack of memory, or for staying far beyond its time.
    Killed,
}

/// Finer times are noise, and would make the file longer.
pub(super) fn rounded(seconds: f64) -> f64 {
    (seconds * 1e4).round() / 1e4
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.instance, self.examination)
    }
}
