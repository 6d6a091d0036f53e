//! Everything that has been claimed about each question. It must all agree.

use index_vec::IndexVec;
use petrace_model::{Claim, QuestionId, Verdict};

const EXPECTED: &str = "the tester";

/// Each claim with who made it first.
#[derive(Default)]
pub struct Ledger(IndexVec<QuestionId, Vec<(Claim, &'static str)>>);

impl Ledger {
    pub fn open(&mut self, expected: Option<Verdict>) -> QuestionId {
        self.0.push(expected.map(|verdict| (Claim::Decided(verdict), EXPECTED)).into_iter().collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn check(&self, question: QuestionId, claim: &Claim, by: &str) -> Result<(), String> {
        let Some((old, earlier)) = self.0[question].iter().find(|(old, _)| !old.agrees_with(claim)) else {
            return Ok(());
        };
        Err(format!("of question {}, {earlier} says {old}, and {by} says {claim}", question.index()))
    }

    pub fn record(&mut self, question: QuestionId, claim: Claim, by: &'static str) -> Result<(), String> {
        self.check(question, &claim, by)?;
        if !self.found(question).any(|old| *old == claim) {
            self.0[question].push((claim, by));
        }
        Ok(())
    }

    fn found(&self, question: QuestionId) -> impl Iterator<Item = &Claim> {
        self.0[question].iter().filter(|(_, by)| *by != EXPECTED).map(|(claim, _)| claim)
    }

    pub fn halves(&self, question: QuestionId) -> impl Iterator<Item = Claim> {
        self.found(question).filter(|claim| !matches!(claim, Claim::Decided(_))).cloned()
    }

    /// What the engines have decided between them.
    pub fn verdict(&self, question: QuestionId) -> Option<Verdict> {
        self.found(question).find_map(|claim| match *claim {
            Claim::Decided(ref verdict) => Some(verdict.clone()),
            Claim::AtLeast(least) => self
                .found(question)
                .any(|other| *other == Claim::AtMost(least))
                .then(|| Verdict::number(least)),
            Claim::AtMost(_) => None,
        })
    }
}
