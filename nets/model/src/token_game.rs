//! The firing rule, as far as evaluating a property or replaying a witness needs it.

use std::hash::Hash;

use crate::{Condition, Firing, PlaceId, Rejection, Sum, Tokens, TransitionId, Value, Window};

/// A number outgrew the integer that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a number is too large")]
pub struct Overflow;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FiringError {
    #[error("{0:?} is not enabled")]
    Disabled(TransitionId),
    #[error("{0:?} does not exist, or not with that binding")]
    Malformed(TransitionId),
    #[error(transparent)]
    Overflow(#[from] Overflow),
    #[error("an evaluation takes too many steps")]
    TooLong,
}

/// `to + times * (to - from)`. A count that grows too large is no fault of the run's, unlike one that runs out.
pub(crate) fn extrapolate_count(from: Tokens, to: Tokens, times: u64) -> Result<Tokens, Rejection> {
    let distance = to.abs_diff(from).checked_mul(times);
    if to >= from {
        distance.and_then(|gain| to.checked_add(gain)).ok_or(Rejection::Firing(Overflow.into()))
    } else {
        distance.and_then(|loss| to.checked_sub(loss)).ok_or(Rejection::Repetition)
    }
}

/// The tokens of one colour in one place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Holding {
    pub place: PlaceId,
    pub colour: Value,
    pub tokens: Tokens,
}

/// What a firing asks of, and does to, one colour in one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub place: PlaceId,
    pub colour: Value,
    /// The counts that let it fire.
    pub window: Window,
    pub resets: bool,
    /// What it adds to the count, after any reset.
    pub effect: i128,
}

pub trait TokenGame {
    type Marking: Clone + Eq + Hash;

    fn transition_count(&self) -> usize;

    fn initial_marking(&self) -> Self::Marking;

    /// Whether the transition can fire, under any binding.
    fn is_enabled(&self, marking: &Self::Marking, transition: TransitionId) -> bool;

    /// The ways in which the transition can fire, in ascending order; if there are more, `most` of them.
    fn firings(&self, marking: &Self::Marking, transition: TransitionId, most: usize) -> Vec<Firing>;

    /// Fires once. After an error the marking is unspecified.
    fn fire(&self, marking: &mut Self::Marking, firing: &Firing) -> Result<(), FiringError>;

    fn value(&self, marking: &Self::Marking, sum: &Sum) -> i128;

    /// The marking's tokens, sorted by place and colour.
    fn holdings(&self, marking: &Self::Marking) -> Vec<Holding>;

    /// Whether more tokens never disable or undo anything.
    fn is_monotone(&self) -> bool;

    /// Whether [`Self::transfers`] are the whole firing rule, so that a firing's enabling counts are intervals.
    fn transfers_tell_all(&self) -> bool {
        true
    }

    /// False where the condition's truth is not known, as an evaluation outlasts its steps.
    fn can_evaluate(&self, _marking: &Self::Marking, _condition: &Condition) -> bool {
        true
    }

    /// The rule for this firing: one entry for each place and colour touched.
    fn transfers(&self, firing: &Firing) -> Result<Vec<Transfer>, FiringError>;

    /// `to + times * (to - from)`, if that is a marking.
    fn extrapolate(
        &self,
        from: &Self::Marking,
        to: &Self::Marking,
        times: u64,
    ) -> Result<Self::Marking, Rejection>;

    /// The firing's own transition, and those that fire together with it.
    fn fired(&self, firing: &Firing) -> Vec<TransitionId> {
        vec![firing.transition]
    }

    fn transition_ids(&self) -> impl Iterator<Item = TransitionId> {
        (0..self.transition_count()).map(TransitionId::new)
    }

    fn is_deadlock(&self, marking: &Self::Marking) -> bool {
        !self.transition_ids().any(|transition| self.is_enabled(marking, transition))
    }
}
