//! Derived tasks: an unfolded, reduced or abstracted net, and how its answers carry back to its parent.
//!
//! All of it is data, so that it outlives the worker that made it.

use petrace_model::{Claim, Net, Question, Verdict};
use serde::{Deserialize, Serialize};

use crate::{Fact, Lift, Technique};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Derivation {
    /// `None` if only the questions changed. The parent's facts then hold here too.
    pub net: Option<Net>,
    /// Any of the parent's questions, each under its own id.
    pub questions: Vec<DerivedQuestion>,
    /// What is known of the derived net.
    pub facts: Vec<Fact>,
    pub lift: Lift,
    pub techniques: Vec<Technique>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DerivedQuestion {
    pub question: Question,
    pub carry: Carry,
}

/// How the parent's answer follows from the derived task's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Carry {
    Exact,
    /// The parent's number is larger by this much.
    Plus(i128),
    /// The parent's number is the larger of the derived one and this.
    NoLessThan(i128),
    /// Only this verdict carries back.
    Only(bool),
    /// The parent's number is at most the derived one.
    UpperBound,
}

impl Carry {
    /// Whether every answer carries back, so that the parent need not be asked any more.
    pub fn is_exact(self) -> bool {
        !matches!(self, Self::Only(_) | Self::UpperBound)
    }

    /// What a claim about the derived task says about the parent, if anything.
    pub fn to_parent(self, claim: Claim) -> Option<Claim> {
        use Claim::{AtLeast, AtMost, Decided};
        match (self, claim) {
            (Self::Exact, claim) => Some(claim),
            (Self::Only(verdict), claim) => (claim == Claim::truth(verdict)).then_some(claim),
            (Self::UpperBound, Decided(Verdict::Number(most))) => most.try_into().ok().map(AtMost),
            (Self::UpperBound, claim) => matches!(claim, AtMost(_)).then_some(claim),
            (Self::Plus(offset), Decided(Verdict::Number(value))) => Some(Claim::number(value + offset)),
            (Self::Plus(offset), AtLeast(least)) => least.checked_add(offset).map(AtLeast),
            (Self::Plus(offset), AtMost(most)) => most.checked_add(offset).map(AtMost),
            (Self::NoLessThan(floor), Decided(Verdict::Number(value))) => {
                Some(Claim::number(value.max(floor.into())))
            }
            (Self::NoLessThan(floor), AtLeast(least)) => Some(AtLeast(least.max(floor))),
            (Self::NoLessThan(floor), AtMost(most)) => Some(AtMost(most.max(floor))),
            (Self::Plus(_) | Self::NoLessThan(_), claim @ Decided(_)) => Some(claim),
        }
    }

    /// What half of the parent's number says about the derived task's, if anything.
    pub fn to_derived(self, claim: Claim) -> Option<Claim> {
        use Claim::{AtLeast, AtMost};
        match (self, claim) {
            (Self::Exact, claim) | (Self::UpperBound, claim @ AtLeast(_)) => Some(claim),
            (Self::Plus(offset), claim) => Self::Plus(offset.checked_neg()?).to_parent(claim),
            (Self::NoLessThan(_), AtMost(most)) => Some(AtMost(most)),
            (Self::NoLessThan(floor), AtLeast(least)) if least > floor => Some(AtLeast(least)),
            _ => None,
        }
    }
}
