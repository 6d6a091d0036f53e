//! Sequences that follow what the net's author wrote down. Without such a hint they are the file's order.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{PlaceId, PtNet};

use super::hypergraph::{Hypergraph, Sequence};

/// Unit by unit, depth first.
pub fn by_units(net: &PtNet, graph: &Hypergraph) -> Sequence {
    let mut ranks: IndexVec<PlaceId, usize> = index_vec![0; net.places.len()];
    if let Some(tree) = &net.units {
        let (mut pending, mut rank) = (vec![tree.root], 0);
        while let Some(unit) = pending.pop() {
            rank += 1;
            tree.units[unit].places.iter().for_each(|&place| ranks[place] = rank);
            pending.extend(tree.units[unit].subunits.iter().rev());
        }
    }
    sorted_by(graph, |place| ranks[place])
}

/// Colour by colour, so that all that concerns one process or one resource lies together. A tuple goes with
/// its first component in one sequence, and with its last in the other.
pub fn by_colours(net: &PtNet, graph: &Hypergraph) -> impl Iterator<Item = Sequence> {
    let colour = |place: PlaceId| net.origins.as_ref().map_or(&[][..], |origins| &origins[place].colour);
    let by_first = sorted_by(graph, colour);
    let by_last = sorted_by(graph, |place| colour(place).iter().rev().collect_vec());
    [by_first, by_last].into_iter()
}

fn sorted_by<K: Ord>(graph: &Hypergraph, key: impl Fn(PlaceId) -> K) -> Sequence {
    graph.variables.indices().sorted_by_cached_key(|&variable| key(graph.variables[variable][0])).collect()
}
