//! A set as plain data, for those who walk a diagram with weights of their own.

use petrace_model::{HashMap, PlaceId, Tokens};

use super::{Forest, Set};
use crate::clock::Outcome;

/// One level of a diagram. Its nodes are numbered from zero, and so are its values.
pub struct Layer {
    pub places: Vec<PlaceId>,
    /// For each value that some edge has, the tokens of each place.
    pub values: Vec<Vec<Tokens>>,
    /// For each node, its edges: a value, and a node of the next layer.
    pub nodes: Vec<Box<[(u32, u32)]>>,
}

impl Forest<'_> {
    /// From the top level down. The first layer has one node, and the last one's edges all lead to node zero.
    pub fn export(&mut self, set: &Set) -> Outcome<Vec<Layer>> {
        let levels = self.layers(set)?;
        self.check_room(self.store.used_bytes())?;
        let mut layers = Vec::new();
        for level in (1..levels.len()).rev() {
            let domain = &self.variables.domains[level];
            let below: HashMap<_, u32> = levels[level - 1].iter().copied().zip(0..).collect();
            let (mut numbers, mut values) = (vec![None; domain.values().count()], Vec::new());
            let mut nodes = Vec::new();
            for &node in &levels[level] {
                let edges = self.store.edges(node).iter().map(|edge| {
                    let number = numbers[edge.value.index()].get_or_insert_with(|| {
                        values.push(domain.counts(edge.value).to_vec());
                        values.len() as u32 - 1
                    });
                    (*number, below[&edge.child])
                });
                nodes.push(edges.collect());
            }
            layers.push(Layer { places: domain.places.clone(), values, nodes });
        }
        Ok(layers)
    }
}
