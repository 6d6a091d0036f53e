//! The open-set proviso (Bošnački, Leue and Lluch Lafuente), which keeps stubborn sets from postponing an aim
//! for ever, in any order of search.
//!
//! A state is *anchored* if it is known to lead to one whose set postpones nothing. A set that postpones will do
//! if it leads to an anchored state, or to one that is expanded later: so every state leads to an anchored one.

use fixedbitset::FixedBitSet;

use crate::{Edge, StateId};

#[derive(Default)]
pub struct Proviso {
    expanded: FixedBitSet,
    anchored: FixedBitSet,
}

impl Proviso {
    /// Takes note of an expansion. Returns whether the state has to be expanded in full after all.
    pub fn objects<Label>(&mut self, state: StateId, postpones: bool, edges: &[Edge<Label>]) -> bool {
        let targets = || edges.iter().map(|edge| edge.target.index());
        self.expanded.grow_and_insert(state.index());
        let is_anchored = !postpones || targets().any(|target| self.anchored.contains(target));
        let objects = !is_anchored && targets().all(|target| self.expanded.contains(target));
        if is_anchored || objects {
            self.anchored.grow_and_insert(state.index());
        }
        objects
    }
}
