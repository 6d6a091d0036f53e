//! The nodes and arcs of a document, with its pages flattened.

use std::borrow::Cow;

use index_vec::IndexVec;
use petrace_model::{ArcKind, HashMap, Label, Names, Place, PlaceId, Position, Tokens, TransitionId};

use super::structure::Tree;
use super::units::DeclaredUnits;
use crate::diagnostic::suggest;
use crate::xml::Text;
use crate::{Diagnostic, Result, Source, Span};

pub struct Graph<'s> {
    pub source: &'s Source,
    pub names: Names,
    pub places: IndexVec<PlaceId, Place>,
    pub place_structures: IndexVec<PlaceId, PlaceStructures<'s>>,
    pub guards: IndexVec<TransitionId, Structure<'s>>,
    pub declarations: Vec<Tree<'s>>,
    pub arcs: Vec<Arc<'s>>,
    pub units: Option<DeclaredUnits<'s>>,
    nodes: HashMap<Cow<'s, str>, Node>,
    references: Vec<Reference<'s>>,
}

/// A high-level label, if there is one.
pub type Structure<'s> = Option<Box<Tree<'s>>>;

pub struct PlaceStructures<'s> {
    pub sort: Structure<'s>,
    pub marking: Structure<'s>,
}

#[derive(Clone, Copy)]
pub enum Node {
    Place(PlaceId),
    Transition(TransitionId),
}

/// A node that stands for another, usually one on another page.
pub struct Reference<'s> {
    pub id: Text<'s>,
    pub target: Text<'s>,
    pub is_place: bool,
}

/// Most arcs follow their nodes, and need not keep an id to look up later.
pub enum End<'s> {
    Known(Node),
    Pending(Box<Text<'s>>),
}

pub struct Arc<'s> {
    pub span: Span,
    pub source: End<'s>,
    pub target: End<'s>,
    pub weight: Option<Tokens>,
    pub inscription: Structure<'s>,
    /// `None` for an ordinary arc, whose direction tells its kind.
    pub kind: Option<ArcKind>,
}

impl<'s> Graph<'s> {
    pub fn new(source: &'s Source) -> Self {
        Self {
            source,
            names: Names::default(),
            places: IndexVec::new(),
            place_structures: IndexVec::new(),
            guards: IndexVec::new(),
            declarations: Vec::new(),
            arcs: Vec::new(),
            units: None,
            nodes: HashMap::default(),
            references: Vec::new(),
        }
    }

    pub fn add_place(
        &mut self,
        id: Text<'s>,
        name: Option<Text>,
        place: Place,
        structures: PlaceStructures<'s>,
    ) -> Result<()> {
        self.place_structures.push(structures);
        self.names.places.push(label(&id, name));
        let place = self.places.push(place);
        self.declare(&id, Node::Place(place))
    }

    pub fn add_transition(&mut self, id: Text<'s>, name: Option<Text>, guard: Structure<'s>) -> Result<()> {
        self.guards.push(guard);
        let transition = self.names.transitions.push(label(&id, name));
        self.declare(&id, Node::Transition(transition))
    }

    pub fn add_reference(&mut self, reference: Reference<'s>) {
        self.references.push(reference);
    }

    pub fn is_coloured(&self) -> bool {
        self.place_structures.iter().any(|place| place.sort.is_some() || place.marking.is_some())
            || self.guards.iter().any(Option::is_some)
            || self.arcs.iter().any(|arc| arc.inscription.is_some())
    }

    fn declare(&mut self, id: &Text<'s>, node: Node) -> Result<()> {
        self.nodes.insert(id.value.clone(), node).map_or(Ok(()), |_| Err(repeated(id)))
    }

    /// Makes the id of each reference another id of the node at the end of its chain.
    pub fn resolve_references(&mut self) -> Result<()> {
        let references = std::mem::take(&mut self.references);
        let mut unresolved = HashMap::default();
        for reference in &references {
            let id = &reference.id;
            if self.nodes.contains_key(&id.value) || unresolved.insert(&**id, reference).is_some() {
                return Err(repeated(id));
            }
        }
        for reference in &references {
            let mut chain = Vec::new();
            let mut end = &reference.id;
            while let Some(link) = unresolved.remove(&**end) {
                chain.push(link);
                end = &link.target;
            }
            if chain.iter().any(|link| link.id.value == end.value) {
                return Err(
                    end.error("these references form a cycle", "make one of them refer to a real node")
                );
            }
            let node = self.node(end)?;
            for link in chain {
                if link.is_place != matches!(node, Node::Place(_)) {
                    return Err(link.target.error(
                        format!("`{}` is the wrong kind of node for this reference", &*link.target),
                        "a referencePlace stands for a place, and a referenceTransition for a transition",
                    ));
                }
                self.declare(&link.id, node)?;
            }
        }
        Ok(())
    }

    pub fn node(&self, id: &Text) -> Result<Node> {
        self.nodes.get(&**id).copied().ok_or_else(|| {
            let known = self.nodes.keys().map(|id| &**id);
            let help = suggest(id, known, "declare that node, or remove what refers to it");
            id.error(format!("no place or transition has the id `{}`", &**id), help)
        })
    }

    pub fn end(&self, id: Text<'s>) -> End<'s> {
        self.nodes.get(&*id).map_or_else(|| End::Pending(id.into()), |&node| End::Known(node))
    }

    /// What an arc joins, and how. Tools draw read, inhibitor and reset arcs in either direction.
    pub fn ends(&self, arc: &Arc) -> Result<(PlaceId, TransitionId, ArcKind)> {
        let node = |end: &End| match end {
            End::Known(node) => Ok(*node),
            End::Pending(id) => self.node(id),
        };
        let (place, transition, ordinary) = match (node(&arc.source)?, node(&arc.target)?) {
            (Node::Place(place), Node::Transition(transition)) => (place, transition, ArcKind::Input),
            (Node::Transition(transition), Node::Place(place)) => (place, transition, ArcKind::Output),
            (either, _) => {
                let nodes = if matches!(either, Node::Place(_)) { "places" } else { "transitions" };
                let help = "an arc must join a place and a transition";
                return Err(self.source.error(arc.span.clone(), format!("this arc joins two {nodes}"), help));
            }
        };
        Ok((place, transition, arc.kind.unwrap_or(ordinary)))
    }

    /// An error at a node's id.
    pub fn error_at(&self, node: &Label, message: String, help: &str) -> Diagnostic {
        let Position(start) = node.position;
        self.source.error(start..start + node.id.len(), message, help)
    }
}

fn label(id: &Text, name: Option<Text>) -> Label {
    let name = name.map(|name| name.value.replace("\r\n", "\n"));
    Label { id: id.to_string(), name, position: Position(id.span.start) }
}

pub fn repeated(id: &Text) -> Diagnostic {
    id.error(format!("the id `{}` is used twice", &**id), "give each its own id")
}
