//! One form for CTL and LTL, which share most of their identities.

use petrace_model::{Condition, Ctl, Ltl, Quantifier};

use super::condition::{self, Junction, signed};

/// The paths that a temporal operator speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Paths {
    Exists,
    All,
    /// In LTL: the run at hand.
    This,
}

impl Paths {
    pub fn dual(self) -> Self {
        match self {
            Self::Exists => Self::All,
            Self::All => Self::Exists,
            Self::This => Self::This,
        }
    }
}

/// Negations are on atoms, or on an until.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Formula {
    State(Condition),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Next(Paths, Box<Formula>),
    Finally(Paths, Box<Formula>),
    Globally(Paths, Box<Formula>),
    Until(Paths, Box<Formula>, Box<Formula>),
    NotUntil(Paths, Box<Formula>, Box<Formula>),
}

use Formula::{And, Finally, Globally, Next, NotUntil, Or, State, Until};

impl Formula {
    pub fn constant(truth: bool) -> Self {
        State(Condition::Constant(truth))
    }

    pub fn truth(&self) -> Option<bool> {
        if let State(Condition::Constant(truth)) = self { Some(*truth) } else { None }
    }

    /// The junction, sorted but not simplified.
    pub fn join(junction: Junction, operands: impl IntoIterator<Item = Self>) -> Self {
        let mut operands: Vec<_> =
            operands.into_iter().flat_map(|each| each.into_operands(junction)).collect();
        operands.sort_unstable();
        match (operands.len(), junction) {
            (0 | 1, _) => operands.pop().unwrap_or(Self::constant(junction.neutral())),
            (_, Junction::And) => And(operands),
            (_, Junction::Or) => Or(operands),
        }
    }

    pub fn into_operands(self, junction: Junction) -> Vec<Self> {
        match (junction, self) {
            (Junction::And, And(operands)) | (Junction::Or, Or(operands)) => operands,
            (_, other) => vec![other],
        }
    }

    /// The same operator over other operands.
    pub fn map_operands(&self, mut replace: impl FnMut(&Self) -> Self) -> Self {
        match self {
            State(_) => self.clone(),
            And(operands) => Self::join(Junction::And, operands.iter().map(replace)),
            Or(operands) => Self::join(Junction::Or, operands.iter().map(replace)),
            Next(paths, inner) => Next(*paths, replace(inner).into()),
            Finally(paths, inner) => Finally(*paths, replace(inner).into()),
            Globally(paths, inner) => Globally(*paths, replace(inner).into()),
            Until(paths, before, goal) => Until(*paths, replace(before).into(), replace(goal).into()),
            NotUntil(paths, before, goal) => NotUntil(*paths, replace(before).into(), replace(goal).into()),
        }
    }

    pub fn negated(&self) -> Self {
        match self {
            State(condition) => State(signed(condition, false)),
            And(operands) => Self::join(Junction::Or, operands.iter().map(Self::negated)),
            Or(operands) => Self::join(Junction::And, operands.iter().map(Self::negated)),
            Next(paths, inner) => Next(paths.dual(), inner.negated().into()),
            Finally(paths, inner) => Globally(paths.dual(), inner.negated().into()),
            Globally(paths, inner) => Finally(paths.dual(), inner.negated().into()),
            Until(paths, before, goal) => NotUntil(*paths, before.clone(), goal.clone()),
            NotUntil(paths, before, goal) => Until(*paths, before.clone(), goal.clone()),
        }
    }

    /// Its temporal operators, and the terms of its atoms.
    pub fn size(&self) -> usize {
        match self {
            State(state) => condition::size(state),
            And(operands) | Or(operands) => operands.iter().map(Self::size).sum(),
            Next(_, inner) | Finally(_, inner) | Globally(_, inner) => 1 + inner.size(),
            Until(_, before, goal) | NotUntil(_, before, goal) => 1 + before.size() + goal.size(),
        }
    }

    pub fn has_next(&self) -> bool {
        match self {
            State(_) => false,
            Next(..) => true,
            And(operands) | Or(operands) => operands.iter().any(Self::has_next),
            Finally(_, inner) | Globally(_, inner) => inner.has_next(),
            Until(_, before, goal) | NotUntil(_, before, goal) => before.has_next() || goal.has_next(),
        }
    }

    pub fn to_ctl(&self) -> Ctl {
        let quantifier =
            |paths: &Paths| if *paths == Paths::Exists { Quantifier::Exists } else { Quantifier::All };
        match self {
            State(condition) => Ctl::State(condition.clone()),
            And(operands) => Ctl::And(operands.iter().map(Self::to_ctl).collect()),
            Or(operands) => Ctl::Or(operands.iter().map(Self::to_ctl).collect()),
            Next(paths, inner) => Ctl::Next(quantifier(paths), inner.to_ctl().into()),
            Finally(paths, inner) => Ctl::Finally(quantifier(paths), inner.to_ctl().into()),
            Globally(paths, inner) => Ctl::Globally(quantifier(paths), inner.to_ctl().into()),
            Until(paths, before, goal) => {
                Ctl::Until(quantifier(paths), before.to_ctl().into(), goal.to_ctl().into())
            }
            NotUntil(..) => Ctl::Not(self.negated().to_ctl().into()),
        }
    }

    pub fn to_ltl(&self) -> Ltl {
        match self {
            State(condition) => Ltl::State(condition.clone()),
            And(operands) => Ltl::And(operands.iter().map(Self::to_ltl).collect()),
            Or(operands) => Ltl::Or(operands.iter().map(Self::to_ltl).collect()),
            Next(_, inner) => Ltl::Next(inner.to_ltl().into()),
            Finally(_, inner) => Ltl::Finally(inner.to_ltl().into()),
            Globally(_, inner) => Ltl::Globally(inner.to_ltl().into()),
            Until(_, before, goal) => Ltl::Until(before.to_ltl().into(), goal.to_ltl().into()),
            NotUntil(..) => Ltl::Not(self.negated().to_ltl().into()),
        }
    }
}

impl From<&Condition> for Formula {
    fn from(condition: &Condition) -> Self {
        State(signed(condition, true))
    }
}

impl From<&Ctl> for Formula {
    fn from(formula: &Ctl) -> Self {
        let paths = |quantifier: &Quantifier| match quantifier {
            Quantifier::Exists => Paths::Exists,
            Quantifier::All => Paths::All,
        };
        let boxed = |inner: &Ctl| Box::new(Self::from(inner));
        match formula {
            Ctl::State(condition) => condition.into(),
            Ctl::Not(inner) => boxed(inner).negated(),
            Ctl::And(operands) => Self::join(Junction::And, operands.iter().map(Self::from)),
            Ctl::Or(operands) => Self::join(Junction::Or, operands.iter().map(Self::from)),
            Ctl::Next(quantifier, inner) => Next(paths(quantifier), boxed(inner)),
            Ctl::Finally(quantifier, inner) => Finally(paths(quantifier), boxed(inner)),
            Ctl::Globally(quantifier, inner) => Globally(paths(quantifier), boxed(inner)),
            Ctl::Until(quantifier, before, goal) => Until(paths(quantifier), boxed(before), boxed(goal)),
        }
    }
}

impl From<&Ltl> for Formula {
    fn from(formula: &Ltl) -> Self {
        let boxed = |inner: &Ltl| Box::new(Self::from(inner));
        match formula {
            Ltl::State(condition) => condition.into(),
            Ltl::Not(inner) => boxed(inner).negated(),
            Ltl::And(operands) => Self::join(Junction::And, operands.iter().map(Self::from)),
            Ltl::Or(operands) => Self::join(Junction::Or, operands.iter().map(Self::from)),
            Ltl::Next(inner) => Next(Paths::This, boxed(inner)),
            Ltl::Finally(inner) => Finally(Paths::This, boxed(inner)),
            Ltl::Globally(inner) => Globally(Paths::This, boxed(inner)),
            Ltl::Until(before, goal) => Until(Paths::This, boxed(before), boxed(goal)),
        }
    }
}
