//! Outcomes for the page.

use itertools::Itertools;
use petrace_formats::Node;
use petrace_model::{Condition, Query, Sum};
use serde_json::{Value, json};

use super::formulas::Writer;
use super::pictures::Pictures;
use super::runs;
use super::vocabulary::Vocabulary;
use crate::{Checked, Outcome};

const MOST_BOUNDS_LISTED: usize = 1000;
const MOST_SUBJECTS_SHOWN: usize = 400;

pub(super) fn worst_first(checked: &Checked) -> Vec<&Outcome> {
    checked.outcomes.iter().sorted_by_key(|outcome| outcome.severity).collect()
}

pub(super) fn finding(outcome: &Outcome, vocabulary: &mut Vocabulary, pictures: &mut Pictures) -> Value {
    let asked = outcome.query.as_ref().filter(|_| !outcome.is_finding);
    let mut subjects = outcome.subjects.clone();
    if subjects.is_empty() {
        subjects.extend(asked.into_iter().flat_map(nodes_named).unique());
    }
    subjects.truncate(MOST_SUBJECTS_SHOWN);
    let fired = outcome.witnesses.iter().take(1).flat_map(runs::transitions_backwards).map(Node::Transition);
    let picture = pictures.showing(subjects.iter().copied().interleave(fired.unique()).collect(), vocabulary);
    let runs = outcome.witnesses.iter().filter_map(|witness| runs::run(witness, vocabulary)).collect_vec();

    let subject = |node: &Node| match node {
        Node::Place(place) => ("place", place.index()),
        Node::Transition(transition) => ("transition", transition.index()),
    };
    let bounds = outcome.bounds.iter().take(MOST_BOUNDS_LISTED);
    let mut bounds = bounds
        .map(|(place, bound)| (vocabulary.words.place(*place).to_owned(), bound.to_string()))
        .collect_vec();
    if outcome.bounds.len() > bounds.len() {
        bounds.push((format!("and {} more places", outcome.bounds.len() - bounds.len()), String::new()));
    }
    json!({
        "name": outcome.name,
        "verdict": outcome.verdict.to_string(),
        "severity": outcome.severity.word(),
        "summary": outcome.summary,
        "formula": asked.and_then(|query| Writer(&vocabulary.words).query(query)),
        "explanation": outcome.explanation,
        "assumptions": outcome.assumptions,
        "reason": outcome.reason,
        "logic": outcome.logic,
        "engine": outcome.engine,
        "seconds": outcome.seconds,
        "bounds": bounds,
        "subjects": subjects.iter().map(subject).collect_vec(),
        "picture": picture,
        "runs": runs,
    })
}

/// The nodes that a formula speaks of.
fn nodes_named(query: &Query) -> Vec<Node> {
    let places = |sum: &Sum| {
        let (wholes, colours) = (sum.places.iter().map(|term| term.0), sum.colours.iter().map(|term| term.0));
        wholes.chain(colours).map(Node::Place).collect_vec()
    };
    let in_atom = |atom: &Condition| match atom {
        Condition::AtMost(sum, _) => places(sum),
        Condition::Fireable(transitions) => transitions.iter().copied().map(Node::Transition).collect(),
        _ => Vec::new(),
    };
    match query {
        Query::Bound(sum) => places(sum),
        _ => query.conditions().into_iter().flat_map(Condition::atoms).flat_map(in_atom).collect(),
    }
}
