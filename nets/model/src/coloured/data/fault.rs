//! Run-time errors.

use crate::{ClassId, CompositeId, PlaceId, Position, PropositionId, TransitionId, Value};

/// What went wrong in an evaluation, and where in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub cause: Cause,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    OutOfRange(i64, ClassId),
    /// A result needs more than 64 bits.
    Overflow,
    DivisionByZero,
    NoSuchIndex(i64),
    /// An end of an empty list, or the least or greatest of no values.
    Empty,
    /// A list or a set would outgrow its capacity.
    Full(CompositeId),
    Assertion,
    NoReturn,
    /// A loop or a recursion came back to the very same state.
    Endless,
    Capacity(PlaceId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunTimeError {
    pub culprit: Culprit,
    pub fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Culprit {
    /// A variable has no value if the domain that it is picked from errs.
    Binding(TransitionId, Vec<Option<Value>>),
    Proposition(PropositionId),
}
