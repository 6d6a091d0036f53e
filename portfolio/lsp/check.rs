//! What is known about one meaning of a project, and which pass is to find out more.
//!
//! Nothing here holds a position: findings refer to nodes and properties by number, and so follow the text
//! through edits that leave its meaning alone.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use petrace_formats::Site;
use petrace_model::Net;
use petrace_toolbox::linear::{PlaceInvariant, place_invariants};

use crate::checked::Turn;
use crate::recheck::Meaning;
use crate::{InputError, Outcome, Severity, Verdict};

/// A few hundredths of a second: a hover waits for it.
const WORK_ON_INVARIANTS: u64 = 5_000_000;

pub(super) struct Check {
    meaning: Meaning,
    /// By the outcome's index.
    findings: BTreeMap<usize, Finding>,
    /// The pass that is running or waiting. `None` once the check is over.
    pub pass: Option<Pass>,
    /// The limit of the last pass that ended.
    pub time_given: Duration,
    pub timeline: Vec<Turn>,
    /// Why the race has no outcomes, although the texts were read.
    pub refusal: Option<InputError>,
    invariants: OnceCell<Vec<PlaceInvariant>>,
}

pub(super) struct Finding {
    pub outcome: Outcome,
    /// The property's number among the revision's sites; `None` for the health check.
    pub property: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub kind: PassKind,
    /// It does not start before.
    pub due: Instant,
}

/// The most urgent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PassKind {
    First,
    /// The user asked for this much time.
    Requested(Duration),
    Longer,
}

impl Check {
    pub fn new(meaning: Meaning, due: Instant) -> Self {
        Self {
            meaning,
            findings: BTreeMap::new(),
            pass: Some(Pass { kind: PassKind::First, due }),
            time_given: Duration::ZERO,
            timeline: Vec::new(),
            refusal: None,
            invariants: OnceCell::new(),
        }
    }

    /// A refusal has a position, so it stands for no other text.
    pub fn stands_for(&self, meaning: &Meaning) -> bool {
        self.refusal.is_none() && self.meaning == *meaning
    }

    pub fn postpone(&mut self, due: Instant) {
        self.pass.iter_mut().for_each(|pass| pass.due = pass.due.max(due));
    }

    /// `sites` are those of the revision that was raced. A later pass may name more nodes, but it takes back no
    /// verdict, and replaces no trace that the user may be reading.
    pub fn record(&mut self, outcome: Outcome, sites: &[Site]) {
        let stays = |Finding { outcome: earlier, .. }: &Finding| {
            earlier.verdict != Verdict::Unknown
                && (outcome.verdict == Verdict::Unknown || earlier.trace.is_some())
        };
        if !self.findings.get(&outcome.index).is_some_and(stays) {
            let property = sites.iter().position(|site| outcome.site.as_ref() == Some(site));
            self.findings.insert(outcome.index, Finding { outcome, property });
        }
    }

    pub fn refuse(&mut self, error: InputError) {
        self.findings.clear();
        (self.refusal, self.pass) = (Some(error), None);
    }

    /// In the order asked. While a pass is to come, "unknown" is no finding yet.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.values().filter(|each| self.pass.is_none() || each.outcome.verdict != Verdict::Unknown)
    }

    pub fn of_property(&self, number: usize) -> Option<&Outcome> {
        self.findings().find(|finding| finding.property == Some(number)).map(|finding| &finding.outcome)
    }

    pub fn of_health(&self, name: &str) -> Option<&Outcome> {
        self.findings()
            .map(|finding| &finding.outcome)
            .find(|outcome| outcome.is_finding && outcome.name == name)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings().filter(|finding| finding.outcome.severity == severity).count()
    }

    pub fn has_unknowns(&self) -> bool {
        self.findings.values().any(|finding| finding.outcome.verdict == Verdict::Unknown)
    }

    /// Those that are cheap to find, for a P/T net.
    pub fn invariants(&self, net: &Net) -> &[PlaceInvariant] {
        let compute =
            || net.as_pt().and_then(|net| place_invariants(net, WORK_ON_INVARIANTS)).unwrap_or_default();
        self.invariants.get_or_init(compute)
    }
}
