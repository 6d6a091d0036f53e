//! The ways to colour the state graph: by the health check's questions, and by the parts of each property.

use itertools::Itertools;
use petrace_model::{Condition, Ctl, Quantifier, Query, QueryKind};
use serde_json::{Value, json};

use super::formulas::{Writer, as_ctl, comparison, conjuncts};
use crate::explain::Labeller;
use crate::graph::Graph;
use crate::narrator::run_time_errors;
use crate::narrator::words::Words;
use crate::problem::Problem;
use crate::{Outcome, Verdict};

/// For one property. A formula made by a program may have millions of parts.
const MOST_SHADES: usize = 200;
const LTL_NOTE: &str = "An LTL formula is about runs, so only its atoms hold in a marking.";

struct Shade {
    text: String,
    depth: usize,
    formula: Ctl,
    /// The positions of the findings that open the graph with this shade.
    findings: Vec<usize>,
}

/// The graph is complete. The outcomes are in the page's order.
pub(super) fn all(problem: &Problem, graph: &Graph, outcomes: &[&Outcome]) -> Value {
    let words = Words::new(&problem.model);
    let (writer, labeller) = (Writer(&words), Labeller::new(&problem.model.net, graph));
    let bits = |holds: &[bool]| holds.iter().map(|&holds| if holds { '1' } else { '0' }).collect::<String>();
    let shade = |Shade { text, depth, formula, findings }| json!({ "text": text, "depth": depth, "holds": bits(&labeller.label(&formula).raw), "findings": findings });

    let mut colourings = Vec::new();
    for (position, outcome) in outcomes.iter().enumerate().filter(|(_, outcome)| !outcome.is_finding) {
        let Some(query) = &outcome.query else { continue };
        let parts = parts(query, &outcome.verdict).into_iter().take(MOST_SHADES);
        let shades = parts.enumerate().map(|(at, (depth, formula))| {
            let findings = if at == 0 { vec![position] } else { Vec::new() };
            shade(Shade { text: writer.ctl(&formula).text, depth, formula, findings })
        });
        let (shades, note) = (shades.collect_vec(), matches!(query, Query::Ltl(..)).then_some(LTL_NOTE));
        if !shades.is_empty() {
            colourings.push(json!({ "title": outcome.name, "note": note, "shades": shades }));
        }
    }

    let mut shades = health(problem, outcomes).into_iter().map(shade).collect_vec();
    let home = labeller.can_reach(|state| state == Graph::INITIAL);
    let findings = asking(outcomes, &[QueryKind::Reversible]);
    shades.push(json!({ "text": "can return to the start", "depth": 0, "holds": bits(&home.raw), "findings": findings }));
    colourings.insert(0, json!({ "title": "Whether the marking…", "note": null, "shades": shades }));
    colourings.into()
}

/// The positions of the health check's findings that ask such a question.
fn asking(outcomes: &[&Outcome], kinds: &[QueryKind]) -> Vec<usize> {
    let asks = |outcome: &&Outcome| {
        outcome.is_finding && outcome.query.as_ref().is_some_and(|query| kinds.contains(&query.kind()))
    };
    outcomes.iter().positions(asks).collect()
}

fn health(problem: &Problem, outcomes: &[&Outcome]) -> Vec<Shade> {
    let shade =
        |text: &str, formula| Shade { text: text.to_owned(), depth: 0, formula, findings: Vec::new() };
    let can_reach = |condition| Ctl::Finally(Quantifier::Exists, Ctl::State(condition).into());
    let improper = !problem.proper_end.clone().unwrap_or(Condition::Constant(false));
    let stuck = Condition::all([Condition::Deadlock, improper]);
    let mut shades =
        vec![shade("is stuck", Ctl::State(stuck.clone())), shade("can get stuck", can_reach(stuck))];
    if let Some(end) = &problem.proper_end {
        shades.extend([
            shade("is dead: stuck, or a proper end", Ctl::State(Condition::Deadlock)),
            shade("is a proper end", Ctl::State(end.clone())),
            Shade {
                findings: asking(outcomes, &[QueryKind::Ctl]),
                ..shade("can still end properly", can_reach(end.clone()))
            },
        ]);
    }
    if let Some(Query::Invariant(is_sound)) = problem.error_question.map(|id| &problem.properties[id].query) {
        let findings =
            outcomes.iter().positions(|each| each.is_finding && each.name == run_time_errors::NAME).collect();
        shades.push(Shade { findings, ..shade("has a run-time error", Ctl::State(!is_sound.clone())) });
    }
    let transitions = problem.model.names.transitions.indices().take(MOST_SHADES);
    if transitions.len() == problem.model.net.transition_count() {
        let each_can_fire =
            Ctl::And(transitions.map(|each| can_reach(Condition::fireable([each]))).collect());
        let findings = asking(outcomes, &[QueryKind::Live, QueryKind::QuasiLive]);
        shades.push(Shade { findings, ..shade("can still fire every transition", each_can_fire) });
    }
    shades
}

/// What a reader can pick, each with its depth in the formula.
fn parts(query: &Query, verdict: &Verdict) -> Vec<(usize, Ctl)> {
    let mut parts = Vec::new();
    match (query, verdict) {
        (Query::Ltl(formula, _), _) => {
            for condition in formula.conditions().into_iter().unique() {
                add_subformulas(Ctl::State(condition.clone()), 0, &mut parts);
            }
        }
        (Query::Bound(sum), Verdict::Number(bound)) => {
            parts.extend(bound.parse().map(|bound| (0, Ctl::State(Condition::equals(sum.clone(), bound)))));
        }
        _ => as_ctl(query).into_iter().for_each(|formula| add_subformulas(formula, 0, &mut parts)),
    }
    parts
}

fn add_subformulas(formula: Ctl, depth: usize, parts: &mut Vec<(usize, Ctl)>) {
    if parts.len() == MOST_SHADES {
        return;
    }
    parts.push((depth, formula.clone()));
    let operands = match formula {
        Ctl::State(condition) if comparison(&condition).is_some() => Vec::new(),
        Ctl::State(Condition::Not(inner)) => vec![Ctl::State(*inner)],
        Ctl::State(Condition::And(operands)) => conjuncts(&operands).map(Ctl::State).collect(),
        Ctl::State(Condition::Or(operands)) => operands.into_iter().map(Ctl::State).collect(),
        Ctl::State(_) => Vec::new(),
        Ctl::Not(inner) | Ctl::Next(_, inner) | Ctl::Finally(_, inner) | Ctl::Globally(_, inner) => {
            vec![*inner]
        }
        Ctl::And(operands) | Ctl::Or(operands) => operands,
        Ctl::Until(_, before, goal) => vec![*before, *goal],
    };
    operands.into_iter().for_each(|operand| add_subformulas(operand, depth + 1, parts));
}
