//! The last counterexamples. After an edit, one of them most likely still shows the fault.

use crate::{Outcome, Severity, Trace};

const MOST_KEPT: usize = 16;

/// The newest first. They outlast the fault that they showed, which a redo may bring back.
#[derive(Default)]
pub(crate) struct Suspects(Vec<Trace>);

impl Suspects {
    pub fn note(&mut self, outcome: &Outcome) {
        if let Some(trace) = outcome.trace.as_ref().filter(|_| outcome.severity == Severity::Failure) {
            self.0.retain(|kept| kept != trace);
            self.0.insert(0, trace.clone());
            self.0.truncate(MOST_KEPT);
        }
    }

    pub fn traces(&self) -> Vec<Trace> {
        self.0.clone()
    }
}
