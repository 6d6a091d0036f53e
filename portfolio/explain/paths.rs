//! Breadth-first search in any graph whose edges are firings.

use std::hash::Hash;

use indexmap::IndexMap;
use petrace_model::{Firing, Trace, Witness};
use rustc_hash::FxBuildHasher;

/// The nodes reached so far, in order, each with the edge that first reached it. An edge with no firing is a
/// deadlock's repeating itself.
pub(super) struct Tree<'g, N>(IndexMap<N, (usize, Option<&'g Firing>), FxBuildHasher>);

impl<'g, N: Copy + Eq + Hash> Tree<'g, N> {
    /// Stops at the first node that is `wanted`, and gives its position.
    pub fn grow<Edges: IntoIterator<Item = (Option<&'g Firing>, N)>>(
        start: N,
        mut edges: impl FnMut(N) -> Edges,
        mut wanted: impl FnMut(N) -> bool,
        most_nodes: usize,
    ) -> (Self, Option<usize>) {
        let mut reached = IndexMap::from_iter([(start, (0, None))]);
        let mut position = 0;
        while let Some((&node, _)) = reached.get_index(position).filter(|_| position < most_nodes) {
            if wanted(node) {
                return (Self(reached), Some(position));
            }
            for (firing, target) in edges(node) {
                reached.entry(target).or_insert((position, firing));
            }
            position += 1;
        }
        (Self(reached), None)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn node(&self, position: usize) -> N {
        self.0.keys()[position]
    }

    pub fn position(&self, node: N) -> Option<usize> {
        self.0.get_index_of(&node)
    }

    pub fn parent(&self, position: usize) -> usize {
        self.0[position].0
    }

    pub fn path_to(&self, position: usize) -> Vec<Firing> {
        let back = std::iter::successors(Some(position), |&each| Some(self.parent(each)))
            .take_while(|&each| each > 0);
        let mut path: Vec<_> = back.filter_map(|each| self.0[each].1.cloned()).collect();
        path.reverse();
        path
    }
}

/// The run with its cycle entered as early as it can be. Without a cycle it is a path.
pub(super) fn run(
    mut stem: Vec<Firing>,
    mut cycle: Vec<Firing>,
    is_closed: impl Fn(&Witness) -> bool,
) -> Witness {
    let lasso = |stem: &[Firing], cycle: &[Firing]| Witness::Lasso {
        stem: stem.iter().cloned().collect(),
        cycle: cycle.iter().cloned().collect(),
    };
    if cycle.is_empty() {
        return Witness::Path(Trace::from_iter(stem));
    }
    let mut shortest = lasso(&stem, &cycle);
    while stem.pop().is_some_and(|last| Some(&last) == cycle.last()) {
        cycle.rotate_right(1);
        // With a reset arc, one firing may lead to the same marking from two different ones.
        match lasso(&stem, &cycle) {
            shorter if is_closed(&shorter) => shortest = shorter,
            _ => break,
        }
    }
    shortest
}
