//! The one pass over a PNML document.

use petrace_model::{ArcKind, Place};

use super::graph::{Arc, Graph, PlaceStructures, Reference};
use super::labels::{self, pass_over};
use super::units::DeclaredUnits;
use crate::xml::{Cursor, Element};
use crate::{Result, Source};

/// The last segments of the URIs of the net types that we read. The labels then decide what the net is.
const NET_TYPES: [&str; 9] = [
    "ptnet",
    "ptnetb",
    "t net",
    "pnmlcoremodel",
    "epnml-1.1",
    "tpn",
    "symmetricnet",
    "pt-hlpng",
    "highlevelnet",
];

pub fn read(source: &Source) -> Result<Graph<'_>> {
    let mut document = Document { cursor: Cursor::new(source), graph: Graph::new(source) };
    document.root()?;
    let Document { cursor, mut graph } = document;
    cursor.finish()?;
    graph.resolve_references()?;
    Ok(graph)
}

struct Document<'s> {
    cursor: Cursor<'s>,
    graph: Graph<'s>,
}

impl<'s> Document<'s> {
    fn root(&mut self) -> Result<()> {
        let root = self.cursor.root()?;
        if root.name != "pnml" {
            let message = format!("this is not a PNML file: its root element is <{}>", root.name);
            return Err(root.error(message, "export the net from your editor as PNML"));
        }
        let mut has_net = false;
        while let Some(child) = self.cursor.child()? {
            match child.name {
                "net" if std::mem::replace(&mut has_net, true) => {
                    return Err(child.error("the file holds several nets", "save each in a file of its own"));
                }
                "net" => self.net(child)?,
                _ => pass_over(&mut self.cursor, child, root)?,
            }
        }
        if has_net { Ok(()) } else { Err(root.error("the file holds no <net>", "export the net again")) }
    }

    fn net(&mut self, net: Element<'s>) -> Result<()> {
        if let [_, Some(uri)] = net.attributes(["id", "type"])? {
            let last_segment = uri.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
            if !NET_TYPES.contains(&last_segment.as_str()) {
                let help = "export the net as a P/T net or a symmetric net";
                return Err(uri.error(format!("nets of type `{}` are not supported", &*uri), help));
            }
        }
        self.page(net)
    }

    fn page(&mut self, page: Element<'s>) -> Result<()> {
        self.cursor.limit_depth(page)?;
        while let Some(child) = self.cursor.child_among_text()? {
            match child.name {
                "arc" => self.arc(child)?,
                "place" => self.place(child)?,
                "transition" => self.transition(child)?,
                "referencePlace" | "referenceTransition" => self.reference(child)?,
                "page" => child.attributes(["id"]).and_then(|_| self.page(child))?,
                "toolspecific" if child.optional("tool")?.is_some_and(|tool| &*tool == "nupn") => {
                    child.once(&mut self.graph.units, DeclaredUnits::read(&mut self.cursor, child)?)?;
                }
                "declaration" => {
                    self.graph
                        .declarations
                        .extend(labels::structure(&mut self.cursor, child)?.map(|tree| *tree));
                }
                // Where a run is meant to end has no bearing on what can happen.
                "finalmarkings" => self.cursor.skip()?,
                _ => pass_over(&mut self.cursor, child, page)?,
            }
        }
        Ok(())
    }

    fn place(&mut self, place: Element<'s>) -> Result<()> {
        let cursor = &mut self.cursor;
        let [id] = place.attributes(["id"])?;
        let id = id.ok_or_else(|| place.lacks("id"))?;
        let (mut name, mut initial, mut capacity) = (None, None, None);
        let (mut sort, mut marking) = (None, None);
        while let Some(label) = cursor.child()? {
            match label.name {
                "name" => label.once(&mut name, labels::text(cursor, label)?)?,
                "initialMarking" => label.once(&mut initial, labels::count(cursor, label)?)?,
                "type" => label.once(&mut sort, labels::structure(cursor, label)?)?,
                "hlinitialMarking" => label.once(&mut marking, labels::structure(cursor, label)?)?,
                "capacity" => label.once(&mut capacity, labels::count(cursor, label)?)?,
                _ => pass_over(cursor, label, place)?,
            }
        }
        let initial = initial.flatten().unwrap_or(0);
        // Editors write a capacity of 0 for "unlimited".
        let capacity = capacity.flatten().filter(|&capacity| capacity > 0);
        if let Some(capacity) = capacity.filter(|&capacity| initial > capacity) {
            let message =
                format!("`{}` starts with {initial} tokens, above its capacity of {capacity}", &*id);
            return Err(id.error(message, "raise the capacity, or lower the initial marking"));
        }
        let structures = PlaceStructures { sort: sort.flatten(), marking: marking.flatten() };
        self.graph.add_place(id, name.flatten(), Place { initial, capacity }, structures)
    }

    fn transition(&mut self, transition: Element<'s>) -> Result<()> {
        let cursor = &mut self.cursor;
        let [id] = transition.attributes(["id"])?;
        let id = id.ok_or_else(|| transition.lacks("id"))?;
        let (mut name, mut guard) = (None, None);
        while let Some(label) = cursor.child()? {
            match label.name {
                "name" => label.once(&mut name, labels::text(cursor, label)?)?,
                "condition" => label.once(&mut guard, labels::structure(cursor, label)?)?,
                _ => pass_over(cursor, label, transition)?,
            }
        }
        self.graph.add_transition(id, name.flatten(), guard.flatten())
    }

    fn reference(&mut self, reference: Element<'s>) -> Result<()> {
        let [id, target] = reference.attributes(["id", "ref"])?;
        self.graph.add_reference(Reference {
            id: id.ok_or_else(|| reference.lacks("id"))?,
            target: target.ok_or_else(|| reference.lacks("ref"))?,
            is_place: reference.name == "referencePlace",
        });
        while let Some(label) = self.cursor.child()? {
            pass_over(&mut self.cursor, label, reference)?;
        }
        Ok(())
    }

    fn arc(&mut self, arc: Element<'s>) -> Result<()> {
        let cursor = &mut self.cursor;
        // Nothing refers to an arc, so its id may be missing or repeated.
        let [_, source, target, kind] = arc.attributes(["id", "source", "target", "type"])?;
        let source = self.graph.end(source.ok_or_else(|| arc.lacks("source"))?);
        let target = self.graph.end(target.ok_or_else(|| arc.lacks("target"))?);
        let (mut weight, mut inscription, mut kind) = (None, None, kind.map(Some));
        while let Some(label) = cursor.child()? {
            match label.name {
                "inscription" => label.once(&mut weight, labels::count(cursor, label)?)?,
                "hlinscription" => label.once(&mut inscription, labels::structure(cursor, label)?)?,
                "type" | "arctype" => label.once(&mut kind, labels::text(cursor, label)?)?,
                _ => pass_over(cursor, label, arc)?,
            }
        }
        let kind = kind.flatten().map_or(Ok(None), |word| labels::arc_kind(&word))?;
        let weight = weight.flatten();
        if weight == Some(0) && kind != Some(ArcKind::Reset) {
            return Err(arc.error("this arc has weight 0", "give it a weight of at least 1, or remove it"));
        }
        self.graph.arcs.push(Arc {
            span: arc.span(),
            source,
            target,
            weight,
            inscription: inscription.flatten(),
            kind,
        });
        Ok(())
    }
}
