//! A question that one marking settles.

use petrace_contract::{Fact, Hint, Proof, Session, Stop};
use petrace_model::{Claim, Condition, QuestionId, Witness};

use super::{Job, Patience, Progress};
use crate::prover::{Prover, Reach};

pub struct Goal {
    question: QuestionId,
    condition: Condition,
    if_reached: bool,
    if_never: Option<bool>,
    patience: Patience,
}

impl Goal {
    pub fn new(question: QuestionId, condition: Condition, if_reached: bool) -> Self {
        Self { question, condition, if_reached, if_never: Some(!if_reached), patience: Patience::default() }
    }

    pub fn deadlock_against_liveness(question: QuestionId) -> Self {
        Self { if_never: None, ..Self::new(question, Condition::Deadlock, false) }
    }
}

impl Job for Goal {
    fn step(&mut self, prover: &mut Prover, session: &mut Session) -> Result<Progress, Stop> {
        match prover.decide(&self.condition, self.patience.budget(prover), session)? {
            Reach::By(run) => {
                session.answer(self.question, Claim::truth(self.if_reached), Witness::Path(run.trace))
            }
            Reach::Never => {
                if self.condition == Condition::Deadlock {
                    session.share_fact(Fact::DeadlockFree);
                }
                if let Some(verdict) = self.if_never {
                    session.answer(self.question, Claim::truth(verdict), Proof::LinearAlgebra);
                }
            }
            reach => {
                let progress = self.patience.after(&reach);
                if let Reach::Unsettled(counts) = reach {
                    session.share_hint(Hint::FiringCounts(self.question, counts));
                }
                return Ok(progress);
            }
        }
        Ok(Progress::Finished)
    }
}
