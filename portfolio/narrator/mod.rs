//! Turns what the race closes into outcomes: one for each property, and one for each finding of the health check.

pub(crate) mod assurance;
pub(crate) mod run_time_errors;
pub(crate) mod words;

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use petrace_formats::{Diagnostic, Logic, Site};
use petrace_model::{Condition, Fairness, FairnessKind, Query};

use self::assurance::Assured;
use crate::explain::{Detail, Explainer, advice};
use crate::health::Findings;
use crate::problem::Problem;
use crate::race::Closure;
use crate::{Outcome, Verdict};

/// For this long, a finding waits for the graver ones, so that a quick check lists them in order.
const PATIENCE: Duration = Duration::from_millis(500);

const NO_FAIRNESS: &str = "fairness was not applied, since this is CTL; to apply it, ask in LTL, \
                           with no path quantifier inside the formula, as in `G (p -> F q)` or `F q`";

pub(crate) struct Narrator {
    pub explainer: Explainer,
    findings: Option<Findings>,
    started: Instant,
}

impl Narrator {
    pub fn new(problem: Arc<Problem>, detail: Detail) -> Self {
        let findings = problem.checkup.as_ref().map(Findings::new);
        Self { explainer: Explainer::new(problem, detail), findings, started: Instant::now() }
    }

    /// Of the outcomes to come, by their index.
    pub fn names(&self) -> Vec<String> {
        let properties = self.explainer.problem.properties.iter().map(|each| each.name.clone());
        let findings = self.findings.iter().flat_map(Findings::names).map(str::to_owned);
        properties.chain(self.unreadable().map(|outcome| outcome.name)).chain(findings).collect()
    }

    /// The outcomes of the queries that could not be read.
    pub fn unreadable(&self) -> impl Iterator<Item = Outcome> {
        let problem = &self.explainer.problem;
        let outcome = |(error, index): (&Diagnostic, usize)| {
            let name = format!("the query in line {}", error.line().unwrap_or(1));
            Outcome {
                index,
                summary: format!("{name} cannot be read"),
                name,
                reason: error.message().to_owned(),
                explanation: vec![format!("Help: {}", error.help())],
                site: error.span().map(|span| Site::new(&problem.source, span)),
                ..Outcome::about(problem)
            }
        };
        problem.unreadable.iter().zip(problem.properties.len()..).map(outcome)
    }

    /// A property's outcome, at once. The findings that the closure completes are then [ripe](Self::ripe).
    pub fn hear(&mut self, closure: Closure) -> Option<Outcome> {
        let problem = self.explainer.problem.clone();
        let Some(property) = problem.properties.get(closure.question) else {
            self.findings.as_mut()?.hear(closure);
            return None;
        };
        let (name, query) = (&property.name, &property.query);
        let mut outcome = Outcome {
            index: closure.question.index(),
            name: name.clone(),
            site: property.site.clone(),
            logic: match property.logic {
                Logic::Ctl => "CTL",
                Logic::Ltl => "LTL",
                Logic::Bound => "bound",
                Logic::Global => "global",
            },
            ..Outcome::new(&problem, query, &closure)
        };
        match query {
            Query::Ltl(_, fairness) => outcome.assumptions.extend(describe_fairness(&problem, fairness)),
            _ if problem.assumes_fairness && property.logic == Logic::Ctl => {
                outcome.assumptions.push(NO_FAIRNESS.to_owned())
            }
            _ => {}
        }

        let last = self.explainer.illustrate(&mut outcome, query, &closure);
        // A run to a goal that only counts tokens may just happen to end with nothing enabled.
        let is_about_stopping = match query.goal() {
            Some((goal, _)) => goal.atoms().any(|atom| !matches!(atom, Condition::AtMost(..))),
            None => outcome.verdict == Verdict::False,
        };
        let is_stuck = (last.as_ref())
            .is_some_and(|last| is_about_stopping && self.explainer.explain_standstill(&mut outcome, last));
        let ending = if is_stuck { ": this run ends in a deadlock" } else { "" };
        outcome.summary = match &outcome.verdict {
            Verdict::True => format!("{name} holds{ending}"),
            Verdict::False => format!("{name} does not hold{ending}"),
            Verdict::Number(bound) if property.logic == Logic::Bound => {
                format!("{name}: at most {bound}")
            }
            Verdict::Unknown => format!("{name} is unknown"),
            number => format!("{name} is {number}"),
        };
        if problem.error_question == Some(closure.question) {
            run_time_errors::narrate(&problem.model, &mut outcome, last.as_ref());
        }
        outcome.explanation.extend(advice(&outcome).map(str::to_owned));
        outcome
            .explanation
            .extend(closure.decided.iter().flat_map(|(verdict, _)| self.explainer.proof(query, verdict)));
        outcome.assured = Assured::of(&problem, &outcome, Some(&closure));
        Some(outcome)
    }

    pub fn ripe(&mut self) -> Vec<Outcome> {
        let problem = self.explainer.problem.clone();
        let (Some(findings), Some(checkup)) = (&mut self.findings, &problem.checkup) else {
            return Vec::new();
        };
        let first = problem.properties.len() + problem.unreadable.len();
        let ripe = findings.ripe(checkup, &mut self.explainer, self.started.elapsed() < PATIENCE);
        ripe.into_iter().map(|outcome| Outcome { index: first + outcome.index, ..outcome }).collect()
    }
}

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
