//! GreatSPN's projects, `.PNPRO`, as far as they are P/T nets. Markings and weights are expressions over constants
//! and templates; a template is a parameter that is set anew for each analysis.

use petrace_model::ArcKind;

use super::prom::data_guard;
use super::stochastic::Timing;
use crate::pnml::arcs::DrawnArc;
use crate::pnml::choice::{self, Choice};
use crate::pnml::document::Document;
use crate::pnml::drawing;
use crate::pnml::parameters::{Definition, Parameters};
use crate::xml::{Cursor, Element, Text};
use crate::{Diagnostic, Node, Point, Result};

/// A place is two of the editor's units wide.
const PIXELS_IN_A_UNIT: f64 = 18.0;

/// `<project>` is the root of many kinds of file.
pub fn recognise(mut cursor: Cursor) -> bool {
    matches!(cursor.find("gspn"), Ok(Some(_)))
}

pub fn read<'s>(document: &mut Document<'s>, project: Element<'s>) -> Result<()> {
    let mut choice = Choice::default();
    let is_chosen = document.graph.notes.reader.parameter(choice::PARAMETER).is_some();
    document.children(|document, page| match page.name {
        "gspn" => {
            let name = page.required("name")?;
            if !choice.offer(page, &name, &document.graph.notes) {
                return document.cursor.skip();
            }
            document.graph.title = Some(name.normalised());
            net(document, page)
        }
        "measures" | "resource-list" | "dta" => document.cursor.skip(),
        _ if is_chosen => document.cursor.skip(),
        other => Err(page.error(
            format!("<{other}> is a page that is not read, and may be the net that you mean"),
            "export that net as PNML, or choose a plain one with `-D net=...`",
        )),
    })?;
    choice.finish(project, &mut document.graph.notes);
    Ok(())
}

fn net<'s>(document: &mut Document<'s>, net: Element<'s>) -> Result<()> {
    let mut parameters = Parameters::default();
    document.children(|document, list| {
        if list.name == "nodes" {
            document.preview(|document, node| define(document, node, &mut parameters));
        }
        document.children(|document, item| match (list.name, item.name) {
            ("nodes", "place") => place(document, item, &mut parameters),
            ("nodes", "transition") => transition(document, item),
            ("nodes", "constant" | "template" | "text-box" | "color-class" | "color-var") => {
                document.cursor.skip()
            }
            ("edges", "arc") => arc(document, item, &mut parameters),
            ("nodes" | "edges", _) => Err(item.unexpected_in(list)),
            _ => Err(list.unexpected_in(net)),
        })
    })
}

fn define<'s>(document: &mut Document<'s>, node: Element<'s>, parameters: &mut Parameters<'s>) -> Result<()> {
    let definition = match node.name {
        "constant" => Definition::Constant(node.required("value")?),
        "template" => Definition::Open(node.optional("last-binding")?.filter(|value| !value.is_empty())),
        "color-class" => return Err(coloured(&node.required("name")?)),
        _ => return Ok(()),
    };
    parameters.define(&node.required("name")?, definition, &mut document.graph.notes)
}

fn place<'s>(
    document: &mut Document<'s>,
    element: Element<'s>,
    parameters: &mut Parameters<'s>,
) -> Result<()> {
    let keys = ["name", "marking", "domain", "type", "x", "y"];
    let [name, marking, domain, kind, x, y] = document.attributes(element, keys, is_presentation)?;
    let name = name.ok_or_else(|| element.lacks("name"))?;
    let graph = &mut document.graph;
    let place = graph.add_place(&name);
    graph.declare(&name, Node::Place(place), true);
    if let Some(corner) = drawing::coordinates(x, y) {
        graph.draw(Node::Place(place), in_pixels(corner, 1.0, 1.0));
    }
    if let Some(domain) = domain.filter(|domain| !domain.is_empty()) {
        return Err(coloured(&domain));
    }
    if let Some(kind) = kind.filter(|kind| &**kind != "DISCRETE") {
        return Err(unknown_type(element, &kind));
    }
    if let Some(marking) = marking.filter(|marking| !marking.is_empty()) {
        graph.places[place].plain.initial = parameters.count(&marking, &mut graph.notes)?;
    }
    document.cursor.end(element)
}

fn transition<'s>(document: &mut Document<'s>, element: Element<'s>) -> Result<()> {
    let keys = ["name", "type", "guard", "priority", "weight", "x", "y"];
    let is_harmless = |key: &str| matches!(key, "delay" | "nservers") || is_presentation(key);
    let [name, kind, guard, priority, rate, x, y] = document.attributes(element, keys, is_harmless)?;
    let name = name.ok_or_else(|| element.lacks("name"))?;
    let graph = &mut document.graph;
    let transition = graph.add_transition(&name);
    graph.declare(&name, Node::Transition(transition), true);
    let kind = kind.ok_or_else(|| element.lacks("type"))?;
    let (is_timed, half_width) = match &*kind {
        "EXP" | "GEN" => (true, 0.45),
        "IMM" => (false, 0.15),
        _ => return Err(unknown_type(element, &kind)),
    };
    if let Some(corner) = drawing::coordinates(x, y) {
        graph.draw(Node::Transition(transition), in_pixels(corner, half_width, 1.0));
    }
    data_guard(&mut graph.notes, guard);
    *document.dialects.stochastic.of(transition) = Timing { is_timed: Some(is_timed), priority, rate };
    document.cursor.end(element)
}

fn arc<'s>(document: &mut Document<'s>, element: Element<'s>, parameters: &mut Parameters<'s>) -> Result<()> {
    let [tail, head, kind, weight] =
        document.attributes(element, ["tail", "head", "kind", "mult"], is_presentation)?;
    let (tail, head) =
        (tail.ok_or_else(|| element.lacks("tail"))?, head.ok_or_else(|| element.lacks("head"))?);
    let mut arc = DrawnArc::new(element, Some(tail), Some(head))?;
    let kind = kind.ok_or_else(|| element.lacks("kind"))?;
    arc.kind = match &*kind {
        "INPUT" | "OUTPUT" => None,
        "INHIBITOR" => Some(ArcKind::Inhibitor),
        _ => return Err(unknown_type(element, &kind)),
    };
    let weight = weight.filter(|weight| !weight.is_empty());
    arc.weight = weight.map(|weight| parameters.count(&weight, &mut document.graph.notes)).transpose()?;
    document.children(|document, point| {
        if point.name != "point" {
            return Err(point.unexpected_in(element));
        }
        let bend = drawing::point(&mut document.cursor, point, ["x", "y"])?;
        arc.bends.extend(bend.map(|bend| in_pixels(bend, 0.0, 0.0)));
        Ok(())
    })?;
    document.graph.add_arc(arc)
}

fn in_pixels(Point { x, y }: Point, right: f64, down: f64) -> Point {
    Point { x: (x + right) * PIXELS_IN_A_UNIT, y: (y + down) * PIXELS_IN_A_UNIT }
}

/// Whether an attribute only says where or how something is drawn. Tags matter only to a page that composes nets.
fn is_presentation(key: &str) -> bool {
    matches!(key, "magnets" | "rotation" | "broken" | "alt-name-fn" | "superposition-tags")
        || ["-x", "-y", "-k", "-magnet"].iter().any(|suffix| key.ends_with(suffix))
}

fn coloured(text: &Text) -> Diagnostic {
    text.error("a GreatSPN project with colours is not read", "export the net from GreatSPN as PNML")
}

fn unknown_type(element: Element, kind: &Text) -> Diagnostic {
    let message = format!("a GreatSPN {} of type `{}` is not supported", element.name, &**kind);
    kind.error(message, "use discrete places, timed or immediate transitions, and ordinary or inhibitor arcs")
}
