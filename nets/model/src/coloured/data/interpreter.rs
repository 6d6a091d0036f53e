//! Running operators, iterators and functions.
//!
//! Whether a function returns cannot be decided. One that visibly comes back to the same state never does,
//! which is a run-time error. Any other that outlasts its steps is [`Undefined::TooLong`]: nothing is known.

use std::ops::ControlFlow::{self, Break, Continue};

use itertools::{Either, Itertools};

use crate::coloured::evaluate::Evaluator;
use crate::{
    Aggregate, Application, Bag, Binder, Cause, ColouredNet, Domain, Fault, FunctionId, Iteration, LocalId,
    Operator, Overflow, PlaceId, Position, Statement, Term, Undefined, Valuation, Value,
};

/// How deep terms and statements may nest within calls on the caller's own stack, which may be small.
const SHALLOW: usize = 120;
/// And how deep on a stack of their own, with its size.
const DEEP: usize = 50_000;
const DEEP_STACK: usize = 256 << 20;

type Calls = Vec<(FunctionId, Vec<Value>)>;

impl ColouredNet {
    /// The function's result. It takes one of the `steps` for each operation.
    pub fn call(
        &self,
        function: FunctionId,
        arguments: &[Value],
        steps: &mut u64,
    ) -> Result<Value, Undefined> {
        let attempt = |room, steps: &mut u64| {
            let mut evaluator = Evaluator { room, steps: *steps, ..self.evaluator(&[] as &[Value]) };
            let result = evaluator.enter(function, arguments.to_vec());
            *steps = evaluator.steps;
            result.map_err(|reason| match reason {
                Undefined::TooLong => self.endless_recursion(&evaluator.calls).map_or(reason, Into::into),
                other => other,
            })
        };
        match attempt(SHALLOW, steps) {
            Err(Undefined::TooLong) if *steps > 0 => std::thread::scope(|scope| {
                let thread = std::thread::Builder::new().stack_size(DEEP_STACK);
                let running = thread.spawn_scoped(scope, || attempt(DEEP, steps));
                running.ok().and_then(|running| running.join().ok()).unwrap_or(Err(Undefined::TooLong))
            }),
            result => result,
        }
    }

    /// The values of a domain that reads no place. Each takes one of the `steps`.
    pub fn values_within(
        &self,
        domain: &Domain,
        binding: &(impl Valuation + ?Sized),
        locals: &[Value],
        steps: &mut u64,
    ) -> Result<Vec<Value>, Undefined> {
        let mut evaluator = Evaluator { locals: locals.to_vec(), steps: *steps, ..self.evaluator(binding) };
        let values = evaluator.domain(domain);
        let values =
            values.and_then(|values| values.map(|value| evaluator.spend(1).map(|()| value)).collect());
        *steps = evaluator.steps;
        values
    }

    fn endless_recursion(&self, calls: &Calls) -> Option<Fault> {
        let (function, _) = calls.iter().duplicates().next()?;
        Some(Fault { cause: Cause::Endless, position: self.data.as_ref()?.functions[*function].position })
    }
}

impl<'a, V: Valuation + ?Sized> Evaluator<'a, V> {
    pub(in crate::coloured) fn spend(&mut self, steps: usize) -> Result<(), Undefined> {
        self.steps = self.steps.saturating_sub(steps as u64);
        if self.steps == 0 { Err(Undefined::TooLong) } else { Ok(()) }
    }

    pub(in crate::coloured) fn apply(&mut self, application: &Application) -> Result<Value, Undefined> {
        let operands: Vec<Value> = application.operands.iter().map(|each| self.value(each)).try_collect()?;
        self.spend(1 + operands.iter().map(Value::weight).sum::<usize>())?;
        let number = |count: u64| Ok(Value::Scalar(count.try_into().map_err(|_| Overflow)?));
        match (application.operator, &operands[..]) {
            (Operator::Call(function), _) if self.calls.is_empty() => {
                self.net.call(function, &operands, &mut self.steps)
            }
            (Operator::Call(function), _) => self.enter(function, operands),
            (Operator::Colours(place), _) => number(self.tokens(place)?.iter().len() as u64),
            (Operator::Tokens(place), _) => number(self.tokens(place)?.total()),
            (Operator::Multiplicity(place), [colour]) => number(self.tokens(place)?.count(colour)),
            (operator, _) => self.net.operate(operator, &operands, application.position),
        }
    }

    fn tokens(&self, place: PlaceId) -> Result<&'a Bag, Undefined> {
        self.marking.and_then(|marking| marking.get(place)).ok_or(Undefined::Unbound)
    }

    pub(super) fn domain(
        &mut self,
        domain: &Domain,
    ) -> Result<impl Iterator<Item = Value> + use<V>, Undefined> {
        let listed: Vec<Value> = match domain {
            Domain::Class(class) => {
                return Ok(Either::Left(self.net.classes[*class].colours().map(Value::Scalar)));
            }
            Domain::Range(class, [from, to], position) => {
                let (from, to) = (self.scalar(from)?, self.scalar(to)?);
                for bound in [from, to].into_iter().filter(|_| from <= to) {
                    self.net.operate(Operator::Within(*class), &[Value::Scalar(bound)], *position)?;
                }
                return Ok(Either::Left((from..=to).map(Value::Scalar)));
            }
            Domain::Elements(_, container) => match self.value(container)? {
                Value::Tuple(elements) => elements.into(),
                Value::Scalar(_) => return Err(Undefined::IllTyped),
            },
            Domain::Tokens(place) => self.tokens(*place)?.iter().map(|(colour, _)| colour.clone()).collect(),
        };
        self.spend(listed.len())?;
        Ok(Either::Right(listed.into_iter()))
    }

    fn assign(&mut self, local: LocalId, value: Value) -> Result<(), Undefined> {
        self.spend(value.weight())?;
        if self.locals.len() <= local.index() {
            self.locals.resize(local.index() + 1, Value::DOT);
        }
        self.locals[local.index()] = value;
        Ok(())
    }

    pub(in crate::coloured) fn iterate(&mut self, iteration: &Iteration) -> Result<Value, Undefined> {
        let mut total = match iteration.aggregate {
            Aggregate::All | Aggregate::Product => Some(1),
            Aggregate::Any | Aggregate::Count | Aggregate::Sum => Some(0),
            Aggregate::Least | Aggregate::Greatest => None,
        };
        let _ = self.rounds(iteration, &iteration.binders, &mut total)?;
        Ok(Value::Scalar(total.ok_or(Fault { cause: Cause::Empty, position: iteration.position })?))
    }

    /// Breaks once the total is settled.
    fn rounds(
        &mut self,
        iteration: &Iteration,
        binders: &[Binder],
        total: &mut Option<i64>,
    ) -> Result<ControlFlow<()>, Undefined> {
        let Some((binder, inner)) = binders.split_first() else { return self.round(iteration, total) };
        let mut outcome = Ok(Continue(()));
        for value in self.domain(&binder.domain)? {
            self.assign(binder.local, value)?;
            match self.nested(|this| this.rounds(iteration, inner, total)) {
                Ok(Continue(())) => {}
                Err(fault @ Undefined::Fault(_)) => outcome = outcome.and(Err(fault)),
                settled => return settled,
            }
        }
        outcome
    }

    fn round(
        &mut self,
        iteration: &Iteration,
        total: &mut Option<i64>,
    ) -> Result<ControlFlow<()>, Undefined> {
        if !self.holds(&iteration.filter)? {
            return Ok(Continue(()));
        }
        let aggregate = iteration.aggregate;
        let value = if aggregate == Aggregate::Count { 1 } else { self.scalar(&iteration.body)? };
        let combined = total.map_or(Some(value), |total| match aggregate {
            Aggregate::All | Aggregate::Least => Some(total.min(value)),
            Aggregate::Any | Aggregate::Greatest => Some(total.max(value)),
            Aggregate::Count | Aggregate::Sum => total.checked_add(value),
            Aggregate::Product => total.checked_mul(value),
        });
        *total = Some(combined.ok_or(Fault { cause: Cause::Overflow, position: iteration.position })?);
        let settled = matches!((aggregate, value), (Aggregate::All, 0) | (Aggregate::Any, 1));
        Ok(if settled { Break(()) } else { Continue(()) })
    }

    /// A call that runs out of steps or of room stays on `calls`, to be looked at.
    fn enter(&mut self, id: FunctionId, arguments: Vec<Value>) -> Result<Value, Undefined> {
        let function = self.net.data.as_ref().and_then(|data| data.functions.get(id));
        let function = function.ok_or(Undefined::IllTyped)?;
        self.calls.push((id, arguments.clone()));
        let callers = std::mem::replace(&mut self.locals, arguments);
        let outcome = self.run(&function.body);
        self.locals = callers;
        if outcome != Err(Undefined::TooLong) {
            self.calls.pop();
        }
        Ok(outcome?.break_value().ok_or(Fault { cause: Cause::NoReturn, position: function.position })?)
    }

    /// Breaks with the value that is returned.
    fn run(&mut self, statements: &[Statement]) -> Result<ControlFlow<Value>, Undefined> {
        for statement in statements {
            self.spend(1)?;
            if let returned @ Break(_) = self.nested(|this| this.execute(statement))? {
                return Ok(returned);
            }
        }
        Ok(Continue(()))
    }

    fn execute(&mut self, statement: &Statement) -> Result<ControlFlow<Value>, Undefined> {
        match statement {
            Statement::Assign(local, term) => {
                self.value(term).and_then(|value| self.assign(*local, value))?
            }
            Statement::Choose(branches) => {
                for (condition, branch) in branches {
                    if self.holds(condition)? {
                        return self.run(branch);
                    }
                }
            }
            Statement::While(condition, body, position) => return self.repeat(condition, body, *position),
            Statement::For(binder, body) => {
                for value in self.domain(&binder.domain)? {
                    self.assign(binder.local, value)?;
                    if let returned @ Break(_) = self.run(body)? {
                        return Ok(returned);
                    }
                }
            }
            Statement::Return(term) => return self.value(term).map(Break),
            Statement::Assert(claim, _) if self.holds(claim)? => {}
            &Statement::Assert(_, position) => return Err(Fault { cause: Cause::Assertion, position }.into()),
        }
        Ok(Continue(()))
    }

    /// Finds a cycle as Brent does, by comparing with the locals of the last round that is a power of two.
    fn repeat(
        &mut self,
        condition: &Term,
        body: &[Statement],
        position: Position,
    ) -> Result<ControlFlow<Value>, Undefined> {
        let (mut rounds, mut remembered) = (0u64, None);
        while self.holds(condition)? {
            if remembered.as_ref() == Some(&self.locals) {
                return Err(Fault { cause: Cause::Endless, position }.into());
            }
            rounds += 1;
            if rounds.is_power_of_two() {
                remembered = Some(self.locals.clone());
            }
            self.spend(1)?;
            if let returned @ Break(_) = self.run(body)? {
                return Ok(returned);
            }
        }
        Ok(Continue(()))
    }
}
