//! Terms that read the marking, evaluated on all markings of the unfolding at once.
//!
//! Sums of counts stay linear, so that `p'mult > 1` is one atom. Any other operator, and any function, is applied
//! to each combination of the values that its operands may have.

mod iteration;

use std::collections::BTreeMap;

use itertools::Itertools;
use petrace_contract::Stop;
use petrace_model::{
    Application, ColouredNet, Comparison, Condition, Operator, PlaceId, Term, Undefined, Value,
};

use super::budget::{Budget, undefined};
use super::cells::{Cells, holds, threshold};
use super::number::Number;

const ALWAYS: Condition = Condition::Constant(true);
const NEVER: Condition = Condition::Constant(false);

/// Where a term errs, and its value elsewhere.
pub struct Reading<T> {
    pub errs: Condition,
    /// It means nothing where the term errs.
    pub value: T,
}

enum Shape {
    Truth(Condition),
    Number(Number),
    /// Just one of the conditions holds.
    Cases(Vec<(Condition, Value)>),
}

pub struct Translator<'a> {
    net: &'a ColouredNet,
    cells: &'a Cells,
    binding: &'a [Option<Value>],
    locals: Vec<Value>,
    budget: &'a mut Budget,
}

impl Shape {
    const NONE: Self = Self::Cases(Vec::new());

    fn known(value: Value) -> Self {
        Self::Cases(vec![(ALWAYS, value)])
    }

    fn grouped(cases: impl IntoIterator<Item = (Condition, Value)>) -> Self {
        Self::Cases(by_value(cases).into_iter().map(|(value, condition)| (condition, value)).collect())
    }
}

impl<'a> Translator<'a> {
    pub fn new(
        net: &'a ColouredNet,
        cells: &'a Cells,
        binding: &'a [Option<Value>],
        budget: &'a mut Budget,
    ) -> Self {
        Self { net, cells, binding, locals: Vec::new(), budget }
    }

    pub fn truth(&mut self, term: &Term) -> Result<Reading<Condition>, Stop> {
        let Reading { errs, value } = self.read(term)?;
        Ok(Reading { errs, value: self.as_truth(value)? })
    }

    fn as_truth(&mut self, shape: Shape) -> Result<Condition, Stop> {
        Ok(match shape {
            Shape::Truth(condition) => condition,
            other => Condition::any(
                self.cases(other)?.into_iter().filter(|case| case.1 == Value::TRUE).map(|case| case.0),
            ),
        })
    }

    fn cases(&mut self, shape: Shape) -> Result<Vec<(Condition, Value)>, Stop> {
        let mut cases = match shape {
            Shape::Truth(condition) => {
                vec![(!self.budget.copy(&condition)?, Value::FALSE), (condition, Value::TRUE)]
            }
            Shape::Number(number) => number
                .values(self.budget)?
                .into_iter()
                .map(|(case, value)| (case, Value::Scalar(value)))
                .collect(),
            Shape::Cases(cases) => cases,
        };
        cases.retain(|case| case.0 != NEVER);
        Ok(cases)
    }

    /// As [`Self::cases`], but a sum of counts stays whole.
    fn numbers(&mut self, shape: Shape) -> Result<Vec<(Condition, Number)>, Stop> {
        if let Shape::Number(number) = shape {
            return Ok(vec![(ALWAYS, number)]);
        }
        let number = |(case, value): (Condition, Value)| Some((case, Number::constant(value.as_scalar()?)));
        self.cases(shape)?.into_iter().map(number).collect::<Option<_>>().ok_or_else(untranslatable)
    }

    fn both(&mut self, one: &Condition, other: &Condition) -> Result<Condition, Stop> {
        if *one == NEVER || *other == NEVER {
            return Ok(NEVER);
        }
        Ok(Condition::all([self.budget.copy(one)?, self.budget.copy(other)?].into_iter().dedup()))
    }

    fn count(&self, cell: PlaceId) -> Number {
        Number::count(cell, self.cells.bounds[cell])
    }

    /// One where the condition holds. For a token's presence under a capacity of one, that is its count.
    fn indicator(&self, condition: Condition) -> Number {
        match &condition {
            Condition::Not(atom)
                if let Some((cell, 0)) = threshold(atom)
                    && self.cells.bounds[cell] == Some(1) =>
            {
                self.count(cell)
            }
            _ => Number::flag(condition),
        }
    }

    /// For a term that reads no place. `None` if it errs.
    fn evaluate(&mut self, term: &Term) -> Result<Option<Value>, Stop> {
        match self.net.evaluate_within(term, self.binding, &self.locals, &mut self.budget.steps) {
            Err(Undefined::Fault(_)) => Ok(None),
            other => other.map(Some).map_err(undefined),
        }
    }

    fn read(&mut self, term: &Term) -> Result<Reading<Shape>, Stop> {
        self.budget.spend(4)?;
        if term.places_read().is_empty() {
            let value = self.evaluate(term)?;
            return Ok(Reading {
                errs: Condition::Constant(value.is_none()),
                value: value.map_or(Shape::NONE, Shape::known),
            });
        }
        match term {
            Term::Not(inner) => {
                self.truth(inner).map(|it| Reading { errs: it.errs, value: Shape::Truth(!it.value) })
            }
            Term::And(operands) => self.junction(operands, true),
            Term::Or(operands) => self.junction(operands, false),
            Term::If(parts) => self.choice(parts),
            Term::Compare(comparison, left, right) => self.comparison(*comparison, left, right),
            Term::Apply(application) => self.application(application),
            Term::Iterate(iteration) => self.iteration(iteration),
            Term::Successor(class, inner) | Term::Predecessor(class, inner) => {
                let step =
                    if matches!(term, Term::Successor(..)) { Term::Successor } else { Term::Predecessor };
                let operand = self.read(inner)?;
                self.case_by_case(vec![operand], |mut operands| step(*class, operands.remove(0).into()))
            }
            _ => Err(untranslatable()),
        }
    }

    /// An operand is evaluated only where all before it are `neutral`.
    fn junction(&mut self, operands: &[Term], neutral: bool) -> Result<Reading<Shape>, Stop> {
        let (mut goes_on, mut errors) = (ALWAYS, Vec::new());
        for operand in operands {
            if goes_on == NEVER {
                break;
            }
            let Reading { errs, value } = self.truth(operand)?;
            errors.push(self.both(&goes_on, &errs)?);
            goes_on = Condition::all([goes_on, if neutral { value } else { !value }]);
        }
        Ok(Reading {
            errs: Condition::any(errors),
            value: Shape::Truth(if neutral { goes_on } else { !goes_on }),
        })
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Term; 3]) -> Result<Reading<Shape>, Stop> {
        let Reading { errs, value: condition } = self.truth(condition)?;
        if let Condition::Constant(truth) = condition {
            let chosen = self.read(if truth { then } else { otherwise })?;
            return Ok(Reading { errs: Condition::any([errs, chosen.errs]), ..chosen });
        }
        let (mut errors, mut cases) = (vec![errs], Vec::new());
        for (taken, branch) in [(condition.clone(), then), (!condition, otherwise)] {
            let branch = self.read(branch)?;
            errors.push(self.both(&taken, &branch.errs)?);
            for (case, value) in self.cases(branch.value)? {
                cases.push((self.both(&taken, &case)?, value));
            }
        }
        Ok(Reading { errs: Condition::any(errors), value: Shape::grouped(cases) })
    }

    fn comparison(
        &mut self,
        comparison: Comparison,
        left: &Term,
        right: &Term,
    ) -> Result<Reading<Shape>, Stop> {
        let (left, right) = (self.read(left)?, self.read(right)?);
        let (lefts, rights) = (self.numbers(left.value)?, self.numbers(right.value)?);
        let mut ways = Vec::new();
        for ((one_case, one), (other_case, other)) in lefts.iter().cartesian_product(&rights) {
            let compared = one.clone().plus(-1, other.clone()).compare(comparison, self.budget)?;
            if compared != NEVER {
                ways.push(Condition::all([self.both(one_case, other_case)?, compared]));
            }
        }
        Ok(Reading {
            errs: Condition::any([left.errs, right.errs]),
            value: Shape::Truth(Condition::any(ways)),
        })
    }

    fn application(&mut self, application: &Application) -> Result<Reading<Shape>, Stop> {
        let Application { operator, operands, position } = application;
        let operands: Vec<_> = operands.iter().map(|operand| self.read(operand)).try_collect()?;
        let mut errors = operands.iter().map(|operand| operand.errs.clone()).collect_vec();
        let linear = |operand: &Reading<Shape>| {
            match &operand.value {
                Shape::Number(number) => Some(number.clone()),
                Shape::Cases(cases) if let [(_, Value::Scalar(only))] = cases[..] => {
                    Some(Number::constant(only))
                }
                _ => None,
            }
            .filter(Number::is_modest)
        };
        let number = match (*operator, &operands[..]) {
            (Operator::Tokens(place), _) => self.total(place, |cell| self.count(cell)),
            (Operator::Colours(place), _) => self.total(place, |cell| self.indicator(holds(cell, 1))),
            (Operator::Multiplicity(place), [Reading { value: Shape::Cases(cases), .. }])
                if cases.len() <= 1 =>
            {
                let cell = cases.first().and_then(|(_, colour)| self.cells.find(place, colour));
                cell.map(|cell| self.count(cell)).unwrap_or_default()
            }
            (Operator::Multiplicity(_), _) => return Err(untranslatable()),
            (Operator::Add | Operator::Subtract, [left, right])
                if let Some((left, right)) = linear(left).zip(linear(right)) =>
            {
                left.plus(if *operator == Operator::Add { 1 } else { -1 }, right)
            }
            (Operator::Within(class), [operand]) if let Some(number) = linear(operand) => {
                let (first, last) = self.net.classes[class].colours().into_inner();
                errors.push(!number.between(first.into(), last.into(), self.budget)?);
                number
            }
            _ => return self.case_by_case(operands, |operands| Term::apply(*operator, operands, *position)),
        };
        Ok(Reading { errs: Condition::any(errors), value: Shape::Number(number) })
    }

    fn total(&self, place: PlaceId, of_cell: impl Fn(PlaceId) -> Number) -> Number {
        self.cells.of(place).fold(Number::default(), |total, (cell, _)| total.plus(1, of_cell(cell)))
    }

    /// `apply` makes the term for constant operands.
    fn case_by_case(
        &mut self,
        operands: Vec<Reading<Shape>>,
        apply: impl Fn(Vec<Term>) -> Term,
    ) -> Result<Reading<Shape>, Stop> {
        let (mut errors, mut choices, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for Reading { errs, value } in operands {
            errors.push(errs);
            choices.push(self.cases(value)?);
        }
        for chosen in choices.iter().multi_cartesian_product() {
            let cases: Vec<_> = chosen.iter().map(|case| self.budget.copy(&case.0)).try_collect()?;
            match self.evaluate(&apply(chosen.iter().map(|case| Term::Constant(case.1.clone())).collect()))? {
                Some(value) => results.push((Condition::all(cases), value)),
                None => errors.push(Condition::all(cases)),
            }
        }
        Ok(Reading { errs: Condition::any(errors), value: Shape::grouped(results) })
    }
}

/// For each value, where any of its cases holds.
fn by_value(cases: impl IntoIterator<Item = (Condition, Value)>) -> BTreeMap<Value, Condition> {
    let mut groups = BTreeMap::<Value, Vec<Condition>>::new();
    cases.into_iter().for_each(|(condition, value)| groups.entry(value).or_default().push(condition));
    groups.into_iter().map(|(value, conditions)| (value, Condition::any(conditions))).collect()
}

fn untranslatable() -> Stop {
    Stop::declined("a proposition has no counterpart in the unfolding")
}
