//! The exit status.

use std::process::ExitCode;

use crate::{Outcome, Severity, Verdict};

/// Of several, the last in this order is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    AllHolds,
    Undecided,
    Violated,
    BadInput,
    Interrupted,
    Fault,
}

impl Status {
    pub fn of_outcome(outcome: &Outcome) -> Self {
        match outcome.severity {
            Severity::Failure => Self::Violated,
            Severity::Undecided => Self::Undecided,
            Severity::Information | Severity::Fine => Self::AllHolds,
        }
    }

    pub fn of(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::False => Self::Violated,
            Verdict::Unknown => Self::Undecided,
            Verdict::True | Verdict::Number(_) | Verdict::Unbounded => Self::AllHolds,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::AllHolds => 0,
            Status::Violated => 1,
            Status::BadInput => 2,
            Status::Undecided => 3,
            Status::Fault => 4,
            Status::Interrupted => 130,
        })
    }
}
