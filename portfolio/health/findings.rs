//! Gathers the answers of the health check, and has each finding written once its questions are closed.

use std::collections::{BTreeMap, BTreeSet};

use petrace_model::{self as model, QuestionId, Replayed};

use super::steward::OUT_OF_GRACE;
use super::{Checkup, Series, Shape, Tolerant, soundness};
use crate::explain::{Explainer, advice};
use crate::narrator::assurance::Assured;
use crate::narrator::words::Words;
use crate::race::Closure;
use crate::{Outcome, Severity};

// The names by which a face looks an outcome up.
pub(crate) const NO_DEADLOCK: &str = "no_deadlock";
pub(crate) const BOUNDED: &str = "bounded";
pub(crate) const QUASI_LIVE: &str = "quasi_live";
pub(crate) const SOUND: &str = "sound";
pub(crate) const LIVE: &str = "live";

/// In the order asked, which is also the order of gravity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Finding {
    Deadlock,
    Growth,
    DeadTransitions,
    Soundness,
    NearlyWorkflow,
    Liveness,
    Reversibility,
    Bounds,
}

impl Checkup {
    /// The questions that each decide a finding alone.
    pub fn headlines(&self) -> impl Iterator<Item = (QuestionId, model::Query)> {
        use Finding::*;
        let findings = [Deadlock, Growth, DeadTransitions, Liveness, Reversibility].into_iter();
        findings.filter_map(|finding| finding.question(self)).map(|id| (id, self.query(id).clone()))
    }
}

impl Finding {
    fn question(self, checkup: &Checkup) -> Option<QuestionId> {
        match self {
            Self::Deadlock => Some(checkup.never_stuck.required),
            Self::Growth => Some(checkup.bounded),
            Self::DeadTransitions => Some(checkup.all_fire),
            Self::Liveness => Some(checkup.live),
            Self::Reversibility => Some(checkup.reversible),
            Self::Soundness | Self::NearlyWorkflow | Self::Bounds => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Deadlock => NO_DEADLOCK,
            Self::Growth => BOUNDED,
            Self::DeadTransitions => QUASI_LIVE,
            Self::Soundness => SOUND,
            Self::NearlyWorkflow => "workflow",
            Self::Liveness => LIVE,
            Self::Reversibility => "reversible",
            Self::Bounds => "bounds",
        }
    }
}

pub(crate) struct Findings {
    asked: Vec<Finding>,
    open: BTreeSet<QuestionId>,
    closures: BTreeMap<QuestionId, Closure>,
    made: BTreeMap<Finding, Outcome>,
}

/// All that it takes to write one finding.
pub(super) struct Desk<'a> {
    pub checkup: &'a Checkup,
    pub words: Words<'a>,
    pub explainer: &'a mut Explainer,
    pub made: &'a BTreeMap<Finding, Outcome>,
    pub closures: &'a BTreeMap<QuestionId, Closure>,
}

impl Findings {
    pub fn new(checkup: &Checkup) -> Self {
        use Finding::*;
        let shape = match checkup.ends.shape {
            Shape::Workflow { .. } => Some(Soundness),
            Shape::NearlyWorkflow(_) => Some(NearlyWorkflow),
            Shape::Other => None,
        };
        let asked = [Deadlock, Growth, DeadTransitions].into_iter().chain(shape).chain([
            Liveness,
            Reversibility,
            Bounds,
        ]);
        let open = checkup.questions.iter().map(|question| question.id).collect();
        Self { asked: asked.collect(), open, closures: BTreeMap::new(), made: BTreeMap::new() }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.asked.iter().map(|finding| finding.name())
    }

    pub fn hear(&mut self, closure: Closure) {
        self.open.remove(&closure.question);
        self.closures.insert(closure.question, closure);
    }

    /// The findings that are now complete, each with its position among them. With `in_order`, none overtakes
    /// a graver one.
    pub fn ripe(&mut self, checkup: &Checkup, explainer: &mut Explainer, in_order: bool) -> Vec<Outcome> {
        let (problem, mut ripe) = (explainer.problem.clone(), Vec::new());
        for (index, &finding) in self.asked.iter().enumerate() {
            if self.made.contains_key(&finding) {
                continue;
            } else if self.is_complete(checkup, finding) {
                let words = Words::new(&problem.model);
                let mut desk = Desk { checkup, words, explainer, made: &self.made, closures: &self.closures };
                let mut outcome = Outcome {
                    index,
                    name: finding.name().to_owned(),
                    is_finding: true,
                    ..desk.write(finding)
                };
                self.made.insert(finding, outcome.clone());
                let closure = finding.question(checkup).and_then(|question| self.closures.get(&question));
                outcome.assured = Assured::of(&problem, &outcome, closure);
                ripe.push(outcome);
            } else if in_order {
                break;
            }
        }
        ripe
    }

    /// Whether the answer on boundedness needs no help from the places' own bounds.
    fn speaks_for_itself(&self, checkup: &Checkup) -> bool {
        match self.closures.get(&checkup.bounded).and_then(|closure| closure.decided.as_ref()) {
            Some((model::Verdict::Truth(false), backing)) => {
                backing.run.is_some() && !checkup.allows_growth()
            }
            decided => decided.is_some(),
        }
    }

    fn is_complete(&self, checkup: &Checkup, finding: Finding) -> bool {
        let closed = |question: QuestionId| !self.open.contains(&question);
        let all = |series: &Series| {
            self.open.range(QuestionId::new(series.0.start)..QuestionId::new(series.0.end)).next().is_none()
        };
        let both = |each: Tolerant| closed(each.required) && each.allowed.is_none_or(closed);
        match finding {
            Finding::Deadlock => both(checkup.never_stuck),
            Finding::Growth => {
                closed(checkup.bounded) && (self.speaks_for_itself(checkup) || all(&checkup.bounds))
            }
            Finding::DeadTransitions => closed(checkup.all_fire) && all(&checkup.fires),
            Finding::Soundness => {
                [Finding::Deadlock, Finding::Growth, Finding::DeadTransitions]
                    .iter()
                    .all(|each| self.made.contains_key(each))
                    && checkup
                        .workflow
                        .is_some_and(|each| closed(each.can_finish) && both(each.finishes_cleanly))
            }
            Finding::NearlyWorkflow => true,
            Finding::Liveness => closed(checkup.live),
            Finding::Reversibility => closed(checkup.reversible),
            Finding::Bounds => closed(checkup.bounded) && all(&checkup.bounds),
        }
    }
}

impl Desk<'_> {
    fn write(&mut self, finding: Finding) -> Outcome {
        let mut outcome = match finding {
            Finding::Deadlock => self.deadlock(),
            Finding::Growth => self.growth(),
            Finding::DeadTransitions => self.dead_transitions(),
            Finding::Soundness => soundness::finding(self),
            Finding::NearlyWorkflow => soundness::misfit(self),
            Finding::Liveness => self.liveness(),
            Finding::Reversibility => self.reversibility(),
            Finding::Bounds => self.bounds(),
        };
        if finding > Finding::Soundness && outcome.severity != Severity::Fine {
            outcome.severity = Severity::Information;
        }
        if outcome.severity == Severity::Undecided && outcome.reason.starts_with(OUT_OF_GRACE) {
            outcome.explanation.push(
                "Mend the unlimited growth first, or `allow` it: this then gets all the time.".to_owned(),
            );
        } else if outcome.severity == Severity::Undecided {
            outcome.explanation.extend(advice(&outcome).map(str::to_owned));
        }
        outcome
    }

    pub fn verdict(&self, question: QuestionId) -> Option<&model::Verdict> {
        Some(&self.closures.get(&question)?.decided.as_ref()?.0)
    }

    pub fn fails(&self, question: QuestionId) -> bool {
        self.verdict(question) == Some(&model::Verdict::Truth(false))
    }

    /// The outcome of one question, with its run, but without words.
    pub fn answer(&mut self, question: QuestionId) -> (Outcome, Option<Replayed>) {
        let (query, closure) = (self.checkup.query(question), &self.closures[&question]);
        let mut outcome = Outcome::new(&self.explainer.problem, query, closure);
        let last = self.explainer.illustrate(&mut outcome, query, closure);
        (outcome, last)
    }

    /// The question that speaks for the two: an allowed failure shows only where no other does.
    pub fn tolerant_answer(
        &mut self,
        Tolerant { required, allowed }: Tolerant,
    ) -> (Outcome, Option<Replayed>) {
        let holds = |question| self.verdict(question) == Some(&model::Verdict::Truth(true));
        let Some(allowed) = allowed.filter(|&allowed| holds(required) && !holds(allowed)) else {
            return self.answer(required);
        };
        let (outcome, last) = self.answer(allowed);
        (Outcome { severity: Severity::Information, ..outcome }, last)
    }

    pub fn proof(&mut self, question: QuestionId) -> Vec<String> {
        self.explainer.proof(self.checkup.query(question), &model::Verdict::Truth(true))
    }
}

pub(super) fn allowed(outcome: &Outcome) -> &'static str {
    if outcome.severity == Severity::Information { " (allowed)" } else { "" }
}
