//! TAPAAL, whose files have a `<pnml>` root and their data in attributes. Each `<net>` is a component of one
//! model. Nodes whose names are declared as shared are the same in every component; any other gets the id
//! `Component.name`, as in TAPAAL's queries.

mod arcs;
mod nodes;
mod queries;

use itertools::Itertools;
use petrace_model::{HashMap, HashSet};

pub use self::queries::Query;
use super::stochastic::RATES_IGNORED;
use crate::pnml::document::Document;
use crate::pnml::graph::{Face, Graph, Structure};
use crate::pnml::labels;
use crate::pnml::parameters::{Definition, Parameters};
use crate::xml::{Cursor, Element};
use crate::{Node, Result, Spelling};

const CORNER_TO_CENTRE: f64 = 15.0;

#[derive(Default)]
struct Network<'s> {
    constants: Parameters<'s>,
    /// The file says so, though it may still spell out its dots as colours.
    has_no_colours: bool,
    is_game: bool,
    /// As opposed to the single flat net that the editor hands to its engines.
    has_components: bool,
    /// What goes before the names in the current component.
    prefix: String,
    /// By whether it is a place, and its name.
    shared: HashMap<(bool, String), Node>,
    ids: HashSet<(bool, String)>,
}

/// Looks ahead from the root, no further than the first node or page.
pub fn recognise(mut cursor: Cursor) -> bool {
    let has = |element: Element, key| matches!(element.optional(key), Ok(Some(_)));
    while let Ok(Some(element)) = cursor.child_among_text() {
        match element.name {
            "shared-place" | "shared-transition" | "constant" => return true,
            "net" if has(element, "active") => return true,
            "net" => {}
            "place" | "transition" => return has(element, "name"),
            "page" => return false,
            _ if cursor.skip().is_err() => return false,
            _ => {}
        }
    }
    false
}

pub fn read<'s>(document: &mut Document<'s>, root: Element<'s>) -> Result<()> {
    document.graph.spelling = Spelling::Name;
    document.graph.sheets.corner_to_centre = CORNER_TO_CENTRE;
    let mut network = Network::survey(document);
    document.preview(|document, child| match child.name {
        "shared-place" | "shared-transition" => network.shared_node(document, child),
        _ => Ok(()),
    });
    let mut titles = Vec::new();
    let outcome = document.children_among_text(|document, child| match child.name {
        "net" | "query" if child.optional("active")?.as_deref() == Some("false") => document.cursor.skip(),
        "net" => network.component(document, child).map(|title| titles.push(title)),
        "query" => {
            let query = Query::set_aside(&mut document.cursor, child, network.is_game)?;
            document.dialects.tapaal.push(query);
            Ok(())
        }
        "declaration" if !network.has_no_colours => document.declaration(child),
        "declaration" | "constant" | "feature" | "k-bound" | "shared-place" | "shared-transition" => {
            document.cursor.skip()
        }
        _ => labels::pass_over(&mut document.cursor, child, root),
    });
    let graph = &mut document.graph;
    if network.is_game {
        graph.notes.assume("the transitions of both players may fire");
    }
    let is_complete = outcome.is_ok() && graph.notes.errors.is_empty();
    if is_complete
        && network.has_components
        && graph.remove_transitions(|_, transition| transition.arcs.is_empty())
    {
        graph.notes.assume("transitions without arcs are left out, as TAPAAL does");
    }
    drop_ambiguous_names(graph);
    outcome?;
    if is_complete && titles.is_empty() {
        return Err(root.error("no component of this net is active", "switch one on in TAPAAL"));
    }
    graph.title = titles.into_iter().exactly_one().ok();
    Ok(())
}

impl<'s> Network<'s> {
    /// Gathers what must be known before any node, and is often saved after them.
    fn survey(document: &mut Document<'s>) -> Self {
        let mut network = Self::default();
        let mut nets = 0;
        document.preview(|document, child| {
            let flag = |key| child.optional(key).map(|value| value.map(|value| &*value == "true"));
            match child.name {
                "constant" => {
                    let definition = Definition::Constant(child.required("value")?);
                    network.constants.define(
                        &child.required("name")?,
                        definition,
                        &mut document.graph.notes,
                    )?;
                }
                "feature" => {
                    network.has_no_colours = flag("isColored")? == Some(false);
                    network.is_game = flag("isGame")? == Some(true);
                    if flag("isStochastic")? == Some(true) {
                        document.graph.notes.assume(RATES_IGNORED);
                    }
                }
                "net" => {
                    nets += 1;
                    network.has_components |= nets > 1 || flag("active")?.is_some();
                }
                _ => {}
            }
            Ok(())
        });
        network
    }

    /// Gives its name.
    fn component(&mut self, document: &mut Document<'s>, net: Element<'s>) -> Result<String> {
        let [name, _, _] = document.attributes(net, ["id", "type", "active"], |_| false)?;
        let name = name.ok_or_else(|| net.lacks("id"))?.normalised();
        self.prefix = if self.has_components { format!("{name}.") } else { String::new() };
        document.graph.ids.clear();
        document.graph.sheets.open();
        document.children_among_text(|document, child| match child.name {
            "place" | "transition" => self.node(document, child),
            "arc" | "inputArc" | "outputArc" | "inhibitorArc" | "transportArc" => self.arc(document, child),
            "labels" => document.cursor.skip(),
            _ => labels::pass_over(&mut document.cursor, child, net),
        })?;
        document.graph.connect();
        Ok(name)
    }

    /// Consumes a high-level label, which counts only in a coloured net.
    fn structure(&self, document: &mut Document<'s>, label: Element<'s>) -> Result<Structure<'s>> {
        if !self.has_no_colours {
            return labels::structure(&mut document.cursor, label);
        }
        document.cursor.skip().map(|()| None)
    }
}

/// A name that several components use would not tell the user which node is meant. Its id does.
fn drop_ambiguous_names(graph: &mut Graph) {
    fn among<'a>(faces: impl Iterator<Item = &'a mut Face>) {
        let faces = faces.collect_vec();
        let uses = faces.iter().filter_map(|face| face.label.name.clone()).counts();
        for Face { label, mentions, .. } in faces {
            if label.name.as_ref().is_some_and(|name| uses[name] > 1 && *name != label.id) {
                label.name = None;
                mentions.clear();
            }
        }
    }
    among(graph.places.iter_mut().map(|place| &mut place.face));
    among(graph.transitions.iter_mut().map(|transition| &mut transition.face));
}

/// Without its white space.
fn compact(text: &str) -> String {
    text.split_whitespace().collect()
}
