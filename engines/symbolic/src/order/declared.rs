//! Sequences that follow what the net's author wrote down. Without such a hint they are the file's order.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{PlaceId, PtNet};

use super::grouping::Grouping;
use super::hypergraph::Sequence;

/// Unit by unit, depth first.
pub fn by_units(net: &PtNet, variables: &Grouping) -> Sequence {
    let mut ranks: IndexVec<PlaceId, usize> = index_vec![0; net.places.len()];
    if let Some(tree) = &net.units {
        let (mut pending, mut rank) = (vec![tree.root], 0);
        while let Some(unit) = pending.pop() {
            rank += 1;
            tree.units[unit].places.iter().for_each(|&place| ranks[place] = rank);
            pending.extend(tree.units[unit].subunits.iter().rev());
        }
    }
    sorted_by(variables, |place| ranks[place])
}

/// Colour by colour, so that all that concerns one process or one resource lies together. A tuple goes with
/// its first component, or with its `last`.
pub fn by_colours(net: &PtNet, variables: &Grouping, last: bool) -> Sequence {
    sorted_by(variables, |place| {
        let mut colour =
            net.origins.as_ref().map(|origins| origins[place].colour.to_vec()).unwrap_or_default();
        if last {
            colour.reverse();
        }
        colour
    })
}

fn sorted_by<K: Ord>(variables: &Grouping, key: impl Fn(PlaceId) -> K) -> Sequence {
    variables.indices().sorted_by_cached_key(|&variable| key(variables[variable][0])).collect()
}
