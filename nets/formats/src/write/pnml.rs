//! ISO PNML. The standard has no words for capacities, special arcs or final markings, so they are written as
//! PIPE and ProM write them, and only if the net has any.

use itertools::Itertools;
use petrace_model::{ArcKind, Net, PlaceId, PtNet, Tokens, TransitionId, Units};

use super::encoding::capacities_as_inhibitors;
use super::identifiers::{Identifiers, ids, note_altered};
use super::losses::Losses;
use super::symmetric::Symmetric;
use crate::printable::printable;
use crate::{Model, Node, Point};

const GRAMMAR: &str = "http://www.pnml.org/version-2009/grammar";

/// `None` for a reference net.
pub fn write(model: &Model, losses: &mut Losses) -> Option<String> {
    let mut identifiers = Identifiers::new(legal_id);
    let wanted = [ids(&model.names.places), ids(&model.names.transitions)].concat();
    let node_ids = identifiers.assign(&wanted, losses);
    let names = model.nodes().filter_map(|node| model.label(node).name.as_deref());
    note_altered(names.chain(model.title.as_deref()), legal_name, losses);
    let (net_id, page_id) = (identifiers.fresh("net"), identifiers.fresh("page"));

    let mut page = Page { model, identifiers, node_ids, lines: Vec::new() };
    let (kind, declarations) = match &*model.net {
        Net::Pt(net) => {
            page.plain_net(net, losses);
            ("ptnet", None)
        }
        Net::Coloured(net) => ("symmetricnet", Some(Symmetric::write(net, &mut page))),
        Net::Reference(_) => return None,
    };
    let head = [
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>".to_owned(),
        format!("<pnml xmlns=\"{GRAMMAR}/pnml\">"),
        format!("  <net id=\"{net_id}\" type=\"{GRAMMAR}/{kind}\">"),
    ];
    let mut content = Vec::from_iter(model.title.as_deref().map(name));
    content.push(block("page", &format!(" id=\"{page_id}\""), &page.lines, 2));
    content.extend(declarations.into_iter().chain(page.final_markings()));
    Some(format!("{}\n    {}\n  </net>\n</pnml>\n", head.join("\n"), content.join("\n    ")))
}

/// The nodes and arcs, as they are written.
pub struct Page<'m> {
    model: &'m Model,
    pub identifiers: Identifiers,
    /// Of the places, then of the transitions.
    node_ids: Vec<String>,
    lines: Vec<String>,
}

impl Page<'_> {
    fn id(&self, node: Node) -> &str {
        match node {
            Node::Place(place) => &self.node_ids[place.index()],
            Node::Transition(transition) => {
                &self.node_ids[self.model.names.places.len() + transition.index()]
            }
        }
    }

    pub fn node(&mut self, node: Node, labels: impl IntoIterator<Item = String>) {
        let (id, label) = (self.id(node), self.model.label(node));
        let shown = (label.name.is_some() || label.id != id).then(|| name(label.shown()));
        let centre = self.model.drawing.centres.get(&node).map(|centre| graphics(&[*centre]));
        let tag = if matches!(node, Node::Place(_)) { "place" } else { "transition" };
        let children = shown.into_iter().chain(centre).chain(labels).collect_vec();
        self.lines.push(block(tag, &format!(" id=\"{id}\""), &children, 3));
    }

    pub fn arc(
        &mut self,
        kind: ArcKind,
        place: PlaceId,
        transition: TransitionId,
        inscription: Option<String>,
    ) {
        let (place, transition) = (Node::Place(place), Node::Transition(transition));
        let (source, target) =
            if kind == ArcKind::Output { (transition, place) } else { (place, transition) };
        let special = match kind {
            ArcKind::Input | ArcKind::Output => None,
            ArcKind::Read => Some("read"),
            ArcKind::Inhibitor => Some("inhibitor"),
            ArcKind::Reset => Some("reset"),
        };
        let bends = self.model.drawing.bends.get(&(source, target)).map(|bends| graphics(bends));
        let special = special.map(|word| format!("<type value=\"{word}\"/>"));
        let children = [inscription, special, bends].into_iter().flatten().collect_vec();
        let id = self.identifiers.fresh("arc");
        let attributes =
            format!(" id=\"{id}\" source=\"{}\" target=\"{}\"", self.id(source), self.id(target));
        self.lines.push(block("arc", &attributes, &children, 3));
    }

    fn plain_net(&mut self, original: &PtNet, losses: &mut Losses) {
        let is_shut = |place: PlaceId| original.places[place].capacity == Some(0);
        let shut = original.places.indices().filter(|&place| is_shut(place)).map(Node::Place);
        losses.note_at("editors take a capacity of 0 for none, so it becomes inhibitor arcs", shut);
        let net = capacities_as_inhibitors(original, is_shut);

        for (id, place) in net.places.iter_enumerated() {
            let initial = (place.initial > 0).then(|| count("initialMarking", place.initial));
            self.node(
                Node::Place(id),
                initial.into_iter().chain(place.capacity.map(|most| count("capacity", most))),
            );
        }
        net.transitions.indices().for_each(|id| self.node(Node::Transition(id), []));
        for (transition, each) in net.connections() {
            for (kind, weight) in each.arcs() {
                self.arc(kind, each.place, transition, (weight > 1).then(|| count("inscription", weight)));
            }
        }
        if let Some(units) = &original.units {
            self.lines.push(self.units(units, &net));
        }
    }

    fn units(&self, Units { units, root, declared_safe }: &Units, net: &PtNet) -> String {
        let list = units.iter_enumerated().map(|(id, unit)| {
            let places = unit.places.iter().map(|&place| self.id(Node::Place(place))).join(" ");
            let subunits = unit.subunits.iter().map(|unit| format!("u{}", unit.index())).join(" ");
            format!(
                "<unit id=\"u{}\"><places>{places}</places><subunits>{subunits}</subunits></unit>",
                id.index()
            )
        });
        let (places, transitions, arcs) =
            (net.places.len(), net.transitions.len(), self.lines.len() - self.node_ids.len());
        let tree = format!(" units=\"{}\" root=\"u{}\" safe=\"{declared_safe}\"", units.len(), root.index());
        let parts = [
            format!("<size places=\"{places}\" transitions=\"{transitions}\" arcs=\"{arcs}\"/>"),
            block("structure", &tree, &list.collect_vec(), 4),
        ];
        block("toolspecific", " tool=\"nupn\" version=\"1.1\"", &parts, 3)
    }

    fn final_markings(&self) -> Option<String> {
        let entry = |&(place, tokens): &(PlaceId, Tokens)| {
            format!("<place idref=\"{}\"><text>{tokens}</text></place>", self.id(Node::Place(place)))
        };
        let marking = |entries: &Vec<_>| block("marking", "", &entries.iter().map(entry).collect_vec(), 3);
        let markings = self.model.final_markings.iter().map(marking).collect_vec();
        (!markings.is_empty()).then(|| block("finalmarkings", "", &markings, 2))
    }
}

/// An element that is `depth` levels deep, with a line for each child.
pub fn block(tag: &str, attributes: &str, children: &[String], depth: usize) -> String {
    if children.is_empty() {
        return format!("<{tag}{attributes}/>");
    }
    let line = format!("\n{}", "  ".repeat(depth));
    format!("<{tag}{attributes}>{line}  {}{line}</{tag}>", children.join(&format!("{line}  ")))
}

pub fn escaped(text: &str) -> String {
    quick_xml::escape::escape(legal_name(text)).into_owned()
}

fn name(text: &str) -> String {
    format!("<name><text>{}</text></name>", escaped(text))
}

fn count(label: &str, tokens: Tokens) -> String {
    format!("<{label}><text>{tokens}</text></{label}>")
}

fn graphics(points: &[Point]) -> String {
    let positions = points.iter().map(|Point { x, y }| format!("<position x=\"{x}\" y=\"{y}\"/>"));
    format!("<graphics>{}</graphics>", positions.format(""))
}

fn legal_name(name: &str) -> String {
    name.trim().split('\n').map(printable).join("\n")
}

/// An id is an XML name.
fn legal_id(id: &str) -> String {
    let is_letter =
        |each: char| each.is_alphabetic() && matches!(each, 'A'..='z' | 'À'..='\u{1fff}' | '\u{3001}'..);
    let id = id.replace(|each: char| !(is_letter(each) || each.is_ascii_digit() || ".-".contains(each)), "_");
    if id.starts_with(|first| is_letter(first) || first == '_') { id } else { format!("_{id}") }
}
