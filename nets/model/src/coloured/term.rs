//! The expressions on arcs and in guards.

use serde::{Deserialize, Serialize};

use crate::{Application, ClassId, Iteration, LocalId, PartitionId, Sort, Tokens, Value, VariableId};

/// An expression for one value. A truth is a colour like any other, of [`ClassId::BOOLEAN`]; a number of
/// tokens is a scalar that can only be compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Term {
    Constant(Value),
    Variable(VariableId),
    Tuple(Vec<Term>),
    /// The next colour of this class, wrapping round.
    Successor(ClassId, Box<Term>),
    Predecessor(ClassId, Box<Term>),
    /// The part in which a colour lies.
    PartOf(PartitionId, Box<Term>),
    /// Two values of one sort. Constants are ordered as declared, and tuples lexicographically.
    Compare(Comparison, Box<Term>, Box<Term>),
    Not(Box<Term>),
    /// Evaluated from the left, and no further than needed; so is `Or`.
    And(Vec<Term>),
    Or(Vec<Term>),
    /// The number of tokens in a multiset.
    Cardinality(Box<Multiset>),
    /// The number of tokens of one colour in a multiset.
    CardinalityOf(Box<Multiset>, Box<Term>),
    /// Whether the first multiset has at least the tokens of the second.
    Contains(Box<Multiset>, Box<Multiset>),
    /// Data, as are all that follow: a variable of a function or of an iterator.
    Local(LocalId),
    /// A condition, the value if it holds, and the value if not. Only one of the two is evaluated.
    If(Box<[Term; 3]>),
    Apply(Box<Application>),
    Iterate(Box<Iteration>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// An expression for a bag of colours.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Multiset {
    /// One token.
    One(Term),
    /// One token of each colour.
    All(Sort),
    Sum(Vec<Multiset>),
    Scaled(Tokens, Box<Multiset>),
    /// Colour by colour, and stopping at zero: `x - y` is `x` if they differ, and empty if not.
    Difference(Box<Multiset>, Box<Multiset>),
    /// Every tuple of one token from each, as in `<all, x>`.
    Product(Vec<Multiset>),
    /// Data: the multiset if the condition holds, and otherwise nothing, without evaluating it.
    If(Box<Term>, Box<Multiset>),
}

impl Comparison {
    pub fn holds<T: Ord>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

impl Term {
    pub const TRUE: Self = Self::Constant(Value::TRUE);

    pub fn scalar(colour: i64) -> Self {
        Self::Constant(Value::Scalar(colour))
    }

    pub fn compare(comparison: Comparison, left: Self, right: Self) -> Self {
        Self::Compare(comparison, left.into(), right.into())
    }

    pub fn implies(self, conclusion: Self) -> Self {
        Self::Or(vec![Self::Not(self.into()), conclusion])
    }

    /// The terms that must all hold for this one to hold.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::And(operands) => operands.iter().flat_map(Self::conjuncts).collect(),
            Self::Constant(Value::Scalar(1)) => Vec::new(),
            other => vec![other],
        }
    }

    /// Visits this term and every term inside it, outermost first.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Constant(_) | Self::Variable(_) | Self::Local(_) => {}
            Self::Tuple(terms) | Self::And(terms) | Self::Or(terms) => {
                terms.iter().for_each(|term| term.visit(visit));
            }
            Self::Successor(_, inner)
            | Self::Predecessor(_, inner)
            | Self::PartOf(_, inner)
            | Self::Not(inner) => inner.visit(visit),
            Self::Compare(_, left, right) => [left, right].into_iter().for_each(|term| term.visit(visit)),
            Self::Cardinality(multiset) => multiset.visit(visit),
            Self::CardinalityOf(multiset, colour) => {
                multiset.visit(visit);
                colour.visit(visit);
            }
            Self::Contains(left, right) => [left, right].into_iter().for_each(|each| each.visit(visit)),
            Self::If(parts) => parts.iter().for_each(|part| part.visit(visit)),
            Self::Apply(application) => application.operands.iter().for_each(|each| each.visit(visit)),
            Self::Iterate(iteration) => iteration.terms().for_each(|term| term.visit(visit)),
        }
    }

    /// Sorted, each once.
    pub fn variables(&self) -> Vec<VariableId> {
        variables_among(|mut visit| self.visit(&mut visit))
    }
}

impl Multiset {
    pub const EMPTY: Self = Self::Sum(Vec::new());

    /// The sum, flattened.
    pub fn sum(operands: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for operand in operands {
            match operand {
                Self::Sum(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Self::Sum(flat) }
    }

    pub fn times(self, factor: Tokens) -> Self {
        if factor == 1 { self } else { Self::Scaled(factor, self.into()) }
    }

    pub fn minus(self, other: Self) -> Self {
        Self::Difference(self.into(), other.into())
    }

    /// The multisets that add up to this one, each with its factor, which is not zero. None is a sum, and
    /// none is scaled unless its factor would overflow.
    pub fn summands(&self) -> Vec<(Tokens, &Self)> {
        let mut summands = Vec::new();
        let mut pending = vec![(1, self)];
        while let Some((factor, multiset)) = pending.pop() {
            match multiset {
                Self::Sum(operands) => pending.extend(operands.iter().rev().map(|each| (factor, each))),
                Self::Scaled(0, _) => {}
                Self::Scaled(times, inner) if times.checked_mul(factor).is_some() => {
                    pending.push((times * factor, inner));
                }
                _ => summands.push((factor, multiset)),
            }
        }
        summands
    }

    /// Its colour, if it is just one token.
    pub fn single_token(&self) -> Option<&Term> {
        match self.summands()[..] {
            [(1, Self::One(term))] => Some(term),
            _ => None,
        }
    }

    /// Colours that are in the bag under every binding. On an input arc they are what a join matches
    /// against the place's tokens.
    pub fn patterns(&self) -> impl Iterator<Item = &Term> {
        self.summands().into_iter().filter_map(|(_, summand)| match summand {
            Self::One(term) => Some(term),
            _ => None,
        })
    }

    /// Visits every term inside, outermost first.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        match self {
            Self::One(term) => term.visit(visit),
            Self::All(_) => {}
            Self::Sum(operands) | Self::Product(operands) => {
                operands.iter().for_each(|each| each.visit(visit))
            }
            Self::Scaled(_, inner) => inner.visit(visit),
            Self::If(condition, inner) => {
                condition.visit(visit);
                inner.visit(visit);
            }
            Self::Difference(left, right) => [left, right].into_iter().for_each(|each| each.visit(visit)),
        }
    }

    /// Sorted, each once.
    pub fn variables(&self) -> Vec<VariableId> {
        variables_among(|mut visit| self.visit(&mut visit))
    }
}

fn variables_among<'a>(visit_terms: impl FnOnce(&mut dyn FnMut(&'a Term))) -> Vec<VariableId> {
    let mut variables = Vec::new();
    visit_terms(&mut |term| {
        if let Term::Variable(variable) = term {
            variables.push(*variable);
        }
    });
    variables.sort_unstable();
    variables.dedup();
    variables
}
