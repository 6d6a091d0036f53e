//! Graphviz's DOT. `neato -n` draws the nodes where the user put them, and `dot` lays them out afresh.

use petrace_model::{ArcKind, Net, PlaceId};

use crate::draw::{Inscriptions, arcs};
use crate::printable::printable;
use crate::{Model, Node, Point};

pub fn write(model: &Model) -> String {
    let title = quoted(model.title.as_deref().unwrap_or("net"));
    let mut lines = vec![format!("digraph {title} {{"), "  rankdir=LR;".to_owned()];
    for node in model.nodes() {
        let name = model.label(node).shown();
        let looks = match node {
            Node::Place(place) => {
                format!(
                    "shape=circle, xlabel={}, label={}",
                    quoted(name),
                    quoted(&contents(&model.net, place))
                )
            }
            Node::Transition(transition) => {
                let links =
                    model.net.as_reference().map(|net| net.transition_inscriptions(transition).join("; "));
                let guard = Inscriptions::guard_of(model, transition).or(links);
                let guard = guard.map(|guard| format!(", xlabel={}", quoted(&guard))).unwrap_or_default();
                format!("shape=box, label={}{guard}", quoted(name))
            }
        };
        let position =
            model.drawing.centres.get(&node).map(|Point { x, y }| format!(", pos=\"{x},{}!\"", 0.0 - y));
        lines.push(format!("  {} [{looks}{}];", id(node), position.unwrap_or_default()));
    }
    for arc in arcs(model) {
        let (source, target) = arc.ends();
        let looks = match arc.kind {
            ArcKind::Input | ArcKind::Output => "",
            ArcKind::Read => ", arrowhead=none",
            ArcKind::Inhibitor => ", arrowhead=odot",
            ArcKind::Reset => ", arrowhead=normalnormal, style=dashed",
        };
        lines.push(format!(
            "  {} -> {} [label={}{looks}];",
            id(source),
            id(target),
            quoted(&arc.inscription)
        ));
    }
    lines.join("\n") + "\n}\n"
}

/// The place's tokens, and its capacity or its sort.
fn contents(net: &Net, place: PlaceId) -> String {
    match net {
        Net::Pt(net) => match (net.places[place].initial, net.places[place].capacity) {
            (tokens, Some(capacity)) => format!("{tokens} of {capacity}"),
            (0, None) => String::new(),
            (tokens, None) => tokens.to_string(),
        },
        Net::Reference(net) => match (net.place_inscription(place), net.initial_count(place)) {
            (tokens, count) if tokens.is_empty() && count > 0 => count.to_string(),
            (tokens, _) => tokens,
        },
        Net::Coloured(net) => {
            let (words, place) = (Inscriptions::closed(net), &net.places[place]);
            if place.initial.summands().is_empty() {
                return words.sort(&place.sort);
            }
            format!("{}: {}", words.sort(&place.sort), words.multiset(&place.initial, Some(&place.sort)))
        }
    }
}

fn id(node: Node) -> String {
    match node {
        Node::Place(place) => format!("p{}", place.index()),
        Node::Transition(transition) => format!("t{}", transition.index()),
    }
}

/// Graphviz expands both backslash escapes and HTML entities in a label.
fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
