//! The fewest and the most tokens in each place, over a set.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{HashMap, PlaceId, Tokens};

use super::store::Node;
use super::{Forest, Set};
use crate::clock::Outcome;

#[derive(Clone, Copy)]
pub struct Extremes<T> {
    pub least: T,
    pub most: T,
}

impl<T: Ord + Copy> Extremes<T> {
    pub(super) fn include(&mut self, least: T, most: T) {
        *self = Self { least: self.least.min(least), most: self.most.max(most) };
    }
}

const UNSEEN: Extremes<Tokens> = Extremes { least: Tokens::MAX, most: 0 };

impl Forest<'_> {
    /// The extremes of each place over `set`, which is not empty.
    pub fn place_extremes(&mut self, set: &Set) -> Outcome<IndexVec<PlaceId, Extremes<Tokens>>> {
        let (layers, mut extremes) = (self.layers(set)?, index_vec![UNSEEN; self.variables.seats.len()]);
        for (layer, domain) in layers.iter().zip(&self.variables.domains) {
            let mut taken = vec![false; domain.values().count()];
            for edge in layer.iter().flat_map(|&node| self.store.edges(node)) {
                if !std::mem::replace(&mut taken[edge.value.index()], true) {
                    for (&place, &tokens) in domain.places.iter().zip(domain.counts(edge.value)) {
                        extremes[place].include(tokens, tokens);
                    }
                }
            }
        }
        let split =
            extremes.indices().filter(|&place| self.variables.levels(place).count() > 1).collect_vec();
        if !split.is_empty() {
            for (&place, found) in split.iter().zip(self.extremes_of_digits(&layers, &split)?) {
                extremes[place] = found;
            }
        }
        Ok(extremes)
    }

    /// One pass from the bottom up, in which each node has a row with the extremes of all these places.
    fn extremes_of_digits(
        &mut self,
        layers: &[Vec<Node>],
        places: &[PlaceId],
    ) -> Outcome<Vec<Extremes<Tokens>>> {
        let width = places.len();
        let mut below = vec![Extremes { least: 0, most: 0 }; width];
        let mut added = vec![0; width];
        for (level, [children, nodes]) in (1..).zip(layers.array_windows()) {
            self.check_room((children.len() + nodes.len()) * (width + 1) * size_of_val(&UNSEEN))?;
            let starts: HashMap<Node, usize> = children.iter().copied().zip((0..).step_by(width)).collect();
            let column = |place| places.binary_search(place).ok();
            let columns = self.variables.domains[level].places.iter().map(column).collect_vec();
            let mut rows = vec![UNSEEN; nodes.len() * width];
            added.fill(0);
            for (&node, row) in nodes.iter().zip(rows.chunks_mut(width)) {
                self.work(self.store.edges(node).len() * width.div_ceil(16))?;
                let domain = &self.variables.domains[level];
                for edge in self.store.edges(node) {
                    for (column, digit) in columns.iter().zip(domain.counts(edge.value)) {
                        column.iter().for_each(|&column| added[column] = digit << domain.shift);
                    }
                    for ((own, child), added) in row.iter_mut().zip(&below[starts[&edge.child]..]).zip(&added)
                    {
                        own.include(child.least + added, child.most + added);
                    }
                }
            }
            below = rows;
        }
        Ok(below)
    }
}
