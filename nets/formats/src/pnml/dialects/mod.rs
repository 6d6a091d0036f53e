//! What editors add to PNML, or save instead of it. Each has a file here, and this one says which gets what.
//!
//! Most are told by their own labels and not by the document as a whole, since a net that has passed through
//! several tools has labels from each.

mod greatspn;
mod pipe;
mod prom;
mod stochastic;
mod tapaal;
mod tina;
mod woped;
mod yasper;

use petrace_model::{ColouredNet, PlaceId, Tokens, TransitionId};

pub use self::prom::data_guard;
pub use self::tina::is_timing_arc;
pub use self::woped::repeats_place;
use super::document::Document;
use super::graph::Graph;
use super::labels;
use crate::xml::{Element, Text};
use crate::{Model, Property, Result, Source, foreign};

/// What each dialect has gathered, for when the whole document is known.
#[derive(Default)]
pub struct Dialects<'s> {
    pipe: pipe::Colours,
    prom: prom::FinalMarkings<'s>,
    stochastic: stochastic::Timings<'s>,
    tapaal: Vec<tapaal::Query<'s>>,
    woped: woped::Subprocesses<'s>,
    /// Only in a net of Yasper's type.
    yasper: Option<yasper::Workflow>,
}

/// What a label belongs to.
#[derive(Clone, Copy)]
pub enum Owner {
    Net,
    Page,
    Place(PlaceId),
    Transition(TransitionId),
    Arc,
}

pub fn read(document: &mut Document) -> Result<()> {
    let root = document.cursor.root()?;
    match root.name {
        "pnml" if tapaal::recognise(document.cursor.clone()) => tapaal::read(document, root)?,
        "pnml" => document.pnml(root)?,
        "project" if greatspn::recognise(document.cursor.clone()) => greatspn::read(document, root)?,
        _ => return Err(foreign::in_xml(root)),
    }
    document.cursor.finish()
}

/// Only the last segment of a type's URI is looked at. The labels then decide what the net is.
pub fn net_type(document: &mut Document, uri: &Text) -> Result<()> {
    match uri.rsplit('/').next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "ptnet" | "ptnetb" | "pnmlcoremodel" | "basicpnml.rng" | "empty" | "tpn" => {}
        "symmetricnet" | "pt-hlpng" | "highlevelnet" => {}
        // From "P/T net".
        "t net" => document.graph.sheets.corner_to_centre = pipe::CORNER_TO_CENTRE,
        "epnml-1.1" | "epnml11" => document.dialects.yasper = Some(yasper::Workflow::default()),
        _ => {
            let help = "export the net as a P/T net or a symmetric net";
            return Err(uri.error(format!("nets of type `{}` are not supported", &**uri), help));
        }
    }
    Ok(())
}

/// Consumes a child of `parent` that standard PNML has no use for.
pub fn label<'s>(
    document: &mut Document<'s>,
    label: Element<'s>,
    parent: Element<'s>,
    owner: Owner,
) -> Result<()> {
    use Owner::{Arc, Net, Page, Place, Transition};
    let is_yasper = document.dialects.yasper.is_some();
    match (owner, label.name) {
        (_, "toolspecific") => tool_specific(document, label, owner),
        (Page, "net") if !is_yasper => woped::subprocess(document, label, parent),
        (Net, "token" | "tokenclass") => pipe::colour(document, label),
        (Net, "labels" | "definition" | "stategroup") => document.cursor.skip(),
        (Place(_) | Arc, "tagged") => document.cursor.skip(),
        (Transition(transition), "timed" | "rate" | "infiniteServer" | "priority") => {
            pipe::timing(document, label, transition)
        }
        (Net | Page, "finalmarkings") => prom::final_markings(document, label),
        (Place(place), "finalMarking") => prom::final_tokens(document, label, place),
        (Net | Page, "variables") | (Transition(_), "readVariable" | "writeVariable") => {
            prom::variables(document)
        }
        (Transition(_), "delay") => tina::delay(document, label),
        (Place(_) | Transition(_), "type") if is_yasper => yasper::node_type(document, label, owner),
        _ if labels::leave_out(&mut document.graph.notes, label) => document.cursor.skip(),
        _ => labels::pass_over(&mut document.cursor, label, parent),
    }
}

fn tool_specific<'s>(document: &mut Document<'s>, section: Element<'s>, owner: Owner) -> Result<()> {
    match (section.optional("tool")?.as_deref(), owner) {
        (Some("WoPeD"), _) => woped::annotations(document),
        (Some("StochasticPetriNet"), Owner::Transition(transition)) => prom::timing(document, transition),
        (Some("Yasper"), _) => yasper::annotations(document, owner),
        _ => {
            let Document { cursor, graph, .. } = document;
            cursor.skim(|inner| {
                let is_left_out = labels::leave_out(&mut graph.notes, inner);
                if is_left_out { Ok(()) } else { labels::check_inert(inner, section) }
            })
        }
    }
}

impl<'s> Dialects<'s> {
    /// Whether a node's `<type>` is its kind, and not the sort of its tokens.
    pub fn has_node_types(&self) -> bool {
        self.yasper.is_some()
    }

    /// A marking or a weight that is not a plain number.
    pub fn count(&mut self, text: &Text, owner: usize) -> Result<Tokens> {
        self.pipe.count(text, owner)
    }

    /// Turns what was gathered into plain nodes and arcs, and into the model's remarks on them. The ids in
    /// scope are of no use for transitions afterwards.
    pub fn rewrite(&mut self, graph: &mut Graph<'s>, model: &mut Model) {
        self.stochastic.leave_out(graph);
        model.final_markings = self.prom.resolve(graph);
        match &self.yasper {
            Some(workflow) => model.cases = workflow.expand(graph),
            None => self.woped.refine(graph),
        }
    }

    /// The net, if it has colours of an editor's own.
    pub fn coloured(&self, graph: &Graph) -> Option<Result<ColouredNet>> {
        self.pipe.are_several(graph).then(|| self.pipe.build(graph))
    }

    pub fn embedded(self, source: &Source, model: &Model) -> Vec<Result<Property>> {
        self.tapaal.into_iter().map(|query| query.read(source, model)).collect()
    }
}
