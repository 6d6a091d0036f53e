//! Which places share a variable. Places that are never marked together, or that determine each other, take
//! no more values together than apart, and a shorter diagram is cheaper to walk and easier to order.
//!
//! A variable holds the full counts of its places, so a wrong hint costs only time.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{PlaceId, PtNet};
use petrace_toolbox::linear::PlaceInvariant;

use super::hypergraph::Variable;
use crate::rules::Rules;

/// A value lists a count for each place, so a variable's table grows with the square of this.
const MOST_PLACES: usize = 256;

/// Each place that is not constant, once.
pub type Grouping = IndexVec<Variable, Vec<PlaceId>>;

pub fn single_places(rules: &Rules) -> Grouping {
    disjoint(rules, [])
}

pub fn by_units(net: &PtNet, rules: &Rules) -> Grouping {
    let units = net.units.iter().filter(|tree| tree.declared_safe).flat_map(|tree| &tree.units);
    disjoint(rules, units.map(|unit| unit.places.clone()))
}

/// Of invariants that overlap, the one that looks most like a process wins over the one that looks like a
/// shared resource: fewer transitions touch it, for its size.
pub fn by_invariants(net: &PtNet, rules: &Rules, invariants: &[PlaceInvariant]) -> Grouping {
    let qualifies = |invariant: &&PlaceInvariant| {
        let excludes = |&(_, weight): &(_, i64)| weight > 0 && 2 * i128::from(weight) > invariant.total;
        invariant.weights.len() == 2 || invariant.weights.iter().all(excludes)
    };
    let by_place = net.connections_by_place();
    let bustle = |places: &Vec<PlaceId>| {
        let touching = places.iter().flat_map(|&place| &by_place[place]).map(|each| each.0);
        touching.sorted_unstable().dedup().count() * 64 / places.len().max(1)
    };
    let supports =
        invariants.iter().filter(qualifies).map(|each| each.weights.iter().map(|term| term.0).collect_vec());
    disjoint(rules, supports.sorted_by_cached_key(bustle))
}

/// Takes what is left of each group if that is most of it, and gives the other places a variable each.
fn disjoint(rules: &Rules, groups: impl IntoIterator<Item = Vec<PlaceId>>) -> Grouping {
    let mut is_taken: IndexVec<PlaceId, bool> = index_vec![false; rules.is_constant.len()];
    let mut variables = Vec::new();
    for mut group in groups.into_iter().chain(is_taken.indices().map(|place| vec![place])) {
        group.retain(|&place| !rules.is_constant[place]);
        let left = group.iter().copied().filter(|&place| !is_taken[place]).collect_vec();
        if left.len() * 2 > group.len() {
            left.iter().for_each(|&place| is_taken[place] = true);
            variables.extend(left.chunks(MOST_PLACES).map(<[_]>::to_vec));
        }
    }
    variables.into_iter().sorted_unstable().collect()
}
