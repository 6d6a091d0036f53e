//! Global properties that come down to counting: tokens for safety, and firings for liveness.

use petrace_contract::{Proof, Session, Stop};
use petrace_model::{Claim, Condition, PlaceId, QuestionId, Sum, TransitionId, Witness};
use petrace_toolbox::linear::{Literal, Outcome, Range};

use super::{Agenda, Job, Patience, Progress};
use crate::prover::{Prover, Reach, firings};
use crate::traps_and_siphons::sorted;

/// One refutation mostly bounds many places, so few groups need one of their own.
pub struct Safety<'a> {
    question: QuestionId,
    groups: &'a [Vec<PlaceId>],
    agenda: Agenda,
    proved: usize,
}

impl<'a> Safety<'a> {
    pub fn new(question: QuestionId, groups: &'a [Vec<PlaceId>]) -> Self {
        Self { question, groups, agenda: Agenda::of(groups.len()), proved: 0 }
    }
}

impl Job for Safety<'_> {
    fn step(&mut self, prover: &mut Prover, session: &mut Session) -> Result<Progress, Stop> {
        let Some((index, patience)) = self.agenda.next(|_| true) else {
            if self.proved == self.groups.len() {
                session.answer(self.question, Claim::truth(true), Proof::LinearAlgebra);
            }
            return Ok(Progress::Finished);
        };
        let sum = Sum::of(self.groups[index].iter().copied());
        let variable = prover.equation.variable_for(&sum);
        match prover.decide(&Condition::at_least(sum, 2), patience.budget(prover), session)? {
            Reach::Never => {
                prover.equation.solver.restrict(variable, Range::at_most(1));
                self.proved += 1;
            }
            Reach::By(run) => session.answer(self.question, Claim::truth(false), Witness::Path(run.trace)),
            reach => self.agenda.retry(index, patience, &reach),
        }
        Ok(Progress::Continuing)
    }
}

/// In a live net, some run fires every group as often as one likes. So the net is not live if the equation
/// rules that out, as it does when a group is in no repetitive firing vector.
pub struct Liveness<'a> {
    question: QuestionId,
    groups: &'a [Vec<TransitionId>],
    patience: Patience,
}

impl<'a> Liveness<'a> {
    pub fn new(question: QuestionId, groups: &'a [Vec<TransitionId>]) -> Self {
        Self { question, groups, patience: Patience::default() }
    }
}

impl Job for Liveness<'_> {
    fn step(&mut self, prover: &mut Prover, session: &mut Session) -> Result<Progress, Stop> {
        let equation = &mut prover.equation;
        let often = |group: &Vec<TransitionId>| {
            let terms = firings(equation, &sorted(group.iter().copied()));
            Literal::from(equation.solver.sum_at_least(terms, equation.boundless()))
        };
        let operands = self.groups.iter().map(often).collect();
        let goal = equation.solver.all(operands);
        equation.solver.restart();
        let outcome =
            prover.solve(goal, session.work_done().saturating_add(self.patience.budget(prover)), session)?;
        prover.equation.solver.restart();
        if outcome == Outcome::Impossible {
            session.answer(self.question, Claim::truth(false), Proof::LinearAlgebra);
        }
        Ok(if outcome == Outcome::OutOfWork {
            self.patience.after(&Reach::OutOfWork)
        } else {
            Progress::Finished
        })
    }
}
