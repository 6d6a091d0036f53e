//! TAPAAL's places and transitions.

use petrace_model::PlaceId;

use super::{Network, compact};
use crate::pnml::document::Document;
use crate::pnml::graph::repeated;
use crate::pnml::{drawing, labels};
use crate::xml::{Element, Text};
use crate::{Extension, Node, Result, Spelling};

/// What a node's drawing takes, and what TAPAAL still saves but has never used.
const INERT: [&str; 13] = [
    "id",
    "name",
    "displayName",
    "positionX",
    "positionY",
    "nameOffsetX",
    "nameOffsetY",
    "markingOffsetX",
    "markingOffsetY",
    "angle",
    "infiniteServer",
    "priority",
    "timed",
];
/// How a stochastic transition chooses when to fire. Every transition has some of these, used or not.
const STOCHASTIC: [&str; 15] = [
    "weight",
    "firingMode",
    "value",
    "a",
    "b",
    "c",
    "rate",
    "mean",
    "stddev",
    "shape",
    "scale",
    "p",
    "logMean",
    "logStddev",
    "distribution",
];

impl<'s> Network<'s> {
    pub(super) fn shared_node(&mut self, document: &mut Document<'s>, element: Element<'s>) -> Result<()> {
        let (name, is_place) = (element.required("name")?, element.name == "shared-place");
        let node = self.add(document, &name, is_place)?;
        self.shared.insert((is_place, name.to_string()), node);
        self.describe(document, element, node)
    }

    /// A node of a component, or a shared node's appearance there.
    pub(super) fn node(&mut self, document: &mut Document<'s>, element: Element<'s>) -> Result<()> {
        let [id, name, x, y] =
            element.attributes_among(["id", "name", "positionX", "positionY"], |_| true)?;
        let name = name.or_else(|| id.clone()).ok_or_else(|| element.lacks("name"))?;
        let is_place = element.name == "place";
        let shared = self.shared.get(&(is_place, name.to_string())).copied();
        let node = shared.map_or_else(|| self.add(document, &name, is_place), Ok)?;
        let graph = &mut document.graph;
        graph.mention(node, &name, Spelling::Name, false);
        graph.declare(id.as_ref().unwrap_or(&name), node, false);
        drawing::coordinates(x, y).into_iter().for_each(|corner| graph.draw(node, corner));
        match node {
            // Its tokens are those of its declaration. A transition's guard is saved only where it appears.
            Node::Place(_) if shared.is_some() => document.cursor.skip(),
            _ => self.describe(document, element, node),
        }
    }

    fn add(&mut self, document: &mut Document<'s>, name: &Text<'s>, is_place: bool) -> Result<Node> {
        let id = format!("{}{}", self.prefix, &**name);
        if !self.ids.insert((is_place, id.clone())) {
            return Err(repeated(name));
        }
        let graph = &mut document.graph;
        let node = match is_place {
            true => Node::Place(graph.add_place(name)),
            false => Node::Transition(graph.add_transition(name)),
        };
        graph.face_mut(node).label.id = id;
        graph.name(node, name);
        Ok(node)
    }

    fn describe(&mut self, document: &mut Document<'s>, element: Element<'s>, node: Node) -> Result<()> {
        let transition = match node {
            Node::Place(place) => return self.place(document, element, place),
            Node::Transition(transition) => transition,
        };
        let is_harmless = |key: &str| INERT.contains(&key) || STOCHASTIC.contains(&key);
        let [urgent, player] = document.attributes(element, ["urgent", "player"], is_harmless)?;
        if let Some(urgent) = urgent.filter(|urgent| &**urgent == "true") {
            document.graph.notes.leave_out(Extension::Time, "an urgent transition", urgent.span);
        }
        self.is_game |= player.is_some_and(|player| &*player != "0");
        document.children_among_text(|document, label| match label.name {
            "condition" => {
                let Some(guard) = self.structure(document, label)? else { return Ok(()) };
                label.once(&mut document.graph.transitions[transition].guard, guard)
            }
            _ => labels::pass_over(&mut document.cursor, label, element),
        })
    }

    fn place(&mut self, document: &mut Document<'s>, element: Element<'s>, place: PlaceId) -> Result<()> {
        let [tokens, invariant] =
            document.attributes(element, ["initialMarking", "invariant"], |key| INERT.contains(&key))?;
        if let Some(invariant) = invariant.filter(|invariant| compact(invariant) != "<inf") {
            document.graph.notes.leave_out(Extension::Time, "an age invariant", invariant.span);
        }
        let (mut sort, mut marking) = (None, None);
        document.children_among_text(|document, label| match label.name {
            "type" => label.once(&mut sort, self.structure(document, label)?),
            "hlinitialMarking" => label.once(&mut marking, self.structure(document, label)?),
            "colorinvariant" => {
                document.graph.notes.leave_out(Extension::Time, "an age invariant", label.span());
                document.cursor.skip()
            }
            // Ages matter only to intervals and invariants.
            "initialMarkingAge" => document.cursor.skip(),
            _ => labels::pass_over(&mut document.cursor, label, element),
        })?;
        let graph = &mut document.graph;
        let place = &mut graph.places[place];
        (place.sort, place.marking) = (sort.flatten(), marking.flatten());
        // Beside colours, the attribute is only their total.
        if let Some(tokens) = tokens.filter(|_| place.marking.is_none()) {
            place.plain.initial = self.constants.count(&tokens, &mut graph.notes)?;
        }
        Ok(())
    }
}
