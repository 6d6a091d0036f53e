//! Witnesses that wait for the referee.
//!
//! A replay takes a core that the engines would like, so only a few run at once, the shortest first. While a
//! bound's witness waits or is replayed, better ones may arrive: only the best of those is kept.

use std::collections::BTreeSet;
use std::sync::Arc;

use petrace_contract::{Answer, Evidence};
use petrace_model::{Claim, QuestionId};

use super::entrant::EntrantId;
use super::task::Task;

pub(super) struct Case {
    pub entrant: EntrantId,
    pub engine: &'static str,
    pub task: Arc<Task>,
    pub answer: Answer,
    /// In the terms of the user's question.
    pub claim: Claim,
}

impl Case {
    /// The steps to replay; `None` for a bare proof.
    pub fn length(&self) -> Option<usize> {
        let (Evidence::Witness(witness) | Evidence::Proof(_, Some(witness))) = &self.answer.evidence else {
            return None;
        };
        Some(witness.traces().iter().map(|trace| trace.steps.len()).sum())
    }

    fn outdoes(&self, other: &Self) -> bool {
        self.answer.question == other.answer.question
            && matches!((&self.claim, &other.claim), (Claim::AtLeast(ours), Claim::AtLeast(theirs)) if ours >= theirs)
    }
}

#[derive(Default)]
pub(super) struct Docket {
    waiting: Vec<Case>,
    /// The questions with a replay under way.
    hearing: BTreeSet<QuestionId>,
}

impl Docket {
    pub fn file(&mut self, case: Case) {
        if !self.waiting.iter().any(|earlier| earlier.outdoes(&case)) {
            self.waiting.retain(|earlier| !case.outdoes(earlier));
            self.waiting.push(case);
        }
    }

    /// The next case to replay, unless `at_once` are under way. Cases that no longer matter are dropped.
    pub fn call(&mut self, at_once: usize, matters: impl Fn(&Case) -> bool) -> Option<Case> {
        self.waiting.retain(matters);
        let ready =
            self.waiting.iter().enumerate().filter(|(_, case)| !self.hearing.contains(&case.answer.question));
        let (position, _) =
            ready.min_by_key(|(_, case)| case.length()).filter(|_| self.hearing.len() < at_once)?;
        let case = self.waiting.remove(position);
        self.hearing.insert(case.answer.question);
        Some(case)
    }

    pub fn adjourn(&mut self, question: QuestionId) {
        self.hearing.remove(&question);
    }
}
