//! Invariant after invariant (the P-chaining of Amparore, Beccuti and Donatelli).
//!
//! A level must remember a partial sum for each invariant that is begun and not finished. So the next one to
//! be finished is always that with the fewest variables missing, among those begun.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;

use super::hypergraph::{Hypergraph, Sequence, Variable};

/// `invariants` has a tie for each.
pub fn chain(invariants: &Hypergraph) -> Sequence {
    let mut missing = invariants.ties.iter().map(|tie| tie.members.len()).collect_vec();
    let untouched = missing.iter().enumerate().map(|(tie, &count)| (false, Reverse((count, tie))));
    let mut queue: BinaryHeap<_> = untouched.collect();
    let mut is_placed: IndexVec<Variable, bool> = index_vec![false; invariants.sizes.len()];
    let mut sequence = Sequence::new();
    while let Some((_, Reverse((_, tie)))) = queue.pop() {
        if missing[tie] == 0 {
            continue;
        }
        // Those that other invariants share come last, next to the rest of these.
        let members = invariants.ties[tie].members.iter().copied().filter(|&member| !is_placed[member]);
        for member in members.sorted_by_key(|&member| invariants.incident[member].len()) {
            is_placed[member] = true;
            sequence.push(member);
            for &other in &invariants.incident[member] {
                missing[other] -= 1;
                queue.push((true, Reverse((missing[other], other))));
            }
        }
    }
    sequence.extend(is_placed.indices().filter(|&variable| !is_placed[variable]));
    sequence
}
