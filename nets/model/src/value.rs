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
    pub const FALSE: Self = Self::Scalar(0);
    pub const TRUE: Self = Self::Scalar(1);

    pub fn as_scalar(&self) -> Option<i64> {
        match self {
            Self::Scalar(scalar) => Some(*scalar),
            Self::Tuple(_) => None,
        }
    }

    /// How many scalars and tuples it is made of.
    pub fn weight(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Tuple(components) => 1 + components.iter().map(Self::weight).sum::<usize>(),
        }
    }

    /// Whether it is a tuple with these components, wherever they are known.
    pub fn agrees_with(&self, known: &[Option<Self>]) -> bool {
        matches!(self, Self::Tuple(components)
            if components.iter().zip(known).all(|(each, known)| known.as_ref().is_none_or(|known| known == each)))
    }

    /// The scalars in it, left to right.
    pub fn scalars(&self) -> Vec<i64> {
        match self {
            Self::Scalar(scalar) => vec![*scalar],
            Self::Tuple(components) => components.iter().flat_map(Self::scalars).collect(),
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Scalar(truth.into())
    }
}

/// A value for each variable of a transition, in the transition's own order. Empty in a P/T net.
pub type Binding = Box<[Value]>;
