//! The bodies of functions. A statement's value is the one that it returns, or [`NOTHING`].

use petrace_model::Statement;

use super::term::closure;
use super::{Code, Compiled, Compiler};
use crate::data::Failure;
use crate::data::heap::NOTHING;

/// A round of a `while` counts as this many steps, so that a loop without end is soon handed over.
const STEPS_FOR_A_ROUND: u64 = 64;

impl Compiler<'_> {
    pub(super) fn block(&mut self, statements: &[Statement]) -> Compiled<Code> {
        if let [statement] = statements {
            return self.statement(statement);
        }
        let statements = statements.iter().map(|each| self.statement(each)).collect::<Compiled<Vec<_>>>()?;
        Ok(closure(move |machine| {
            let mut outcomes = statements.iter().map(|statement| statement.run(machine));
            outcomes.find(|&outcome| outcome != Ok(NOTHING)).unwrap_or(Ok(NOTHING))
        }))
    }

    fn statement(&mut self, statement: &Statement) -> Compiled<Code> {
        Ok(match statement {
            Statement::Return(term) => self.term(term)?,
            Statement::Assign(local, term) => {
                let (local, term) = (self.local(*local), self.term(term)?);
                closure(move |machine| {
                    *machine.local(local) = term.run(machine)?;
                    Ok(NOTHING)
                })
            }
            Statement::Assert(claim, _) => {
                let claim = self.term(claim)?;
                closure(move |machine| if claim.holds(machine)? { Ok(NOTHING) } else { Err(Failure::Fault) })
            }
            Statement::Choose(branches) => {
                let branches = branches
                    .iter()
                    .map(|(condition, branch)| Ok((self.term(condition)?, self.block(branch)?)));
                let branches = branches.collect::<Compiled<Vec<_>>>()?;
                closure(move |machine| {
                    for (condition, branch) in &branches {
                        if condition.holds(machine)? {
                            return branch.run(machine);
                        }
                    }
                    Ok(NOTHING)
                })
            }
            Statement::While(condition, body, _) => {
                let (condition, body) = (self.term(condition)?, self.block(body)?);
                closure(move |machine| {
                    let mut returned = NOTHING;
                    while returned == NOTHING && condition.holds(machine)? {
                        machine.spend(STEPS_FOR_A_ROUND)?;
                        returned = body.run(machine)?;
                    }
                    Ok(returned)
                })
            }
            Statement::For(binder, body) => {
                let ((local, source), body) = (self.binder(binder)?, self.block(body)?);
                closure(move |machine| {
                    let (mut values, mut returned) = (source.values(machine)?, NOTHING);
                    while returned == NOTHING
                        && let Some(value) = values.advance(&machine.heap)
                    {
                        machine.spend(1)?;
                        *machine.local(local) = value;
                        returned = body.run(machine)?;
                    }
                    Ok(returned)
                })
            }
        })
    }
}
