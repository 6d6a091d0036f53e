//! Terms as closures (Feeley and Lapalme). The leaves are not closures, which spares most of the calls.

use petrace_model::{Comparison, LocalId, MOST_STEPS, Term, VariableId};

use super::{Compiled, Compiler};
use crate::data::Failure;
use crate::data::heap::{Datum, LEAST_SCALAR, NOTHING};
use crate::data::machine::{Machine, Outcome};

pub enum Code {
    Constant(Datum),
    Variable(VariableId),
    Local(LocalId),
    Closure(Box<dyn Fn(&mut Machine) -> Outcome>),
}

pub(super) fn closure(run: impl Fn(&mut Machine) -> Outcome + 'static) -> Code {
    Code::Closure(Box::new(run))
}

impl Code {
    #[inline]
    pub fn run(&self, machine: &mut Machine) -> Outcome {
        match self {
            Self::Closure(run) => run(machine),
            Self::Constant(datum) => Ok(*datum),
            Self::Local(local) => Ok(*machine.local(*local)),
            Self::Variable(variable) => {
                Some(machine.variables[*variable]).filter(|&datum| datum != NOTHING).ok_or(Failure::Unbound)
            }
        }
    }

    #[inline]
    pub(super) fn holds(&self, machine: &mut Machine) -> Result<bool, Failure> {
        Ok(self.run(machine)? == 1)
    }
}

impl Compiler<'_> {
    pub(super) fn terms(&mut self, terms: &[Term]) -> Compiled<Vec<Code>> {
        terms.iter().map(|term| self.term(term)).collect()
    }

    pub(super) fn local(&mut self, local: LocalId) -> LocalId {
        self.locals = self.locals.max(local.index() + 1);
        local
    }

    pub(super) fn term(&mut self, term: &Term) -> Compiled<Code> {
        Ok(match term {
            Term::Constant(value) => Code::Constant(self.heap.import(value)?),
            Term::Variable(variable) => Code::Variable(*variable),
            Term::Local(local) => Code::Local(self.local(*local)),
            Term::Tuple(members) => {
                let members = self.terms(members)?;
                closure(move |machine| {
                    machine
                        .with_operands(&members, |machine, start| machine.heap.tuple(&machine.stack[start..]))
                })
            }
            &Term::Successor(class, ref inner) => {
                let inner = self.term(inner)?;
                closure(move |machine| Ok(machine.program.net.classes[class].successor(inner.run(machine)?)))
            }
            &Term::Predecessor(class, ref inner) => {
                let inner = self.term(inner)?;
                closure(
                    move |machine| Ok(machine.program.net.classes[class].predecessor(inner.run(machine)?)),
                )
            }
            &Term::PartOf(partition, ref inner) => {
                let inner = self.term(inner)?;
                closure(move |machine| {
                    let net = machine.program.net;
                    let partition = &net.partitions[partition];
                    let position = net.classes[partition.whole].position(inner.run(machine)?);
                    partition.part_of.get(position as usize).copied().ok_or(Failure::IllTyped)
                })
            }
            Term::Compare(comparison, left, right) => {
                compare(*comparison, self.term(left)?, self.term(right)?)
            }
            Term::Not(inner) => {
                let inner = self.term(inner)?;
                closure(move |machine| Ok((!inner.holds(machine)?).into()))
            }
            Term::And(operands) => junction(self.terms(operands)?, false),
            Term::Or(operands) => junction(self.terms(operands)?, true),
            Term::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.term(part));
                let (condition, then, otherwise) = (condition?, then?, otherwise?);
                closure(move |machine| {
                    if condition.holds(machine)? { &then } else { &otherwise }.run(machine)
                })
            }
            Term::Apply(application) => self.application(application)?,
            Term::Iterate(iteration) => self.iteration(iteration)?,
            Term::Cardinality(_) | Term::CardinalityOf(..) | Term::Contains(..) => interpreted(term.clone())?,
        })
    }
}

fn compare(comparison: Comparison, left: Code, right: Code) -> Code {
    closure(move |machine| {
        let (left, right) = (left.run(machine)?, right.run(machine)?);
        let order = if left >= LEAST_SCALAR { left.cmp(&right) } else { machine.heap.compare(left, right) };
        Ok(comparison.holds(order as i8, 0).into())
    })
}

/// The first operand with the `decisive` truth settles it.
fn junction(operands: Vec<Code>, decisive: bool) -> Code {
    closure(move |machine| {
        for operand in &operands {
            if operand.holds(machine)? == decisive {
                return Ok(decisive.into());
            }
        }
        Ok((!decisive).into())
    })
}

/// Terms about multisets come from symmetric nets, and are too rare here to be worth compiling.
fn interpreted(term: Term) -> Compiled<Code> {
    if !term.places_read().is_empty() {
        return Err(Failure::IllTyped);
    }
    Ok(closure(move |machine| {
        let (binding, locals) = (machine.binding(), machine.locals());
        let value = machine.program.net.evaluate_within(&term, &binding[..], &locals, &mut { MOST_STEPS })?;
        machine.heap.import(&value)
    }))
}
