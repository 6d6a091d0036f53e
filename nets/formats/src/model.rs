//! All that a net's file says: the net, the user's words for it, its drawing, and what is expected of it.

use std::sync::Arc;

use petrace_model::{
    Condition, Fairness, HashMap, Label, Names, Net, Observer, PlaceId, PtNet, Sum, Tokens, TransitionId,
};

use crate::{Diagnostic, Listing, Property, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub net: Arc<Net>,
    pub names: Names,
    /// The net's own name.
    pub title: Option<String>,
    pub drawing: Drawing,
    /// What was left out or decided in reading, as clauses that every verdict repeats: "time is ignored".
    pub assumptions: Vec<String>,
    /// The proper ends that the file declares, each by its marked places.
    pub final_markings: Vec<Vec<(PlaceId, Tokens)>>,
    pub fairness: Vec<Fairness>,
    /// The queries in the file. One that cannot be read is an error only for those who ask it.
    pub embedded: Vec<Result<Property, Diagnostic>>,
    pub cases: Option<Cases>,
    /// Of a net with data.
    pub listing: Option<Listing>,
    /// Empty unless [`crate::Reader::mentions`] asks for them.
    pub mentions: Vec<Mention>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    Place(PlaceId),
    Transition(TransitionId),
}

/// Where the user put things. A file may place all of its nodes, some, or none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    pub centres: HashMap<Node, Point>,
    /// The corners of the arc from one node to another, without its two ends.
    pub bends: HashMap<(Node, Node), Vec<Point>>,
}

/// In the file's own unit, about a pixel; `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// A workflow whose cases come from transitions instead of a marked place, as Yasper draws it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cases {
    pub emitors: Vec<TransitionId>,
    pub collectors: Vec<TransitionId>,
    /// The places whose tokens belong to a case. The others hold resources.
    pub places: Vec<PlaceId>,
}

/// A spot in a file that refers to a node, for editors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub node: Node,
    /// The word with the quotes or braces that belong to it; in XML, the attribute's value or the text alone.
    pub span: Span,
    pub spelling: Spelling,
    pub declares: bool,
}

/// Which of a node's two words a mention uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Id,
    Name,
}

impl Model {
    /// A net about which nothing else is known.
    pub fn new(net: Net, names: Names) -> Self {
        Self {
            net: net.into(),
            names,
            title: None,
            drawing: Drawing::default(),
            assumptions: Vec::new(),
            final_markings: Vec::new(),
            fairness: Vec::new(),
            embedded: Vec::new(),
            cases: None,
            listing: None,
            mentions: Vec::new(),
        }
    }

    pub fn label(&self, node: Node) -> &Label {
        match node {
            Node::Place(place) => &self.names.places[place],
            Node::Transition(transition) => &self.names.transitions[transition],
        }
    }

    pub fn proposition_names(&self) -> impl Iterator<Item = &str> {
        self.net.as_coloured().into_iter().flat_map(|net| net.propositions()).map(|(_, each)| &*each.name)
    }

    /// That the net's proposition of this name holds.
    pub fn proposition(&self, name: &str) -> Option<Condition> {
        let id = self.proposition_names().position(|each| each == name)?;
        Some(Condition::at_least(Sum::observing(Observer::Proposition(id.into())), 1))
    }

    /// The places, then the transitions.
    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        let places = (0..self.names.places.len()).map(|each| Node::Place(each.into()));
        places.chain((0..self.names.transitions.len()).map(|each| Node::Transition(each.into())))
    }
}

impl Default for Model {
    fn default() -> Self {
        Self::new(Net::Pt(PtNet::default()), Names::default())
    }
}
