//! The nodes of a document, with its pages flattened.

use std::borrow::Cow;

use index_vec::IndexVec;
use petrace_model::{HashMap, Label, Place, PlaceId, Position, TransitionId};

use super::arcs::{Arc, DrawnArc};
use super::drawing::{Sheet, Sheets, Spot};
use super::notes::Notes;
use super::references::Reference;
use super::structure::Tree;
use super::units::DeclaredUnits;
use crate::diagnostic::suggest;
use crate::xml::Text;
use crate::{Diagnostic, Mention, Node, Point, Result, Spelling};

/// A cautious guess at how much of a file goes to each node and its arcs, which saves growing the table of ids.
const BYTES_A_NODE: usize = 500;

pub struct Graph<'s> {
    pub notes: Notes<'s>,
    pub title: Option<String>,
    pub places: IndexVec<PlaceId, PlaceNode<'s>>,
    pub transitions: IndexVec<TransitionId, TransitionNode<'s>>,
    pub references: Vec<Reference<'s>>,
    pub declarations: Vec<Tree<'s>>,
    pub units: Option<DeclaredUnits<'s>>,
    pub sheets: Sheets,
    /// What the ids in scope stand for.
    pub ids: HashMap<Cow<'s, str>, Node>,
    /// Which of a node's words those ids are, to the user.
    pub spelling: Spelling,
    /// The arcs that came before one of their nodes.
    pub loose_arcs: Vec<(DrawnArc<'s>, Sheet)>,
}

/// What the user sees of a node.
pub struct Face {
    pub label: Label,
    pub spot: Option<Spot>,
    /// Their `node` is filled in last, since transitions may still be renumbered.
    pub mentions: Vec<Mention>,
}

/// A high-level label, if there is one.
pub type Structure<'s> = Option<Box<Tree<'s>>>;

pub struct PlaceNode<'s> {
    pub face: Face,
    pub plain: Place,
    pub sort: Structure<'s>,
    pub marking: Structure<'s>,
}

pub struct TransitionNode<'s> {
    pub face: Face,
    pub guard: Structure<'s>,
    pub arcs: Vec<Arc<'s>>,
}

impl<'s> Graph<'s> {
    pub fn new(notes: Notes<'s>) -> Self {
        let ids =
            HashMap::with_capacity_and_hasher(notes.source.text().len() / BYTES_A_NODE, Default::default());
        Self {
            notes,
            title: None,
            places: IndexVec::new(),
            transitions: IndexVec::new(),
            references: Vec::new(),
            declarations: Vec::new(),
            units: None,
            sheets: Sheets::default(),
            ids,
            spelling: Spelling::Id,
            loose_arcs: Vec::new(),
        }
    }

    pub fn add_place(&mut self, id: &Text) -> PlaceId {
        self.places.push(PlaceNode {
            face: Face::new(id),
            plain: Place::default(),
            sort: None,
            marking: None,
        })
    }

    pub fn add_transition(&mut self, id: &Text) -> TransitionId {
        self.transitions.push(TransitionNode { face: Face::new(id), guard: None, arcs: Vec::new() })
    }

    /// Whether any was removed. The others are then renumbered, and their ids go out of scope.
    pub fn remove_transitions(&mut self, is_removed: impl Fn(TransitionId, &TransitionNode) -> bool) -> bool {
        let mut ids = self.transitions.indices();
        let before = self.transitions.len();
        self.transitions.retain(|transition| ids.next().is_some_and(|id| !is_removed(id, transition)));
        let any = self.transitions.len() < before;
        if any {
            self.ids.retain(|_, node| matches!(node, Node::Place(_)));
        }
        any
    }

    /// Lets `id` stand for the node, unless it is taken.
    pub fn declare(&mut self, id: &Text<'s>, node: Node, is_origin: bool) {
        if *self.ids.entry(id.value.clone()).or_insert(node) == node {
            self.mention(node, id, self.spelling, is_origin);
        } else if !self.notes.is_full() {
            self.notes.fault(repeated(id));
        }
    }

    pub fn name(&mut self, node: Node, name: &Text) {
        self.face_mut(node).label.name = Some(name.normalised());
        self.mention(node, name, Spelling::Name, true);
    }

    /// A node that is drawn more than once stays where it was drawn first.
    pub fn draw(&mut self, node: Node, point: Point) {
        let sheet = self.sheets.current;
        self.face_mut(node).spot.get_or_insert(Spot { sheet, point });
    }

    /// Passes over a text that is not the node's own word, such as the id of a reference to it.
    pub fn mention(&mut self, node: Node, text: &Text, spelling: Spelling, declares: bool) {
        if self.notes.reader.mentions {
            let Face { label, mentions, .. } = self.face_mut(node);
            let word = if spelling == Spelling::Id { Some(&label.id) } else { label.name.as_ref() };
            if word == Some(&text.normalised()) {
                mentions.push(Mention { node, span: text.span.clone(), spelling, declares });
            }
        }
    }

    /// In the order of the text.
    pub fn mentions(&self) -> Vec<Mention> {
        let mentions = self.faces().flat_map(|(node, face)| {
            face.mentions.iter().map(move |mention| Mention { node, ..mention.clone() })
        });
        let mut mentions: Vec<_> = mentions.collect();
        mentions.sort_by_key(|mention| mention.span.start);
        mentions.dedup_by_key(|mention| mention.span.start);
        mentions
    }

    pub fn faces(&self) -> impl Iterator<Item = (Node, &Face)> {
        let places = self.places.iter_enumerated().map(|(id, place)| (Node::Place(id), &place.face));
        places.chain(self.transitions.iter_enumerated().map(|(id, each)| (Node::Transition(id), &each.face)))
    }

    pub fn face_mut(&mut self, node: Node) -> &mut Face {
        match node {
            Node::Place(place) => &mut self.places[place].face,
            Node::Transition(transition) => &mut self.transitions[transition].face,
        }
    }

    pub fn is_coloured(&self) -> bool {
        let has_colours = |transition: &TransitionNode| {
            transition.guard.is_some() || transition.arcs.iter().any(|arc| arc.inscription.is_some())
        };
        self.places.iter().any(|place| place.sort.is_some() || place.marking.is_some())
            || self.transitions.iter().any(has_colours)
    }

    /// The node that `id` refers to.
    pub fn node(&mut self, id: &Text) -> Result<Node> {
        let node = self.ids.get(&**id).copied().ok_or_else(|| {
            let known = self.ids.keys().map(|id| &**id);
            let help = suggest(id, known, "declare that node, or remove what refers to it");
            id.error(format!("no place or transition has the id `{}`", &**id), help)
        })?;
        self.mention(node, id, self.spelling, false);
        Ok(node)
    }

    /// Takes a step for each item, noting its error, until there are enough errors.
    pub fn each_of<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut step: impl FnMut(&mut Self, T) -> Result<()>,
    ) {
        for item in items {
            if self.notes.is_full() {
                return;
            }
            let outcome = step(self, item);
            self.notes.accept(outcome);
        }
    }

    /// An error at a node's id.
    pub fn error_at(&self, node: &Label, message: String, help: &str) -> Diagnostic {
        let Position(start) = node.position;
        self.notes.source.error(start..start + node.id.len(), message, help)
    }
}

impl Face {
    fn new(id: &Text) -> Self {
        let label = Label { id: id.to_string(), name: None, position: Position(id.span.start) };
        Self { label, spot: None, mentions: Vec::new() }
    }
}

pub fn repeated(id: &Text) -> Diagnostic {
    id.error(format!("the id `{}` is used twice", &**id), "give each its own id")
}
