//! Random functions, which between them use every statement.

use petrace_model::{Binder, Comparison, Function, LocalId, Operator, Position, Sort, Statement, Term};

use super::terms::{Terms, apply};

impl Terms<'_> {
    /// Its first parameter has the sort of its result, and is assigned to. It may call the earlier functions.
    pub fn function(mut self, result: Sort, other_parameter: Sort) -> Function {
        let subject = self.local(result.clone());
        self.local(other_parameter);
        let mut body = self.block(subject, &result, 2);
        if self.rng.u8(..24) > 0 {
            body.push(Statement::Return(Term::Local(subject)));
        }
        let name = format!("f{}", self.net.data.as_ref().map_or(0, |data| data.functions.len()));
        Function { name, parameters: 2, locals: self.locals.into(), result, body, position: Position(0) }
    }

    fn block(&mut self, subject: LocalId, sort: &Sort, depth: usize) -> Vec<Statement> {
        let (mut block, outer) = (Vec::new(), self.scope.len());
        for _ in 0..self.rng.u8(1..=2) {
            match self.rng.u8(..if depth == 0 { 6 } else { 14 }) {
                0 => block.push(Statement::Return(self.of(sort, 1))),
                1..6 => block.push(Statement::Assign(subject, self.of(sort, 1))),
                6 => block.push(Statement::Assert(Term::Or(vec![self.truth(0), self.truth(0)]), Position(0))),
                7..10 => {
                    let branches = (0..2).map(|_| (self.truth(1), self.block(subject, sort, depth - 1)));
                    block.push(Statement::Choose(branches.collect()));
                }
                10..12 => {
                    let (domain, values) = self.domain();
                    let binder = Binder { local: self.local(values), domain };
                    block.push(Statement::For(binder, self.block(subject, sort, depth - 1)));
                }
                _ => {
                    let ring = Sort::Class(self.sorts.ring);
                    let start = self.of(&ring, 0);
                    let counter = self.local(ring);
                    let mut round = self.block(subject, sort, depth - 1);
                    let less = apply(Operator::Subtract, [Term::Local(counter), Term::scalar(1)]);
                    round.push(Statement::Assign(counter, less));
                    let goes_on = Term::compare(Comparison::Greater, Term::Local(counter), Term::scalar(0));
                    block.extend([
                        Statement::Assign(counter, start),
                        Statement::While(goes_on, round, Position(0)),
                    ]);
                }
            }
            self.scope.truncate(outer);
        }
        block
    }
}
