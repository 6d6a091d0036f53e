//! The messages between an engine and the race.

use petrace_model::{Claim, Condition, QuestionId, TransitionId, Witness};
use serde::{Deserialize, Serialize};

use crate::{Derivation, Fact, Technique};

/// From an engine. It speaks of the engine's own task.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Finding {
    Answer(Answer),
    Fact(Fact),
    Hint(Hint),
    Derived(Box<Derivation>),
    /// It would help with this question to know which of these conditions are reachable.
    Subquestions(QuestionId, Vec<Condition>),
    /// How far it has got, for the user: "1200000 markings".
    Progress(String),
    /// An encoded argument for the certificates of these questions. It decides none of them.
    Argument(Vec<QuestionId>, String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub question: QuestionId,
    pub claim: Claim,
    pub evidence: Evidence,
    pub techniques: Vec<Technique>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Evidence {
    /// The claim stands only if replaying this shows it.
    Witness(Witness),
    /// The claim rests on the proof. A run may illustrate it, and is replayed too.
    Proof(Proof, Option<Witness>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Proof {
    /// Checked in exact arithmetic.
    LinearAlgebra,
    /// A complete and lossless search.
    Exhaustion,
    /// A theorem whose side conditions were checked on this net.
    Theorem,
}

impl From<Witness> for Evidence {
    fn from(witness: Witness) -> Self {
        Self::Witness(witness)
    }
}

impl From<Proof> for Evidence {
    fn from(proof: Proof) -> Self {
        Self::Proof(proof, None)
    }
}

/// Advice for the other engines on the same task. It proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hint {
    /// Firing each transition this often, in some order, may settle the question.
    FiringCounts(QuestionId, Vec<(TransitionId, u64)>),
    /// The groups of a global property, by position, that no run has touched yet.
    UntouchedGroups(QuestionId, Vec<usize>),
}

/// To an engine, in the terms of its own task.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum News {
    /// Decided, or handed to another task.
    Closed(QuestionId),
    /// Half of a number is settled: a [`Claim::AtLeast`] or a [`Claim::AtMost`].
    Narrowed(QuestionId, Claim),
    Fact(Fact),
    Hint(Hint),
    /// From now on it has this many cores.
    Cores(usize),
}
