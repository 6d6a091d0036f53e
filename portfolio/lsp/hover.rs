//! What is known about the node or the property under the cursor.

use gen_lsp_types::{Hover, Position, Range};
use petrace_formats::{Model, Node};
use petrace_model::{PlaceId, TokenGame, TransitionId};
use petrace_toolbox::linear::PlaceInvariant;

use super::check::Check;
use super::markup::Markup;
use super::project::{Project, View};
use super::wording::{assumptions, details, trace_lines};
use crate::Verdict;
use crate::explain::linear;
use crate::health::{LIVE, QUASI_LIVE};
use crate::narrator::words::{Words, counted};

/// Of a place's invariants, the shortest are shown.
const MOST_INVARIANTS_SHOWN: usize = 5;
const MOST_TERMS_SHOWN: usize = 20;

pub(super) fn at(view: View, position: Position, is_markdown: bool) -> Option<Hover> {
    let mut markup = Markup::new(is_markdown);
    let mentions = view.mentions_at(position);
    mentions.iter().for_each(|mention| node(view.project, mention.node, &mut markup));
    let range = match mentions.first() {
        Some(mention) => view.document.range(&mention.span),
        None => property(view, position, &mut markup)?,
    };
    Some(Hover { contents: markup.finish().into(), range: Some(range) })
}

fn property(view: View, position: Position, markup: &mut Markup) -> Option<Range> {
    let (number, _, range) =
        view.properties().find(|(.., range)| (range.start..=range.end).contains(&position))?;
    let outcome = view.project.current_check()?.of_property(number)?;
    markup.heading(&format!("{} ({})", outcome.summary, outcome.logic));
    details(outcome).for_each(|sentence| markup.paragraph(&sentence));
    markup.list("Trace:", outcome.trace.iter().flat_map(trace_lines).map(|line| line.text));
    Some(range)
}

fn node(project: &Project, node: Node, markup: &mut Markup) {
    let model = &project.texts.revision.model;
    let label = model.label(node);
    let kind = if matches!(node, Node::Place(_)) { "place" } else { "transition" };
    let id = if label.shown() == label.id { String::new() } else { format!(" (id {})", label.id) };
    markup.heading(&format!("{kind} {}{id}", label.shown()));
    let Some(check) = project.current_check() else {
        return markup.paragraph("Not checked while there are errors.");
    };
    match node {
        Node::Place(each) => place(model, check, each, markup),
        Node::Transition(each) => markup.paragraph(transition(model, check, each)),
    }
    let about_it = check.findings().filter(|finding| finding.outcome.subjects.contains(&node));
    markup.list("Findings:", about_it.map(|finding| finding.outcome.summary.clone()));
    let shared = check.of_health(QUASI_LIVE).into_iter().flat_map(assumptions);
    shared.for_each(|sentence| markup.paragraph(&sentence));
}

fn place(model: &Model, check: &Check, place: PlaceId, markup: &mut Markup) {
    let holdings = model.net.holdings(&model.net.initial_marking());
    let initial: u128 =
        holdings.iter().filter(|each| each.place == place).map(|each| u128::from(each.tokens)).sum();
    let mut bounds = check.findings().flat_map(|finding| &finding.outcome.bounds);
    let bound = match bounds.find(|bound| bound.0 == place).map(|bound| &bound.1) {
        Some(Verdict::Unbounded) => "It is unbounded.".to_owned(),
        Some(Verdict::Number(most)) => format!("Its bound is {most}."),
        _ if check.pass.is_some() => "Its bound is being checked.".to_owned(),
        _ => "Its bound is unknown.".to_owned(),
    };
    markup.paragraph(&format!("It starts with {}. {bound}", counted(initial, "token")));

    let words = Words::new(model);
    let mut invariants: Vec<_> = check
        .invariants(&model.net)
        .iter()
        .filter(|each| each.weights.iter().any(|term| term.0 == place))
        .collect();
    invariants.sort_by_key(|invariant| invariant.weights.len());
    let equation = |PlaceInvariant { weights, total }: &PlaceInvariant| {
        let terms =
            weights.iter().take(MOST_TERMS_SHOWN).map(|&(place, weight)| (words.place(place), weight));
        let rest = if weights.len() > MOST_TERMS_SHOWN { " + …" } else { "" };
        format!("{}{rest} = {total}", linear(terms))
    };
    markup.list("Invariants:", invariants.into_iter().take(MOST_INVARIANTS_SHOWN).map(equation));
}

fn transition(model: &Model, check: &Check, transition: TransitionId) -> &'static str {
    let holds = |name| check.of_health(name).is_some_and(|outcome| outcome.verdict == Verdict::True);
    let quasi_live = check.of_health(QUASI_LIVE);
    if quasi_live.is_some_and(|outcome| outcome.subjects.contains(&Node::Transition(transition))) {
        "It can never fire."
    } else if holds(LIVE) {
        "It can fire, and always again."
    } else if model.net.is_enabled(&model.net.initial_marking(), transition) {
        "It can fire: it is enabled at the start."
    } else if holds(QUASI_LIVE) || quasi_live.is_some_and(|outcome| outcome.firable.contains(&transition)) {
        "It can fire."
    } else if check.pass.is_some() {
        "Whether it can fire is being checked."
    } else {
        "Whether it can fire is unknown."
    }
}
