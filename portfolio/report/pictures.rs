//! What is drawn of a net: all of it, or of a large one the part that each finding is about.

use indexmap::IndexSet;
use petrace_formats::draw::{Neighbours, initial_tokens, svg, svg_of_part};
use petrace_formats::{Model, Node};
use rustc_hash::FxBuildHasher;
use serde_json::{Value, json};

use super::vocabulary::Vocabulary;

const MOST_NODES_DRAWN: usize = 400;
const MOST_ARCS_DRAWN: usize = 1000;
const NODES_IN_A_PART: usize = 40;
/// Further findings share the first picture.
const MOST_PARTS: usize = 32;

pub(super) struct Pictures<'a> {
    model: &'a Model,
    neighbours: Neighbours,
    /// Empty if the net is drawn whole. The first is about no finding in particular.
    parts: IndexSet<Vec<Node>, FxBuildHasher>,
}

impl<'a> Pictures<'a> {
    pub fn new(model: &'a Model, vocabulary: &mut Vocabulary) -> Self {
        let neighbours = Neighbours::new(&model.net);
        let mut parts = IndexSet::default();
        if model.nodes().count() <= MOST_NODES_DRAWN && neighbours.pair_count() <= MOST_ARCS_DRAWN {
            vocabulary.mention(model.nodes());
        } else {
            let tokens = initial_tokens(&model.net);
            let marked = tokens.indices().filter(|&place| tokens[place] > 0).map(Node::Place);
            let part = neighbours.around(marked.chain(model.nodes()).take(3), NODES_IN_A_PART);
            vocabulary.mention(part.iter().copied());
            parts.insert(part);
        }
        Self { model, neighbours, parts }
    }

    /// The position of a picture that shows these nodes, or the first of them.
    pub fn showing(&mut self, nodes: Vec<Node>, vocabulary: &mut Vocabulary) -> usize {
        if nodes.is_empty() || !(1..MOST_PARTS).contains(&self.parts.len()) {
            return 0;
        }
        let part = self.neighbours.around(nodes, NODES_IN_A_PART);
        vocabulary.mention(part.iter().copied());
        self.parts.insert_full(part).0
    }

    pub fn finish(self) -> Value {
        if self.parts.is_empty() {
            return json!([{ "svg": svg(self.model), "nodes": self.model.nodes().count() }]);
        }
        self.parts
            .iter()
            .map(|part| json!({ "svg": svg_of_part(self.model, part), "nodes": part.len() }))
            .collect()
    }
}
