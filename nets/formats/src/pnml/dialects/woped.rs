//! WoPeD. Its XOR operators are saved as plain transitions that share a name, and need nothing more.
//!
//! A subprocess is a `<net>` in a page that has the id of the transition which it refines. It repeats the places
//! around that transition under their own ids, so the refined net is the flattened one without that transition.

use std::collections::BTreeSet;

use petrace_model::{HashSet, PlaceId, TransitionId};

use super::Owner;
use crate::pnml::document::Document;
use crate::pnml::graph::Graph;
use crate::pnml::labels;
use crate::xml::{Element, Text};
use crate::{Node, Result, Spelling};

const CORNER_TO_CENTRE: f64 = 20.0;
const SIMULATION_IGNORED: &str = "simulation times and probabilities are ignored";

#[derive(Default)]
pub struct Subprocesses<'s> {
    /// Those that are being read, the innermost last.
    open: Vec<Subprocess<'s>>,
    read: Vec<Subprocess<'s>>,
}

struct Subprocess<'s> {
    transition: Text<'s>,
    /// The places with lower ids were declared outside it.
    first_place: PlaceId,
    border: BTreeSet<PlaceId>,
    has_transitions: bool,
}

pub fn annotations(document: &mut Document) -> Result<()> {
    document.graph.sheets.corner_to_centre = CORNER_TO_CENTRE;
    document.graph.sheets.has_variants = true;
    document.children_among_text(|Document { cursor, graph, .. }, annotation| {
        let mut is_other_than = |defaults: &[f64]| {
            cursor.text().map(|text| text.parse().is_ok_and(|value| !defaults.contains(&value)))
        };
        let clause = match annotation.name {
            "time" => is_other_than(&[0.0])?.then_some(SIMULATION_IGNORED),
            "probability" => is_other_than(&[0.0, 1.0])?.then_some(SIMULATION_IGNORED),
            "trigger" | "transitionResource" => {
                cursor.skip().map(|()| Some("triggers and resources are ignored"))?
            }
            _ => cursor.skip().map(|()| None)?,
        };
        clause.into_iter().for_each(|clause| graph.notes.assume(clause));
        Ok(())
    })
}

pub fn subprocess<'s>(document: &mut Document<'s>, net: Element<'s>, page: Element<'s>) -> Result<()> {
    let (first_place, transitions) = (document.graph.places.next_idx(), document.graph.transitions.len());
    let transition = page.required("id")?;
    let opened = Subprocess { transition, first_place, border: BTreeSet::new(), has_transitions: false };
    document.dialects.woped.open.push(opened);
    let outcome = document.page(net, Owner::Page);
    let has_transitions = document.graph.transitions.len() > transitions;
    let Subprocesses { open, read } = &mut document.dialects.woped;
    read.extend(open.pop().map(|subprocess| Subprocess { has_transitions, ..subprocess }));
    outcome
}

/// Consumes the current place if it is a subprocess's copy of one outside.
pub fn repeats_place(document: &mut Document, id: &Text) -> Result<bool> {
    let Some(subprocess) = document.dialects.woped.open.last_mut() else { return Ok(false) };
    let place = match document.graph.ids.get(&**id) {
        Some(&Node::Place(place)) if place < subprocess.first_place => place,
        _ => return Ok(false),
    };
    subprocess.border.insert(place);
    document.graph.node(id)?;
    let original = document.graph.places[place].plain.initial;
    document.children(|document, label| match label.name {
        "initialMarking" => match labels::count(&mut document.cursor, label)? {
            Some(count) if count != 0 && count != original => Err(label.error(
                format!("`{}` has other tokens here than outside the subprocess", &**id),
                "mark it outside the subprocess only",
            )),
            _ => Ok(()),
        },
        "name" => {
            let name = labels::text(&mut document.cursor, label)?;
            name.iter()
                .for_each(|name| document.graph.mention(Node::Place(place), name, Spelling::Name, false));
            Ok(())
        }
        _ => document.cursor.skip(),
    })?;
    Ok(true)
}

impl Subprocesses<'_> {
    pub fn refine(&self, graph: &mut Graph) {
        let mut refined = HashSet::default();
        graph.each_of(&self.read, |graph, subprocess| {
            let transition = subprocess.refined(graph)?;
            if subprocess.has_transitions {
                refined.insert(transition);
                subprocess.check_border(graph, transition)
            } else {
                graph.notes.assume("an empty subprocess is one step");
                Ok(())
            }
        });
        graph.remove_transitions(|id, _| refined.contains(&id));
    }
}

impl Subprocess<'_> {
    fn refined(&self, graph: &Graph) -> Result<TransitionId> {
        let id = &self.transition;
        match graph.ids.get(&**id) {
            Some(&Node::Transition(transition)) => Ok(transition),
            _ => Err(id.error(
                format!("this subprocess refines `{}`, which is not a transition", &**id),
                "give the page the id of the transition that it refines, or remove it",
            )),
        }
    }

    /// The arcs of the refined transition are dropped, so they must say no more than the border does.
    fn check_border(&self, graph: &Graph, transition: TransitionId) -> Result<()> {
        let arcs = &graph.transitions[transition].arcs;
        let are_plain = arcs.iter().all(|arc| arc.is_ordinary() && arc.weight.unwrap_or(1) == 1);
        if are_plain && self.border == arcs.iter().map(|arc| arc.place).collect() {
            return Ok(());
        }
        Err(self.transition.error(
            format!("the subprocess `{}` does not fit the arcs of its transition", &*self.transition),
            "it must repeat just the places around that transition, whose arcs must be ordinary and of weight 1",
        ))
    }
}
