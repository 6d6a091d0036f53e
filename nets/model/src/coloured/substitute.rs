//! Putting terms in the place of variables.

use index_vec::IndexSlice;

use crate::{Multiset, Term, VariableId};

type Values = IndexSlice<VariableId, [Term]>;

impl Term {
    /// `values` has a term for each variable.
    pub fn substituted(&self, values: &Values) -> Self {
        let one = |term: &Self| Box::new(term.substituted(values));
        let all = |terms: &[Self]| terms.iter().map(|term| term.substituted(values)).collect();
        let bag = |multiset: &Multiset| Box::new(multiset.substituted(values));
        match self {
            Self::Constant(_) | Self::Local(_) => self.clone(),
            Self::Variable(variable) => values[*variable].clone(),
            Self::Tuple(terms) => Self::Tuple(all(terms)),
            Self::Successor(class, inner) => Self::Successor(*class, one(inner)),
            Self::Predecessor(class, inner) => Self::Predecessor(*class, one(inner)),
            Self::PartOf(partition, inner) => Self::PartOf(*partition, one(inner)),
            Self::Compare(comparison, left, right) => Self::Compare(*comparison, one(left), one(right)),
            Self::Not(inner) => Self::Not(one(inner)),
            Self::And(operands) => Self::And(all(operands)),
            Self::Or(operands) => Self::Or(all(operands)),
            Self::Cardinality(multiset) => Self::Cardinality(bag(multiset)),
            Self::CardinalityOf(multiset, colour) => Self::CardinalityOf(bag(multiset), one(colour)),
            Self::Contains(larger, smaller) => Self::Contains(bag(larger), bag(smaller)),
            Self::If(parts) => Self::If(parts.each_ref().map(|part| part.substituted(values)).into()),
            Self::Apply(applied) => Self::apply(applied.operator, all(&applied.operands), applied.position),
            Self::Iterate(iteration) => {
                let mut iteration = iteration.clone();
                iteration.terms_mut().for_each(|term| *term = term.substituted(values));
                Self::Iterate(iteration)
            }
        }
    }
}

impl Multiset {
    /// `values` has a term for each variable.
    pub fn substituted(&self, values: &Values) -> Self {
        let all = |operands: &[Self]| operands.iter().map(|operand| operand.substituted(values)).collect();
        match self {
            Self::One(term) => Self::One(term.substituted(values)),
            Self::All(_) => self.clone(),
            Self::Sum(operands) => Self::Sum(all(operands)),
            Self::Scaled(times, inner) => inner.substituted(values).times(*times),
            Self::Difference(left, right) => left.substituted(values).minus(right.substituted(values)),
            Self::Product(operands) => Self::Product(all(operands)),
            Self::If(condition, inner) => {
                Self::If(condition.substituted(values).into(), inner.substituted(values).into())
            }
        }
    }
}
