//! Yasper's EPNML. Its subnets are plain pages, and its weights parallel arcs. An XOR transition takes from one of
//! its input places and puts into one of its output places, so it becomes a transition for each pair.

use itertools::Itertools;
use petrace_model::{ArcKind, HashSet, Label, PlaceId, TransitionId};

use super::Owner;
use crate::pnml::arcs::Arc;
use crate::pnml::document::Document;
use crate::pnml::graph::{Face, Graph, TransitionNode};
use crate::pnml::labels;
use crate::xml::{Cursor, Element};
use crate::{Cases, Result};

/// How many transitions one XOR may become.
const MOST_ALTERNATIVES: usize = 10_000;

#[derive(Default)]
pub struct Workflow {
    choices: HashSet<TransitionId>,
    emitors: HashSet<TransitionId>,
    collectors: HashSet<TransitionId>,
    case_places: Vec<PlaceId>,
}

pub fn node_type<'s>(document: &mut Document<'s>, label: Element<'s>, owner: Owner) -> Result<()> {
    let Some(word) = labels::text(&mut document.cursor, label)? else { return Ok(()) };
    match (owner, word.to_ascii_lowercase().as_str()) {
        (Owner::Place(_), "channel") | (Owner::Transition(_), "and") => Ok(()),
        (Owner::Transition(transition), "xor") => {
            document.dialects.yasper.get_or_insert_default().choices.insert(transition);
            Ok(())
        }
        (Owner::Place(_), "store") => Err(word.error(
            "this is a data store, which is not supported",
            "remove it with its arcs: it holds data, and no tokens",
        )),
        _ => Err(word.error(
            format!("nodes of type `{}` are not supported", &*word),
            "a place is a channel, and a transition is AND or XOR",
        )),
    }
}

pub fn annotations(document: &mut Document, owner: Owner) -> Result<()> {
    document.children_among_text(|Document { cursor, graph, dialects }, annotation| {
        let is_true = |cursor: &mut Cursor| {
            let has_text = cursor.find("text")?.is_some();
            Result::<_>::Ok(has_text && &*cursor.text()? == "true")
        };
        let mut content = cursor.clone();
        match (dialects.yasper.as_mut(), owner, annotation.name) {
            (Some(workflow), Owner::Transition(transition), "emitor") => {
                workflow.emitors.extend(is_true(&mut content)?.then_some(transition));
            }
            (Some(workflow), Owner::Transition(transition), "collector") => {
                workflow.collectors.extend(is_true(&mut content)?.then_some(transition));
            }
            (Some(workflow), Owner::Place(place), "tokenCaseSensitive") => {
                workflow.case_places.extend(is_true(&mut content)?.then_some(place));
            }
            (_, _, "processingTime" | "cost" | "connectionWeight") => {
                graph.notes.assume("simulation times, costs and chances are ignored");
            }
            (_, _, "roles" | "role") if content.child_among_text()?.is_some() => {
                graph.notes.assume("roles are ignored");
            }
            _ => {}
        }
        cursor.skip()
    })
}

impl Workflow {
    /// Replaces each XOR by its alternatives, and then says where cases come from.
    pub fn expand(&self, graph: &mut Graph) -> Option<Cases> {
        let mut cases = Cases { places: self.case_places.clone(), ..Cases::default() };
        for (id, node) in std::mem::take(&mut graph.transitions).into_iter_enumerated() {
            let outcome = self.choices.contains(&id).then(|| alternatives(graph, &node));
            let alternatives = outcome.and_then(|outcome| graph.notes.accept(outcome));
            for node in alternatives.filter(|several| several.len() > 1).unwrap_or_else(|| vec![node]) {
                let transition = graph.transitions.push(node);
                cases.emitors.extend(self.emitors.contains(&id).then_some(transition));
                cases.collectors.extend(self.collectors.contains(&id).then_some(transition));
            }
        }
        graph.sheets.has_variants = true;
        if !cases.emitors.is_empty() && !cases.places.is_empty() {
            graph.notes.assume("tokens of different cases are not told apart");
        }
        (!cases.emitors.is_empty()).then_some(cases)
    }
}

/// They share a name, which means any of them.
fn alternatives<'s>(graph: &Graph<'s>, choice: &TransitionNode<'s>) -> Result<Vec<TransitionNode<'s>>> {
    let Face { label, spot, .. } = &choice.face;
    let side = |kind| {
        let arcs = choice.arcs.iter().filter(|arc| arc.kind == kind).map(Some).collect_vec();
        if arcs.is_empty() { vec![None] } else { arcs }
    };
    let (inputs, outputs) = (side(ArcKind::Input), side(ArcKind::Output));
    let refuse = |fault| {
        let help = "draw a transition for each of its alternatives";
        Err(graph.error_at(label, format!("the XOR `{}` {fault}", label.shown()), help))
    };
    if choice.arcs.iter().any(|arc| !arc.is_ordinary()) {
        return refuse("has an arc that is not an ordinary one");
    }
    if !inputs
        .iter()
        .chain(&outputs)
        .flatten()
        .map(|arc| (arc.place, arc.kind == ArcKind::Input))
        .all_unique()
    {
        return refuse("has parallel arcs, which may be a weight or a choice");
    }
    if inputs.len().saturating_mul(outputs.len()) > MOST_ALTERNATIVES {
        return refuse("has too many alternatives");
    }
    let place = |arc: Option<&Arc>| arc.map_or("", |arc| &graph.places[arc.place].face.label.id);
    let alternative = |(input, output)| {
        let id = format!("{}_{}_{}", label.id, place(input), place(output));
        let label = Label { id, name: Some(label.shown().to_owned()), position: label.position };
        TransitionNode {
            face: Face { label, spot: *spot, mentions: Vec::new() },
            guard: choice.guard.clone(),
            arcs: [input, output].into_iter().flatten().cloned().collect(),
        }
    };
    Ok(inputs.into_iter().cartesian_product(outputs).map(alternative).collect())
}
