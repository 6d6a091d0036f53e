//! The meaning of terms.

use itertools::Itertools;

use crate::{
    Bag, ColouredMarking, ColouredNet, Fault, FunctionId, Multiset, Overflow, Term, Tokens, Value, VariableId,
};

/// The operations on data that one evaluation, or the search for one transition's bindings, may take.
pub const MOST_STEPS: u64 = 1 << 25;

/// Why a term has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undefined {
    #[error("a variable has no value")]
    Unbound,
    #[error("a term is ill typed")]
    IllTyped,
    #[error(transparent)]
    Overflow(#[from] Overflow),
    #[error("a term has a run-time error")]
    Fault(Fault),
    /// It may or may not have a value.
    #[error("an evaluation takes too many steps: a function may never return")]
    TooLong,
}

impl From<Fault> for Undefined {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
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

pub(super) struct Evaluator<'a, V: ?Sized> {
    pub net: &'a ColouredNet,
    pub binding: &'a V,
    pub marking: Option<&'a ColouredMarking>,
    pub locals: Vec<Value>,
    /// The calls under way, with their arguments.
    pub calls: Vec<(FunctionId, Vec<Value>)>,
    /// How many are left.
    pub steps: u64,
    /// How much deeper terms and statements may nest.
    pub room: usize,
}

impl ColouredNet {
    pub fn evaluate(&self, term: &Term, binding: &(impl Valuation + ?Sized)) -> Result<Value, Undefined> {
        self.evaluator(binding).value(term)
    }

    /// For a term that may read the marking.
    pub fn evaluate_in(
        &self,
        marking: &ColouredMarking,
        term: &Term,
        binding: &(impl Valuation + ?Sized),
    ) -> Result<Value, Undefined> {
        Evaluator { marking: Some(marking), ..self.evaluator(binding) }.value(term)
    }

    /// Takes one of the `steps` for each operation on data. The term may use these locals.
    pub fn evaluate_within(
        &self,
        term: &Term,
        binding: &(impl Valuation + ?Sized),
        locals: &[Value],
        steps: &mut u64,
    ) -> Result<Value, Undefined> {
        let mut evaluator = Evaluator { locals: locals.to_vec(), steps: *steps, ..self.evaluator(binding) };
        let value = evaluator.value(term);
        *steps = evaluator.steps;
        value
    }

    pub fn holds(&self, guard: &Term, binding: &(impl Valuation + ?Sized)) -> Result<bool, Undefined> {
        self.evaluator(binding).holds(guard)
    }

    /// Lists every colour of the multiset: [`Self::most_colours`] tells beforehand how many that may be.
    pub fn bag(&self, multiset: &Multiset, binding: &(impl Valuation + ?Sized)) -> Result<Bag, Undefined> {
        self.evaluator(binding).bag(multiset)
    }

    /// The value of a multiset without variables, such as an initial marking.
    pub fn closed_bag(&self, multiset: &Multiset) -> Result<Bag, Undefined> {
        self.bag(multiset, &[] as &[Value])
    }

    pub(super) fn evaluator<'a, V: ?Sized>(&'a self, binding: &'a V) -> Evaluator<'a, V> {
        let (locals, calls) = Default::default();
        Evaluator { net: self, binding, marking: None, locals, calls, steps: MOST_STEPS, room: usize::MAX }
    }
}

impl<V: Valuation + ?Sized> Evaluator<'_, V> {
    pub fn value(&mut self, term: &Term) -> Result<Value, Undefined> {
        self.nested(|this| this.compute(term))
    }

    pub fn scalar(&mut self, term: &Term) -> Result<i64, Undefined> {
        self.value(term)?.as_scalar().ok_or(Undefined::IllTyped)
    }

    pub fn holds(&mut self, guard: &Term) -> Result<bool, Undefined> {
        Ok(self.value(guard)? == Value::TRUE)
    }

    pub fn bag(&mut self, multiset: &Multiset) -> Result<Bag, Undefined> {
        let mut tokens = Vec::new();
        self.list(multiset, 1, &mut tokens)?;
        Ok(Bag::new(tokens)?)
    }

    pub fn nested<T>(
        &mut self,
        inner: impl FnOnce(&mut Self) -> Result<T, Undefined>,
    ) -> Result<T, Undefined> {
        self.room = self.room.checked_sub(1).ok_or(Undefined::TooLong)?;
        let result = inner(self);
        self.room += 1;
        result
    }

    fn compute(&mut self, term: &Term) -> Result<Value, Undefined> {
        let net = self.net;
        let number = |tokens: Tokens| i64::try_from(tokens).map(Value::Scalar).map_err(|_| Overflow);
        Ok(match term {
            Term::Constant(colour) => colour.clone(),
            Term::Variable(variable) => self.binding.value(*variable).ok_or(Undefined::Unbound)?.clone(),
            Term::Tuple(terms) => Value::Tuple(terms.iter().map(|term| self.value(term)).try_collect()?),
            Term::Successor(class, inner) => {
                Value::Scalar(net.classes[*class].successor(self.scalar(inner)?))
            }
            Term::Predecessor(class, inner) => {
                Value::Scalar(net.classes[*class].predecessor(self.scalar(inner)?))
            }
            Term::PartOf(partition, inner) => {
                let partition = &net.partitions[*partition];
                let position = net.classes[partition.whole].position(self.scalar(inner)?);
                Value::Scalar(*partition.part_of.get(position as usize).ok_or(Undefined::IllTyped)?)
            }
            Term::Compare(comparison, left, right) => {
                comparison.holds(self.value(left)?, self.value(right)?).into()
            }
            Term::Not(inner) => (!self.holds(inner)?).into(),
            Term::And(operands) => (!self.any_is(false, operands)?).into(),
            Term::Or(operands) => self.any_is(true, operands)?.into(),
            Term::Cardinality(multiset) => number(self.bag(multiset)?.total())?,
            Term::CardinalityOf(multiset, colour) => number(self.bag(multiset)?.count(&self.value(colour)?))?,
            Term::Contains(larger, smaller) => self.bag(larger)?.contains(&self.bag(smaller)?).into(),
            Term::Local(local) => self.locals.get(local.index()).ok_or(Undefined::Unbound)?.clone(),
            Term::If(parts) => {
                let chosen = if self.holds(&parts[0])? { &parts[1] } else { &parts[2] };
                self.value(chosen)?
            }
            Term::Apply(application) => self.apply(application)?,
            Term::Iterate(iteration) => self.iterate(iteration)?,
        })
    }

    fn any_is(&mut self, truth: bool, operands: &[Term]) -> Result<bool, Undefined> {
        operands.iter().map(|each| self.holds(each)).process_results(|mut all| all.contains(&truth))
    }

    pub fn list(
        &mut self,
        multiset: &Multiset,
        factor: Tokens,
        tokens: &mut Vec<(Value, Tokens)>,
    ) -> Result<(), Undefined> {
        let scaled = |count: Tokens| count.checked_mul(factor).ok_or(Overflow);
        match multiset {
            Multiset::One(term) => tokens.push((self.value(term)?, factor)),
            Multiset::All(sort) => tokens.extend(self.net.colours(sort).map(|colour| (colour, factor))),
            Multiset::Sum(operands) => {
                operands.iter().try_for_each(|operand| self.list(operand, factor, tokens))?
            }
            Multiset::Scaled(times, inner) => self.list(inner, scaled(*times)?, tokens)?,
            Multiset::Difference(left, right) => {
                let mut rest = self.bag(left)?;
                rest.subtract(&self.bag(right)?);
                for (colour, count) in rest.iter() {
                    tokens.push((colour.clone(), scaled(count)?));
                }
            }
            Multiset::Product(factors) => {
                let bags: Vec<Bag> = factors.iter().map(|each| self.bag(each)).try_collect()?;
                for choice in bags.iter().map(Bag::iter).multi_cartesian_product() {
                    let count = choice.iter().try_fold(factor, |count, each| count.checked_mul(each.1));
                    let colour = Value::Tuple(choice.iter().map(|each| each.0.clone()).collect());
                    tokens.push((colour, count.ok_or(Overflow)?));
                }
            }
            Multiset::If(condition, inner) if self.holds(condition)? => self.list(inner, factor, tokens)?,
            Multiset::If(..) => {}
        }
        Ok(())
    }
}
