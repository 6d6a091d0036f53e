//! The elements of standard PNML. Whatever else a net has is handed to the [`dialects`].

use petrace_model::{Place, Tokens};

use super::arcs::DrawnArc;
use super::choice::Choice;
use super::dialects::{self, Owner};
use super::document::Document;
use super::references::Reference;
use super::units::DeclaredUnits;
use super::{drawing, labels};
use crate::xml::Element;
use crate::{Node, Result};

impl<'s> Document<'s> {
    pub fn pnml(&mut self, root: Element<'s>) -> Result<()> {
        let mut choice = Choice::default();
        self.children(|this, child| {
            if child.name != "net" {
                return labels::pass_over(&mut this.cursor, child, root);
            }
            let id = child.optional("id")?;
            let wanted = choice.offer(child, id.as_deref().unwrap_or_default(), &this.graph.notes);
            if wanted { this.net(child) } else { this.cursor.skip() }
        })?;
        choice.finish(root, &mut self.graph.notes);
        Ok(())
    }

    fn net(&mut self, net: Element<'s>) -> Result<()> {
        if let [_, Some(uri)] = self.attributes(net, ["id", "type"], |_| false)? {
            dialects::net_type(self, &uri)?;
        }
        self.page(net, Owner::Net)
    }

    /// The content of a net or a page, on a sheet of its own.
    pub fn page(&mut self, page: Element<'s>, owner: Owner) -> Result<()> {
        self.cursor.limit_depth(page)?;
        let outer = self.graph.sheets.open();
        self.children_among_text(|this, child| match child.name {
            "arc" => this.arc(child),
            "place" => this.place(child),
            "transition" => this.transition(child),
            "referencePlace" | "referenceTransition" => this.reference(child),
            "page" => this.attributes(child, ["id"], |_| false).and_then(|_| this.page(child, Owner::Page)),
            "toolspecific" if child.optional("tool")?.is_some_and(|tool| &*tool == "nupn") => {
                child.once(&mut this.graph.units, DeclaredUnits::read(&mut this.cursor, child)?)
            }
            "declaration" => this.declaration(child),
            "name" if matches!(owner, Owner::Net) => {
                this.graph.title = labels::text(&mut this.cursor, child)?.map(|title| title.normalised());
                Ok(())
            }
            _ => dialects::label(this, child, page, owner),
        })?;
        self.graph.sheets.current = outer;
        Ok(())
    }

    pub fn declaration(&mut self, label: Element<'s>) -> Result<()> {
        self.graph.declarations.extend(labels::structure(&mut self.cursor, label)?.map(|tree| *tree));
        Ok(())
    }

    fn place(&mut self, element: Element<'s>) -> Result<()> {
        let [id] = self.attributes(element, ["id"], |_| false)?;
        let id = id.ok_or_else(|| element.lacks("id"))?;
        if dialects::repeats_place(self, &id)? {
            return Ok(());
        }
        let place = self.graph.add_place(&id);
        self.graph.declare(&id, Node::Place(place), true);
        let (mut name, mut initial, mut capacity) = (None, None, None);
        let (mut sort, mut marking) = (None, None);
        self.children(|this, label| match label.name {
            "name" => label.once(&mut name, this.name(label, Node::Place(place))?),
            "graphics" => this.centre(Node::Place(place)),
            "initialMarking" => label.once(&mut initial, this.count(label, id.span.start)?),
            "capacity" => label.once(&mut capacity, labels::count(&mut this.cursor, label)?),
            "type" if !this.dialects.has_node_types() => {
                label.once(&mut sort, labels::structure(&mut this.cursor, label)?)
            }
            "hlinitialMarking" => label.once(&mut marking, labels::structure(&mut this.cursor, label)?),
            _ => dialects::label(this, label, element, Owner::Place(place)),
        })?;
        let initial = initial.flatten().unwrap_or(0);
        // Editors write a capacity of 0 for "unlimited".
        let capacity = capacity.flatten().filter(|&capacity| capacity > 0);
        if let Some(capacity) = capacity.filter(|&capacity| initial > capacity) {
            let message =
                format!("`{}` starts with {initial} tokens, above its capacity of {capacity}", &*id);
            return Err(id.error(message, "raise the capacity, or lower the initial marking"));
        }
        let place = &mut self.graph.places[place];
        (place.plain, place.sort, place.marking) =
            (Place { initial, capacity }, sort.flatten(), marking.flatten());
        Ok(())
    }

    fn transition(&mut self, element: Element<'s>) -> Result<()> {
        let [id, data_guard] = self.attributes(element, ["id", "guard"], |key| key == "invisible")?;
        let id = id.ok_or_else(|| element.lacks("id"))?;
        dialects::data_guard(&mut self.graph.notes, data_guard);
        let transition = self.graph.add_transition(&id);
        self.graph.declare(&id, Node::Transition(transition), true);
        let (mut name, mut guard) = (None, None);
        self.children(|this, label| match label.name {
            "name" => label.once(&mut name, this.name(label, Node::Transition(transition))?),
            "graphics" => this.centre(Node::Transition(transition)),
            "condition" => label.once(&mut guard, labels::structure(&mut this.cursor, label)?),
            _ => dialects::label(this, label, element, Owner::Transition(transition)),
        })?;
        self.graph.transitions[transition].guard = guard.flatten();
        Ok(())
    }

    fn reference(&mut self, element: Element<'s>) -> Result<()> {
        let [id, target] = self.attributes(element, ["id", "ref"], |_| false)?;
        self.graph.references.push(Reference {
            id: id.ok_or_else(|| element.lacks("id"))?,
            target: target.ok_or_else(|| element.lacks("ref"))?,
            is_place: element.name == "referencePlace",
        });
        self.children(|this, label| labels::pass_over(&mut this.cursor, label, element))
    }

    fn arc(&mut self, element: Element<'s>) -> Result<()> {
        // Nothing refers to an arc, so its id may be missing or repeated.
        let [source, target, kind] =
            self.attributes(element, ["source", "target", "type"], |key| key == "id")?;
        let mut arc = DrawnArc::new(element, source, target)?;
        let (mut weight, mut inscription, mut kind) = (None, None, kind.map(Some));
        let mut path = Vec::new();
        self.children(|this, label| match label.name {
            "inscription" => label.once(&mut weight, this.count(label, element.span().start)?),
            "hlinscription" => label.once(&mut inscription, labels::structure(&mut this.cursor, label)?),
            "type" | "arctype" => label.once(&mut kind, labels::text(&mut this.cursor, label)?),
            "graphics" => drawing::positions(&mut this.cursor, |bend| arc.bends.push(bend)),
            "arcpath" => drawing::point(&mut this.cursor, label, ["x", "y"]).map(|point| path.extend(point)),
            _ => dialects::label(this, label, element, Owner::Arc),
        })?;
        if let Some(word) = kind.flatten() {
            if dialects::is_timing_arc(&mut self.graph.notes, &word) {
                return Ok(());
            }
            arc.kind = labels::arc_kind(&word)?;
        }
        arc.follow(&path);
        (arc.weight, arc.inscription) = (weight.flatten(), inscription.flatten());
        self.graph.add_arc(arc)
    }

    fn name(&mut self, label: Element<'s>, node: Node) -> Result<()> {
        if let Some(name) = labels::text(&mut self.cursor, label)? {
            self.graph.name(node, &name);
        }
        Ok(())
    }

    fn centre(&mut self, node: Node) -> Result<()> {
        drawing::positions(&mut self.cursor, |point| self.graph.draw(node, point))
    }

    /// A marking or a weight. `owner` is where its place's id, or its arc, starts in the text.
    fn count(&mut self, label: Element<'s>, owner: usize) -> Result<Option<Tokens>> {
        let text = labels::text(&mut self.cursor, label)?;
        text.map(|text| text.parse().or_else(|_| self.dialects.count(&text, owner))).transpose()
    }
}
