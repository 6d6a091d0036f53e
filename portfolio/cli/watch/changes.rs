//! How each result compares with the one that was last shown under its name.

use std::collections::BTreeMap;

use crate::{Outcome, Severity, Verdict};

#[derive(Default)]
pub(super) struct Changes {
    /// By name. Several results may share one.
    shown: BTreeMap<String, Vec<Shown>>,
    changed: usize,
}

struct Shown {
    verdict: Verdict,
    severity: Severity,
    summary: String,
    /// Whether the running check has given this result.
    is_current: bool,
}

pub(super) enum Change {
    New,
    Same,
    /// With the verdict and the severity before.
    Changed(Verdict, Severity),
}

pub(super) struct Tally {
    pub failures: usize,
    pub undecided: usize,
    pub changed: usize,
}

impl Changes {
    pub fn begin(&mut self) {
        self.shown.values_mut().flatten().for_each(|shown| shown.is_current = false);
        self.changed = 0;
    }

    pub fn note(&mut self, outcome: &Outcome) -> Change {
        let Outcome { name, verdict, severity, summary, .. } = outcome;
        let namesakes = self.shown.entry(name.clone()).or_default();
        let differs =
            |shown: &Shown| (&shown.verdict, &shown.severity, &shown.summary) != (verdict, severity, summary);
        let earlier = namesakes.iter().enumerate().filter(|(_, shown)| !shown.is_current);
        let likest = earlier.min_by_key(|(_, shown)| differs(shown)).map(|(at, _)| at);
        let change = match likest.map(|at| namesakes.remove(at)) {
            None => Change::New,
            Some(before) if differs(&before) => Change::Changed(before.verdict, before.severity),
            Some(_) => Change::Same,
        };
        namesakes.push(Shown {
            verdict: verdict.clone(),
            severity: *severity,
            summary: summary.clone(),
            is_current: true,
        });
        self.changed += usize::from(!matches!(change, Change::Same));
        change
    }

    /// The names of the results that are no longer asked for.
    pub fn end(&mut self) -> Vec<String> {
        let mut removed = Vec::new();
        self.shown.retain(|name, namesakes| {
            removed.extend(namesakes.extract_if(.., |shown| !shown.is_current).map(|_| name.clone()));
            !namesakes.is_empty()
        });
        self.changed += removed.len();
        removed
    }

    pub fn tally(&self) -> Tally {
        let count =
            |severity| self.shown.values().flatten().filter(|shown| shown.severity == severity).count();
        Tally {
            failures: count(Severity::Failure),
            undecided: count(Severity::Undecided),
            changed: self.changed,
        }
    }
}
