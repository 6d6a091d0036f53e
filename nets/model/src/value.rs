//! The colours that tokens carry.

use serde::{Deserialize, Serialize};

/// A colour. Its sort, known from the place or variable that holds it, says how to read and show it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Value {
    /// An integer of a range, or the position of a constant in its enumeration.
    Scalar(i64),
    Tuple(Box<[Value]>),
}

impl Value {
    /// The only colour of a P/T net.
    pub const DOT: Self = Self::Scalar(0);
}

/// A value for each variable of a transition, in the transition's own order. Empty in a P/T net.
pub type Binding = Box<[Value]>;
