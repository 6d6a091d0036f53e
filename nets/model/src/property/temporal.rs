//! CTL and LTL, with the Model Checking Contest's meaning at a deadlock.

use serde::{Deserialize, Serialize};

use crate::Condition;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Quantifier {
    Exists,
    All,
}

impl Quantifier {
    pub fn dual(self) -> Self {
        match self {
            Self::Exists => Self::All,
            Self::All => Self::Exists,
        }
    }
}

/// A deadlock has no successor, and a path that ends there counts as a path. So at a deadlock `EX p` is
/// false, `AX p` is true, `F p` and `G p` equal `p`, and `p U q` equals `q`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Ctl {
    State(Condition),
    Not(Box<Ctl>),
    And(Vec<Ctl>),
    Or(Vec<Ctl>),
    Next(Quantifier, Box<Ctl>),
    Finally(Quantifier, Box<Ctl>),
    Globally(Quantifier, Box<Ctl>),
    Until(Quantifier, Box<Ctl>, Box<Ctl>),
}

/// A deadlock repeats for ever, so there `X p` equals `p`. Until is strong.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Ltl {
    State(Condition),
    Not(Box<Ltl>),
    And(Vec<Ltl>),
    Or(Vec<Ltl>),
    Next(Box<Ltl>),
    Finally(Box<Ltl>),
    Globally(Box<Ltl>),
    Until(Box<Ltl>, Box<Ltl>),
}

impl Ctl {
    /// The conditions at the leaves, left to right.
    pub fn conditions(&self) -> Vec<&Condition> {
        match self {
            Self::State(condition) => vec![condition],
            Self::Not(inner) | Self::Next(_, inner) | Self::Finally(_, inner) | Self::Globally(_, inner) => {
                inner.conditions()
            }
            Self::And(operands) | Self::Or(operands) => operands.iter().flat_map(Self::conditions).collect(),
            Self::Until(_, before, goal) => [before.conditions(), goal.conditions()].concat(),
        }
    }

    pub fn try_map_conditions<E>(
        &self,
        replace: &mut impl FnMut(&Condition) -> Result<Condition, E>,
    ) -> Result<Self, E> {
        let mut map = |formula: &Self| formula.try_map_conditions(replace);
        Ok(match self {
            Self::Not(inner) => Self::Not(map(inner)?.into()),
            Self::And(operands) => Self::And(operands.iter().map(map).collect::<Result<_, E>>()?),
            Self::Or(operands) => Self::Or(operands.iter().map(map).collect::<Result<_, E>>()?),
            Self::Next(paths, inner) => Self::Next(*paths, map(inner)?.into()),
            Self::Finally(paths, inner) => Self::Finally(*paths, map(inner)?.into()),
            Self::Globally(paths, inner) => Self::Globally(*paths, map(inner)?.into()),
            Self::Until(paths, before, goal) => Self::Until(*paths, map(before)?.into(), map(goal)?.into()),
            Self::State(condition) => Self::State(replace(condition)?),
        })
    }
}

impl Ltl {
    /// The conditions at the leaves, left to right.
    pub fn conditions(&self) -> Vec<&Condition> {
        match self {
            Self::State(condition) => vec![condition],
            Self::Not(inner) | Self::Next(inner) | Self::Finally(inner) | Self::Globally(inner) => {
                inner.conditions()
            }
            Self::And(operands) | Self::Or(operands) => operands.iter().flat_map(Self::conditions).collect(),
            Self::Until(before, goal) => [before.conditions(), goal.conditions()].concat(),
        }
    }

    pub fn try_map_conditions<E>(
        &self,
        replace: &mut impl FnMut(&Condition) -> Result<Condition, E>,
    ) -> Result<Self, E> {
        let mut map = |formula: &Self| formula.try_map_conditions(replace);
        Ok(match self {
            Self::Not(inner) => Self::Not(map(inner)?.into()),
            Self::And(operands) => Self::And(operands.iter().map(map).collect::<Result<_, E>>()?),
            Self::Or(operands) => Self::Or(operands.iter().map(map).collect::<Result<_, E>>()?),
            Self::Next(inner) => Self::Next(map(inner)?.into()),
            Self::Finally(inner) => Self::Finally(map(inner)?.into()),
            Self::Globally(inner) => Self::Globally(map(inner)?.into()),
            Self::Until(before, goal) => Self::Until(map(before)?.into(), map(goal)?.into()),
            Self::State(condition) => Self::State(replace(condition)?),
        })
    }
}
