//! How an engine describes itself to the planner.

use petrace_model::{NetFeature, Overflow, QueryKind};
use serde::{Deserialize, Serialize};

use crate::{OptionSpec, Session, Task};

#[derive(Clone, Copy, Debug)]
pub struct Engine {
    /// As written in profiles, and after `--engine`.
    pub name: &'static str,
    pub family: &'static str,
    /// One line for the user.
    pub summary: &'static str,
    pub role: Role,
    /// The questions that it is sound for. It is never handed another.
    pub questions: &'static [QueryKind],
    /// The net features that it is sound for. It is never handed a net with another.
    pub accepts: &'static [NetFeature],
    /// The net features without which it has nothing to do.
    pub requires: &'static [NetFeature],
    pub options: &'static [OptionSpec],
    /// The most cores that it can keep busy. It must make do with one, and reads in [`crate::Settings::cores`]
    /// how many it has.
    pub cores: usize,
    /// The techniques behind all its answers. [`Session::note_technique`] adds others.
    pub techniques: &'static [Technique],
    /// Returns `Ok` when it has done all that it can.
    pub run: fn(&Task, &mut Session) -> Result<(), Stop>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Answers questions.
    Solver,
    /// Derives a simpler task, and may get further when run again with fewer questions or more facts.
    Simplifier,
    /// Derives a task that other engines can read, and so races whichever engines the user selects.
    Translator,
}

/// Why an engine ends early. None of these is a fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Stop {
    #[error("no question is open")]
    AllClosed,
    #[error("it used up its budget of work")]
    OutOfWork,
    #[error("it ran out of memory")]
    OutOfMemory,
    #[error("a number grew too large")]
    Overflow,
    #[error("{0}")]
    Declined(String),
}

impl Stop {
    pub fn declined(reason: impl Into<String>) -> Self {
        Self::Declined(reason.into())
    }
}

impl From<Overflow> for Stop {
    fn from(_: Overflow) -> Self {
        Self::Overflow
    }
}

/// What the contest asks each answer to name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Technique {
    Explicit,
    RandomWalk,
    StubbornSets,
    StateCompression,
    Symmetries,
    Coverability,
    DecisionDiagrams,
    LinearProgramming,
    Topological,
    SatSmt,
    NetUnfolding,
    StructuralReduction,
    QueryReduction,
    UnfoldingToPt,
    Skeleton,
    UseNupn,
}
