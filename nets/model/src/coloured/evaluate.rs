//! The meaning of terms.

use itertools::Itertools;

use crate::{Bag, ColouredNet, Multiset, Overflow, Term, Tokens, Value, VariableId};

/// Why a term has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undefined {
    #[error("a variable has no value")]
    Unbound,
    #[error("a term is ill typed")]
    IllTyped,
    #[error(transparent)]
    Overflow(#[from] Overflow),
}

/// A binding, whole or in part.
pub trait Valuation {
    fn value(&self, variable: VariableId) -> Option<&Value>;
}

impl Valuation for [Value] {
    fn value(&self, variable: VariableId) -> Option<&Value> {
        self.get(variable.index())
    }
}

impl Valuation for [Option<Value>] {
    fn value(&self, variable: VariableId) -> Option<&Value> {
        self.get(variable.index())?.as_ref()
    }
}

impl ColouredNet {
    pub fn evaluate(&self, term: &Term, binding: &(impl Valuation + ?Sized)) -> Result<Value, Undefined> {
        let scalar = |term| self.evaluate(term, binding)?.as_scalar().ok_or(Undefined::IllTyped);
        let number = |tokens: Tokens| i64::try_from(tokens).map(Value::Scalar).map_err(|_| Overflow);
        Ok(match term {
            Term::Constant(colour) => colour.clone(),
            Term::Variable(variable) => binding.value(*variable).ok_or(Undefined::Unbound)?.clone(),
            Term::Tuple(terms) => {
                Value::Tuple(terms.iter().map(|term| self.evaluate(term, binding)).try_collect()?)
            }
            Term::Successor(class, inner) => Value::Scalar(self.classes[*class].successor(scalar(inner)?)),
            Term::Predecessor(class, inner) => {
                Value::Scalar(self.classes[*class].predecessor(scalar(inner)?))
            }
            Term::PartOf(partition, inner) => {
                let partition = &self.partitions[*partition];
                let position = self.classes[partition.whole].position(scalar(inner)?);
                Value::Scalar(*partition.part_of.get(position as usize).ok_or(Undefined::IllTyped)?)
            }
            Term::Compare(comparison, left, right) => {
                comparison.holds(self.evaluate(left, binding)?, self.evaluate(right, binding)?).into()
            }
            Term::Not(inner) => (!self.holds(inner, binding)?).into(),
            Term::And(operands) => (!self.any_is(false, operands, binding)?).into(),
            Term::Or(operands) => self.any_is(true, operands, binding)?.into(),
            Term::Cardinality(multiset) => number(self.bag(multiset, binding)?.total())?,
            Term::CardinalityOf(multiset, colour) => {
                number(self.bag(multiset, binding)?.count(&self.evaluate(colour, binding)?))?
            }
            Term::Contains(larger, smaller) => {
                self.bag(larger, binding)?.contains(&self.bag(smaller, binding)?).into()
            }
        })
    }

    pub fn holds(&self, guard: &Term, binding: &(impl Valuation + ?Sized)) -> Result<bool, Undefined> {
        Ok(self.evaluate(guard, binding)? == Value::TRUE)
    }

    /// Lists every colour of the multiset: [`Self::most_colours`] tells beforehand how many that may be.
    pub fn bag(&self, multiset: &Multiset, binding: &(impl Valuation + ?Sized)) -> Result<Bag, Undefined> {
        let mut tokens = Vec::new();
        self.list(multiset, 1, binding, &mut tokens)?;
        Ok(Bag::new(tokens)?)
    }

    /// The value of a multiset without variables, such as an initial marking.
    pub fn closed_bag(&self, multiset: &Multiset) -> Result<Bag, Undefined> {
        self.bag(multiset, &[] as &[Value])
    }

    fn any_is(
        &self,
        truth: bool,
        operands: &[Term],
        binding: &(impl Valuation + ?Sized),
    ) -> Result<bool, Undefined> {
        operands.iter().map(|each| self.holds(each, binding)).process_results(|mut all| all.contains(&truth))
    }

    fn list(
        &self,
        multiset: &Multiset,
        factor: Tokens,
        binding: &(impl Valuation + ?Sized),
        tokens: &mut Vec<(Value, Tokens)>,
    ) -> Result<(), Undefined> {
        let scaled = |count: Tokens| count.checked_mul(factor).ok_or(Overflow);
        match multiset {
            Multiset::One(term) => tokens.push((self.evaluate(term, binding)?, factor)),
            Multiset::All(sort) => tokens.extend(self.colours(sort).map(|colour| (colour, factor))),
            Multiset::Sum(operands) => {
                operands.iter().try_for_each(|operand| self.list(operand, factor, binding, tokens))?;
            }
            Multiset::Scaled(times, inner) => self.list(inner, scaled(*times)?, binding, tokens)?,
            Multiset::Difference(left, right) => {
                let mut rest = self.bag(left, binding)?;
                rest.subtract(&self.bag(right, binding)?);
                for (colour, count) in rest.iter() {
                    tokens.push((colour.clone(), scaled(count)?));
                }
            }
            Multiset::Product(factors) => {
                let bags: Vec<Bag> = factors.iter().map(|each| self.bag(each, binding)).try_collect()?;
                for choice in bags.iter().map(Bag::iter).multi_cartesian_product() {
                    let count = choice.iter().try_fold(factor, |count, each| count.checked_mul(each.1));
                    let colour = Value::Tuple(choice.iter().map(|each| each.0.clone()).collect());
                    tokens.push((colour, count.ok_or(Overflow)?));
                }
            }
        }
        Ok(())
    }
}
