//! What became of a question, in the user's words.

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use petrace_contract::Technique;
use petrace_formats::{Logic, Node, Site};
use petrace_model::{self as model, Fairness, FairnessKind, PlaceId, Query, Witness};

use crate::problem::Problem;
use crate::race::Closure;
use crate::trace::{Trace, Words};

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
    pub(crate) techniques: Vec<Technique>,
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
            summary: String::new(),
            explanation: Vec::new(),
            other_traces: Vec::new(),
            techniques: Vec::new(),
            query: None,
            site: None,
            subjects: Vec::new(),
            witnesses: Vec::new(),
            bounds: Vec::new(),
        }
    }

    pub(crate) fn new(problem: &Problem, closure: Closure, wants_trace: bool) -> Self {
        let property = &problem.properties[closure.question];
        let mut outcome = Self::unknown(problem.source.name(), &property.name, closure.reason, closure.after);
        outcome.index = closure.question.index();
        outcome.logic = match property.logic {
            Logic::Ctl => "CTL",
            Logic::Ltl => "LTL",
            Logic::Bound => "bound",
            Logic::Global => "global",
        };
        match &property.query {
            Query::Ltl(_, fairness) => outcome.assumptions.extend(describe_fairness(problem, fairness)),
            _ if problem.assumes_fairness && outcome.logic == "CTL" => {
                outcome.assumptions.push(NO_FAIRNESS.to_owned())
            }
            _ => {}
        }
        let Some((verdict, backing)) = closure.decided else { return outcome };

        outcome.verdict = match verdict {
            model::Verdict::Truth(true) => Verdict::True,
            model::Verdict::Truth(false) => Verdict::False,
            model::Verdict::Number(number) => Verdict::Number(number.to_string()),
            model::Verdict::Unbounded => Verdict::Unbounded,
        };
        outcome.engine = Some(backing.engine);
        if backing.techniques.contains(&Technique::UseNupn) {
            outcome.assumptions.push("the net is unit-safe, as its file declares".to_owned());
        }
        outcome.techniques = backing.techniques;
        if let Some((witness, replayed)) = backing.run.as_deref() {
            let words = Words::new(problem);
            outcome.unbounded_places =
                replayed.growing.iter().map(|&place| words.place(place).to_owned()).collect();
            outcome.trace = wants_trace.then(|| words.trace(witness, replayed)).flatten();
        }
        outcome
    }
}

const NO_FAIRNESS: &str = "fairness was not applied, since this is CTL; to apply it, ask in LTL, \
                           with no path quantifier inside the formula, as in `G (p -> F q)` or `F q`";

fn describe_fairness(problem: &Problem, fairness: &[Fairness]) -> Vec<String> {
    let describe = |(kind, word): (FairnessKind, &str)| {
        let transitions = fairness.iter().filter(|each| each.kind == kind).flat_map(|each| &each.transitions);
        let names = transitions.map(|&each| problem.model.names.transitions[each].shown()).dedup().join(", ");
        (!names.is_empty()).then(|| format!("{word} fairness of {names}"))
    };
    [(FairnessKind::Weak, "weak"), (FairnessKind::Strong, "strong")]
        .into_iter()
        .filter_map(describe)
        .collect()
}
