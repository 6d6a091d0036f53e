//! The nodes, colours and firings that a page mentions, each written once.
//!
//! A *cell* is one colour of one place, and a *move* is a transition under one binding, with its rule on cells.
//! In those terms every kind of net is the same to the script.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use petrace_formats::draw::initial_tokens;
use petrace_formats::{Model, Node};
use petrace_model::reference::Located;
use petrace_model::{
    ColouredNet, Firing, Holding, Net, NetMarking, PlaceId, TokenGame, Tokens, Value as Colour,
};
use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value, json};

use crate::narrator::words::Words;

const MOST_COLOURS_LISTED: usize = 5000;

index_vec::define_index_type! {
    pub(super) struct CellId = u32;
}

index_vec::define_index_type! {
    pub(super) struct MoveId = u32;
}

pub(super) struct Vocabulary<'a> {
    pub words: Words<'a>,
    nodes: BTreeSet<Node>,
    /// Without a colour, a cell stands for all of its place's colours that have none of their own.
    cells: IndexSet<(PlaceId, Option<Colour>), FxBuildHasher>,
    firings: IndexSet<Firing, FxBuildHasher>,
    /// One for each of `firings`.
    moves: Vec<Value>,
}

impl<'a> Vocabulary<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            words: Words::new(model),
            nodes: BTreeSet::new(),
            cells: IndexSet::default(),
            firings: IndexSet::default(),
            moves: Vec::new(),
        }
    }

    pub fn mention(&mut self, nodes: impl IntoIterator<Item = Node>) {
        self.nodes.extend(nodes);
    }

    pub fn cell(&mut self, place: PlaceId, colour: impl Into<Option<Colour>>) -> CellId {
        self.nodes.insert(Node::Place(place));
        self.cells.insert_full((place, colour.into())).0.into()
    }

    pub fn move_of(&mut self, firing: &Firing) -> MoveId {
        let (index, is_new) = self.firings.insert_full(firing.clone());
        if is_new {
            self.nodes.insert(Node::Transition(firing.transition));
            let (text, arcs) = (self.words.one_firing(firing), self.arcs(firing));
            let mut rule = json!({ "transition": firing.transition.index(), "text": text, "arcs": arcs });
            if let [_, partners @ ..] = &self.words.model.net.fired(firing)[..]
                && !partners.is_empty()
            {
                rule["partners"] = partners.iter().map(|each| each.index()).collect();
            }
            self.moves.push(rule);
        }
        index.into()
    }

    fn arcs(&mut self, firing: &Firing) -> Vec<Value> {
        let net = &*self.words.model.net;
        let mut arc =
            |place, colour: Colour, least: Tokens, most: Option<Tokens>, take: Option<Tokens>, put: i128| {
                let [most, take] = [most, take].map(|count| count.map(|count| count.to_string()));
                json!([self.cell(place, colour).index(), least.to_string(), most, take, put.to_string()])
            };
        match net {
            Net::Pt(net) => {
                let connections = net.transitions[firing.transition].connections().iter();
                connections
                    .map(|each| {
                        let window = net.window(each);
                        let most = (window.most != Tokens::MAX).then_some(window.most);
                        let take = (!each.reset).then_some(each.take);
                        arc(each.place, Colour::DOT, window.least, most, take, each.put.into())
                    })
                    .collect()
            }
            Net::Coloured(_) | Net::Reference(_) => {
                let transfers = net.transfers(firing).into_iter().flatten();
                transfers
                    .map(|each| {
                        let put = i128::from(each.window.least) + each.effect;
                        arc(each.place, each.colour, each.window.least, None, Some(each.window.least), put)
                    })
                    .collect()
            }
        }
    }

    /// The marking of the places mentioned so far. In a large one, the colours not mentioned are lumped together.
    pub fn tokens(&mut self, marking: &NetMarking) -> Value {
        let holdings = self.words.model.net.holdings(marking);
        let is_large = holdings.len() > MOST_COLOURS_LISTED && self.words.model.net.as_coloured().is_some();
        let mut counts = BTreeMap::<_, u128>::new();
        for Holding { place, colour, tokens } in holdings {
            let cell = (place, Some(colour));
            let cell = if is_large && !self.cells.contains(&cell) { (place, None) } else { cell };
            *counts.entry(cell).or_default() += u128::from(tokens);
        }
        self.listed(counts)
    }

    pub fn initial_tokens(&mut self) -> Value {
        let net = &*self.words.model.net;
        let colours = |net: &ColouredNet| {
            net.places.iter().map(|place| net.most_colours(&place.initial)).fold(0, u128::saturating_add)
        };
        // If the page mentions a colour, the marking has been in memory before.
        if self.cells.is_empty()
            && net.as_coloured().is_some_and(|net| colours(net) > MOST_COLOURS_LISTED as u128)
        {
            let totals = initial_tokens(net).into_iter_enumerated();
            return self.listed(totals.map(|(place, tokens)| ((place, None), tokens)).collect());
        }
        self.tokens(&net.initial_marking())
    }

    fn listed(&mut self, mut counts: BTreeMap<(PlaceId, Option<Colour>), u128>) -> Value {
        counts.retain(|(place, _), tokens| *tokens > 0 && self.nodes.contains(&Node::Place(*place)));
        let entry = |((place, colour), tokens): ((_, Option<Colour>), u128)| {
            json!([self.cell(place, colour).index(), tokens.to_string()])
        };
        counts.into_iter().map(entry).collect()
    }

    pub fn write_into(self, data: &mut Value) {
        let model = self.words.model;
        let (mut places, mut transitions) = (Map::new(), Map::new());
        for node in self.nodes {
            let (table, index) = match node {
                Node::Place(place) => (&mut places, place.index()),
                Node::Transition(transition) => (&mut transitions, transition.index()),
            };
            let words = json!({ "name": self.words.node(node), "position": model.label(node).position.0 });
            table.insert(index.to_string(), words);
        }
        let cell = |(place, colour): &(PlaceId, Option<Colour>)| {
            let shown = colour
                .as_ref()
                .map_or(Some("…".to_owned()), |colour| model.net.show_colour(*place, colour));
            let mut cell = json!({ "place": place.index(), "colour": shown });
            if let Some((net, colour)) = model.net.as_reference().zip(colour.as_ref()) {
                let Located { holder, referents, .. } = net.locate(colour);
                let name = self.words.place_in_instance(*place);
                cell["within"] = json!({ "instance": holder, "place": name, "referents": referents });
            }
            cell
        };
        data["places"] = places.into();
        data["transitions"] = transitions.into();
        data["cells"] = self.cells.iter().map(cell).collect();
        data["moves"] = self.moves.into();
    }
}
