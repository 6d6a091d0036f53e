//! Random questions about coloured nets.

use fastrand::Rng;
use petrace_model::{ColouredNet, Condition, PlaceId, Query, QueryKind, Sum};

use super::unfolding::{colours, map_sums};
use crate::random::Queries;

/// A few questions of the given kinds. In one list of four, some name single colours.
pub fn queries(rng: &mut Rng, net: &ColouredNet, kinds: &[QueryKind]) -> Vec<Query> {
    let count = [1, 2, 4, 6][rng.usize(..4)];
    let names_colours = rng.u8(..4) == 0;
    let draws = std::iter::repeat_with(|| {
        let kind = kinds[rng.usize(..kinds.len())];
        let query = Queries { rng, places: net.places.len(), transitions: net.transitions.len() }.query(kind);
        let mut name_colour = |sum: &Sum| {
            let mut sum = sum.clone();
            while names_colours && rng.bool() {
                let (place, factor) = match sum.places.last() {
                    Some(&term) if rng.u8(..4) > 0 => sum.places.pop().unwrap_or(term),
                    _ => (PlaceId::new(rng.usize(..net.places.len())), [-1, 1, 2][rng.usize(..3)]),
                };
                let colour = rng.choice(colours(net, &net.places[place].sort)).expect("no sort is empty");
                sum.colours.push((place, colour, factor));
            }
            sum
        };
        map_sums(&query, &mut name_colour, &Condition::clone)
    });
    draws.filter(|query| kinds.contains(&query.kind())).take(count).collect()
}
