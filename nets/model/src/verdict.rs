//! Answers to questions.

use std::fmt;

use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Truth(bool),
    /// A bound or a count.
    Number(BigInt),
    /// A bound or a count that is infinite.
    Unbounded,
}

/// A verdict, or half of one: a number is decided when the two halves meet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Claim {
    Decided(Verdict),
    AtLeast(i128),
    AtMost(i128),
}

impl Verdict {
    pub fn number(value: impl Into<BigInt>) -> Self {
        Self::Number(value.into())
    }
}

impl Claim {
    pub const UNBOUNDED: Self = Self::Decided(Verdict::Unbounded);

    pub fn truth(holds: bool) -> Self {
        Self::Decided(Verdict::Truth(holds))
    }

    pub fn number(value: impl Into<BigInt>) -> Self {
        Self::Decided(Verdict::number(value))
    }

    /// Whether both can be true of one question.
    pub fn agrees_with(&self, other: &Self) -> bool {
        use Claim::{AtLeast, AtMost, Decided};
        match (self, other) {
            (Decided(one), Decided(other)) => one == other,
            (AtLeast(_) | AtMost(_), Decided(_)) | (AtMost(_), AtLeast(_)) => other.agrees_with(self),
            (Decided(Verdict::Number(value)), AtLeast(least)) => *value >= BigInt::from(*least),
            (Decided(Verdict::Number(value)), AtMost(most)) => *value <= BigInt::from(*most),
            (Decided(verdict), AtLeast(_)) => *verdict == Verdict::Unbounded,
            (Decided(_), AtMost(_)) => false,
            (AtLeast(least), AtMost(most)) => least <= most,
            (AtLeast(_), AtLeast(_)) | (AtMost(_), AtMost(_)) => true,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Truth(holds) => holds.fmt(out),
            Self::Number(value) => value.fmt(out),
            Self::Unbounded => out.pad("unbounded"),
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Decided(verdict) => verdict.fmt(out),
            Self::AtLeast(least) => write!(out, "at least {least}"),
            Self::AtMost(most) => write!(out, "at most {most}"),
        }
    }
}
