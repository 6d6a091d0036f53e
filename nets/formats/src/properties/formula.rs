//! A formula as written, before it is known to be CTL or LTL.

use std::ops::Not;

use itertools::{Either, Itertools};
use petrace_model::{Condition, Ctl, Ltl, Quantifier, Query};

/// CTL*. The constructors keep each part that has no temporal operator in one [`Condition`].
#[derive(Clone, Debug)]
pub enum Formula {
    State(Condition),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Paths(Quantifier, Box<Formula>),
    Next(Box<Formula>),
    Finally(Box<Formula>),
    Globally(Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
    /// The dual of until.
    Release(Box<Formula>, Box<Formula>),
}

pub const NEITHER_LOGIC: &str = "in CTL, A or E stands directly before each X, F, G and (.. U ..); \
    in LTL there is no E, and at most one A, around the whole formula";

impl Formula {
    pub fn all(operands: Vec<Self>) -> Self {
        Self::junction(operands, Condition::all, Self::And)
    }

    pub fn any(operands: Vec<Self>) -> Self {
        Self::junction(operands, Condition::any, Self::Or)
    }

    pub fn iff(self, other: Self) -> Self {
        let both = Self::all(vec![self.clone(), other.clone()]);
        Self::any(vec![both, Self::all(vec![!self, !other])])
    }

    fn junction(
        operands: Vec<Self>,
        join_conditions: fn(Vec<Condition>) -> Condition,
        join: fn(Vec<Self>) -> Self,
    ) -> Self {
        let (conditions, mut operands): (Vec<_>, Vec<_>) =
            operands.into_iter().partition_map(|operand| match operand {
                Self::State(condition) => Either::Left(condition),
                temporal => Either::Right(temporal),
            });
        if !conditions.is_empty() || operands.is_empty() {
            operands.insert(0, Self::State(join_conditions(conditions)));
        }
        <[Self; 1]>::try_from(operands).map_or_else(join, |[only]| only)
    }

    /// `None` if the formula is not CTL.
    pub fn ctl_query(&self) -> Option<Query> {
        let ctl = self.ctl()?;
        Some(match &ctl {
            Ctl::Finally(Quantifier::Exists, inner) if let Ctl::State(condition) = &**inner => {
                Query::Reachable(condition.clone())
            }
            Ctl::Globally(Quantifier::All, inner) if let Ctl::State(condition) = &**inner => {
                Query::Invariant(condition.clone())
            }
            _ => Query::Ctl(ctl),
        })
    }

    /// `None` if the formula is not LTL.
    pub fn ltl_query(&self) -> Option<Query> {
        let ltl = match self {
            Self::Paths(Quantifier::All, inner) => inner.ltl()?,
            bare => bare.ltl()?,
        };
        Some(match &ltl {
            // This holds under fairness too, since every finite run can be continued fairly.
            Ltl::Globally(inner) if let Ltl::State(condition) = &**inner => {
                Query::Invariant(condition.clone())
            }
            _ => Query::Ltl(ltl, Vec::new()),
        })
    }

    fn ctl(&self) -> Option<Ctl> {
        let boxed = |inner: &Self| inner.ctl().map(Box::new);
        let negated = |inner: &Self| boxed(&!inner.clone());
        Some(match self {
            Self::State(condition) => Ctl::State(condition.clone()),
            Self::Not(inner) => Ctl::Not(boxed(inner)?),
            Self::And(operands) => Ctl::And(operands.iter().map(Self::ctl).collect::<Option<_>>()?),
            Self::Or(operands) => Ctl::Or(operands.iter().map(Self::ctl).collect::<Option<_>>()?),
            Self::Paths(paths, path) => match &**path {
                Self::Next(inner) => Ctl::Next(*paths, boxed(inner)?),
                Self::Finally(inner) => Ctl::Finally(*paths, boxed(inner)?),
                Self::Globally(inner) => Ctl::Globally(*paths, boxed(inner)?),
                Self::Until(before, goal) => Ctl::Until(*paths, boxed(before)?, boxed(goal)?),
                Self::Release(left, right) => {
                    Ctl::Not(Ctl::Until(paths.dual(), negated(left)?, negated(right)?).into())
                }
                _ => return None,
            },
            Self::Next(_) | Self::Finally(_) | Self::Globally(_) | Self::Until(..) | Self::Release(..) => {
                return None;
            }
        })
    }

    fn ltl(&self) -> Option<Ltl> {
        let boxed = |inner: &Self| inner.ltl().map(Box::new);
        let negated = |inner: &Self| boxed(&!inner.clone());
        Some(match self {
            Self::Paths(..) => return None,
            Self::State(condition) => Ltl::State(condition.clone()),
            Self::Not(inner) => Ltl::Not(boxed(inner)?),
            Self::And(operands) => Ltl::And(operands.iter().map(Self::ltl).collect::<Option<_>>()?),
            Self::Or(operands) => Ltl::Or(operands.iter().map(Self::ltl).collect::<Option<_>>()?),
            Self::Next(inner) => Ltl::Next(boxed(inner)?),
            Self::Finally(inner) => Ltl::Finally(boxed(inner)?),
            Self::Globally(inner) => Ltl::Globally(boxed(inner)?),
            Self::Until(before, goal) => Ltl::Until(boxed(before)?, boxed(goal)?),
            Self::Release(left, right) => Ltl::Not(Ltl::Until(negated(left)?, negated(right)?).into()),
        })
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::State(condition) => Self::State(!condition),
            Self::Not(inner) => *inner,
            other => Self::Not(other.into()),
        }
    }
}
