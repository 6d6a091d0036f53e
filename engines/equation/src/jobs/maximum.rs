//! The largest value of any of some sums: the equation bounds it from above, and runs from below.

use std::collections::BinaryHeap;

use petrace_contract::{Hint, Proof, Session, Stop};
use petrace_model::{Claim, Condition, QuestionId, Sum, TokenGame, Witness};
use petrace_toolbox::linear::{Outcome, Range};

use super::{Job, Patience, Progress};
use crate::prover::{Prover, Reach, Run};

/// Stands for "no bound known".
const UNBOUNDED: i128 = i128::MAX;

/// Which value to ask for next. The stride doubles while the answers stay the same.
#[derive(Clone, Copy)]
enum Probe {
    /// This far below the upper bound.
    FromAbove(i128),
    /// This far beyond the value after the best one seen.
    FromBelow(i128),
}

pub struct Maximum {
    question: QuestionId,
    sums: Vec<Sum>,
    /// For each sum: its upper bound, whether the equation has yet to be asked for it, and its position.
    bounds: BinaryHeap<(i128, bool, usize)>,
    probe: Probe,
    patience: Patience,
}

impl Maximum {
    pub fn new(question: QuestionId, mut sums: Vec<Sum>) -> Self {
        if sums.is_empty() {
            sums.push(Sum::default());
        }
        let bounds = (0..sums.len()).map(|index| (UNBOUNDED, true, index)).collect();
        Self { question, sums, bounds, probe: Probe::FromAbove(0), patience: Patience::FAIR }
    }

    fn report(&self, run: Run, prover: &Prover, session: &mut Session) {
        let value = self.sums.iter().map(|sum| prover.equation.net.value(&run.marking, sum)).max();
        if let Some(value) = value.filter(|&value| Some(value) > session.at_least(self.question)) {
            session.answer(self.question, Claim::AtLeast(value), Witness::Path(run.trace));
        }
    }

    /// Asks whether the sum reaches some value in `least + 1..=most`.
    fn probe(
        &mut self,
        index: usize,
        least: i128,
        most: i128,
        prover: &mut Prover,
        session: &mut Session,
    ) -> Result<Progress, Stop> {
        if most == UNBOUNDED && matches!(self.probe, Probe::FromAbove(_)) {
            self.probe = Probe::FromBelow(0);
        }
        let half_gap = most.saturating_sub(least + 1) / 2;
        let target = match self.probe {
            Probe::FromAbove(stride) => most - stride.min(half_gap),
            Probe::FromBelow(stride) => least + 1 + stride.min(half_gap),
        };
        if most == UNBOUNDED && target > prover.equation.boundless() {
            return Ok(Progress::Finished);
        }
        let goal = Condition::at_least(self.sums[index].clone(), target);
        let reach = prover.decide(&goal, self.patience.budget(prover), session)?;
        let longer = |stride: i128| stride.saturating_mul(4).saturating_add(1);
        let mut progress = Progress::Continuing;
        self.probe = match (self.probe, &reach) {
            (Probe::FromAbove(stride), Reach::Never) => Probe::FromAbove(longer(stride)),
            (Probe::FromBelow(stride), Reach::By(_)) => Probe::FromBelow(longer(stride)),
            (Probe::FromAbove(_), Reach::By(_)) | (Probe::FromBelow(_), Reach::Never) => Probe::FromBelow(0),
            _ if target > least + 1 => Probe::FromBelow(0),
            _ => {
                progress = self.patience.after(&reach);
                Probe::FromAbove(0)
            }
        };
        match reach {
            Reach::Never => {
                let variable = prover.equation.variable_for(&self.sums[index]);
                prover.equation.solver.restrict(variable, Range::at_most(target - 1));
            }
            Reach::By(run) => self.report(run, prover, session),
            Reach::Unsettled(counts) => session.share_hint(Hint::FiringCounts(self.question, counts)),
            Reach::OutOfWork => {}
        }
        Ok(progress)
    }
}

impl Job for Maximum {
    fn step(&mut self, prover: &mut Prover, session: &mut Session) -> Result<Progress, Stop> {
        let Some(least) = session.at_least(self.question) else {
            self.report(Run::empty(prover.compiled), prover, session);
            return Ok(Progress::Continuing);
        };
        let Some((listed, mut is_new, index)) = self.bounds.pop() else { return Ok(Progress::Finished) };
        let variable = prover.equation.variable_for(&self.sums[index]);
        let known = |prover: &Prover| prover.equation.solver.range(variable).most.unwrap_or(UNBOUNDED);
        let mut progress = Progress::Continuing;
        session.work(1)?;
        if known(prover) == listed {
            let proved = session.at_most(self.question).unwrap_or(UNBOUNDED);
            if listed < proved {
                session.answer(self.question, Claim::AtMost(listed), Proof::LinearAlgebra);
            } else if is_new {
                is_new =
                    prover.tighten(variable, self.patience.budget(prover), session)? == Outcome::OutOfWork;
                if is_new {
                    progress = self.patience.after(&Reach::OutOfWork);
                }
            } else {
                prover
                    .equation
                    .solver
                    .restrict(variable, Range { least: None, most: session.at_most(self.question) });
                progress = self.probe(index, least, proved, prover, session)?;
            }
        }
        self.bounds.push((known(prover), is_new, index));
        Ok(progress)
    }
}

/// Structural boundedness: the equation bounds the total of all tokens.
pub struct Boundedness {
    question: QuestionId,
    total: Sum,
    patience: Patience,
}

impl Boundedness {
    pub fn new(question: QuestionId, total: Sum) -> Self {
        Self { question, total, patience: Patience::default() }
    }
}

impl Job for Boundedness {
    fn step(&mut self, prover: &mut Prover, session: &mut Session) -> Result<Progress, Stop> {
        let total = prover.equation.variable_for(&self.total);
        let is_bounded = |prover: &Prover| prover.equation.solver.range(total).most.is_some();
        let is_cut_short = !is_bounded(prover)
            && prover.tighten(total, self.patience.budget(prover), session)? == Outcome::OutOfWork;
        if is_bounded(prover) {
            session.answer(self.question, Claim::truth(true), Proof::LinearAlgebra);
        }
        Ok(if is_cut_short { self.patience.after(&Reach::OutOfWork) } else { Progress::Finished })
    }
}
