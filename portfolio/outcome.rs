//! What became of a question, in the user's words.

use std::fmt;
use std::time::Duration;

use petrace_contract::Technique;
use petrace_formats::{Node, Site};
use petrace_model::{self as model, PlaceId, Query, TransitionId, Witness};

use crate::problem::Problem;
use crate::race::{Closure, ON_TRUST};
use crate::trace::Trace;

/// The result for one question.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The question's position in the order asked.
    pub index: usize,
    /// The net's file.
    pub file: String,
    /// The question's name, or else its formula.
    pub name: String,
    /// The answer.
    pub verdict: Verdict,
    /// `CTL`, `LTL`, `bound` or `global`. The first two differ at a deadlock.
    pub logic: &'static str,
    /// The engine that answered first.
    pub engine: Option<&'static str>,
    /// Since the request was started.
    pub seconds: f64,
    /// Why the verdict can be trusted, or why there is none.
    pub reason: String,
    /// What the verdict takes for granted, or leaves out.
    pub assumptions: Vec<String>,
    /// A run that shows or illustrates the verdict, replayed on the user's net.
    pub trace: Option<Trace>,
    /// The places that were seen to grow without limit.
    pub unbounded_places: Vec<String>,
    /// What the verdict means for the user.
    pub severity: Severity,
    /// The finding in one line of plain words.
    pub summary: String,
    /// Further sentences: why it is so, or what to try.
    pub explanation: Vec<String>,
    /// Different runs that show the same, if more than one was asked for.
    pub other_traces: Vec<Trace>,
    pub(crate) assured: crate::narrator::assurance::Assured,
    pub(crate) techniques: Vec<Technique>,
    /// Whether it comes from the health check.
    pub(crate) is_finding: bool,
    /// The question as it was asked, unless the outcome sums up several.
    pub(crate) query: Option<Query>,
    /// Where the user wrote the question; `None` for the health check's.
    pub(crate) site: Option<Site>,
    /// The nodes that the finding is about, the most telling first.
    pub(crate) subjects: Vec<Node>,
    /// The runs behind `trace` and `other_traces`, in that order.
    pub(crate) witnesses: Vec<Witness>,
    /// For the health check's `bounds`: each place with its own.
    pub(crate) bounds: Vec<(PlaceId, Verdict)>,
    /// For the health check's `quasi_live`, where it fails: the transitions that are known to fire.
    pub(crate) firable: Vec<TransitionId>,
}

/// From the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// Something is violated.
    Failure,
    /// Something that could be a failure is undecided.
    Undecided,
    /// Worth knowing, and never a failure: a bound, a count, liveness in the health check, an allowed finding.
    Information,
    /// What was asked holds.
    Fine,
}

impl Severity {
    /// As JSON spells it.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::Undecided => "undecided",
            Self::Information => "information",
            Self::Fine => "fine",
        }
    }
}

/// An answer, or the lack of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The property holds.
    True,
    /// The property is violated.
    False,
    /// A bound or a count, in decimal, since counts outgrow every integer type.
    Number(String),
    /// A bound or a count is infinite.
    Unbounded,
    /// Undecided; the outcome has the reason.
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::True => "true",
            Self::False => "false",
            Self::Number(digits) => digits,
            Self::Unbounded => "unbounded",
            Self::Unknown => "unknown",
        })
    }
}

impl Outcome {
    pub(crate) fn unknown(file: &str, name: &str, reason: String, after: Duration) -> Self {
        Self {
            index: 0,
            file: file.to_owned(),
            name: name.to_owned(),
            verdict: Verdict::Unknown,
            logic: "global",
            engine: None,
            seconds: after.as_secs_f64(),
            reason,
            assumptions: Vec::new(),
            trace: None,
            unbounded_places: Vec::new(),
            severity: Severity::Undecided,
            summary: format!("{name} is unknown"),
            explanation: Vec::new(),
            other_traces: Vec::new(),
            assured: Default::default(),
            techniques: Vec::new(),
            is_finding: false,
            query: None,
            site: None,
            subjects: Vec::new(),
            witnesses: Vec::new(),
            bounds: Vec::new(),
            firable: Vec::new(),
        }
    }

    /// Undecided, with the assumptions that all outcomes share.
    pub(crate) fn about(problem: &Problem) -> Self {
        let unknown = Self::unknown(problem.source.name(), "", String::new(), Duration::ZERO);
        Self { assumptions: problem.model.assumptions.clone(), ..unknown }
    }

    /// The verdict and its backing, as yet without a name or words.
    pub(crate) fn new(problem: &Problem, query: &Query, closure: &Closure) -> Self {
        let (verdict, backing) =
            closure.decided.as_ref().map(|(verdict, backing)| (verdict, backing)).unzip();
        let mut outcome = Self {
            verdict: Verdict::of(verdict),
            severity: match verdict {
                Some(model::Verdict::Truth(true)) => Severity::Fine,
                Some(model::Verdict::Truth(false)) => Severity::Failure,
                Some(_) => Severity::Information,
                None => Severity::Undecided,
            },
            engine: backing.map(|backing| backing.engine),
            techniques: backing.iter().flat_map(|backing| backing.techniques.clone()).collect(),
            seconds: closure.after.as_secs_f64(),
            reason: closure.reason.clone(),
            query: Some(query.clone()),
            ..Self::about(problem)
        };
        if outcome.techniques.contains(&Technique::UseNupn) {
            outcome.assumptions.push("the net is unit-safe, as its file declares".to_owned());
        }
        outcome
            .assumptions
            .extend(outcome.trusted_engine().map(|name| format!("{name} is right, as the profile trusts")));
        outcome
    }

    /// The outside engine on whose word the verdict rests.
    pub(crate) fn trusted_engine(&self) -> Option<&'static str> {
        self.engine.filter(|_| self.reason == ON_TRUST)
    }

    pub(crate) fn drop_traces(&mut self) {
        (self.trace, self.other_traces, self.witnesses) = Default::default();
    }
}

impl Verdict {
    pub(crate) fn of(verdict: Option<&model::Verdict>) -> Self {
        match verdict {
            Some(model::Verdict::Truth(true)) => Self::True,
            Some(model::Verdict::Truth(false)) => Self::False,
            Some(model::Verdict::Number(number)) => Self::Number(number.to_string()),
            Some(model::Verdict::Unbounded) => Self::Unbounded,
            None => Self::Unknown,
        }
    }
}
