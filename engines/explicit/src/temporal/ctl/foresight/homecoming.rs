//! A way home: transitions that cannot fire for ever, and so lead every marking to one that enables none of them.
//!
//! What holds in all such *resting* markings can be reached from everywhere. If the only one is the initial
//! marking, the net is reversible, and each `EF` has one value in all reachable markings: a single path then
//! settles `AG EF`, however many markings there are.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use petrace_model::{Condition, PlaceId, Sum, TransitionId};
use petrace_toolbox::firing::{CompiledNet, Effect};

use super::future::Effort;
use super::repetition::{may_balance, sustained};
use super::shadow::Shadow;

/// Holds in the resting markings, if a way home is found. It leaves out what the initial marking enables and,
/// if the rest may still cycle, the detours.
pub fn resting(shadow: &Shadow, effort: &mut Effort) -> Option<Condition> {
    let net = &shadow.compiled;
    let is_homeward = |&each: &TransitionId| {
        net.effects[each].iter().any(Effect::may_lower)
            && !net.guards[each].iter().all(|guard| guard.is_met(&net.initial))
    };
    let mut way = FixedBitSet::with_capacity(net.transition_count());
    way.extend(net.transitions().filter(is_homeward).map(TransitionId::index));
    let mut cycling = sustained(net, way.clone());
    if may_balance(shadow, &cycling, effort) != Some(false) {
        cycling.difference_with(&shortest_ways(net));
        way.difference_with(&cycling);
        may_balance(shadow, &sustained(net, way.clone()), effort).filter(|cycles| !cycles)?;
    }
    Some(!Condition::fireable(way.ones().map(TransitionId::new)))
}

/// Every marking but the initial one satisfies one of these.
pub fn away(net: &CompiledNet) -> [Condition; 3] {
    let (marked, empty): (Vec<_>, Vec<_>) = net.initial.indices().partition(|&place| net.initial[place] > 0);
    let tokens = |place: &PlaceId| i128::from(net.initial[*place]);
    let lacks =
        Condition::any(marked.iter().map(|place| Condition::at_most(Sum::of([*place]), tokens(place) - 1)));
    let exceeds = !Condition::at_most(Sum::of(marked.iter().copied()), marked.iter().map(tokens).sum());
    let has_strays = Condition::at_least(Sum::of(empty), 1);
    let without_strays = |other: Condition| Condition::all([!has_strays.clone(), other]);
    [has_strays.clone(), without_strays(exceeds), without_strays(lacks)]
}

/// For each place that starts empty, the transitions that take its tokens home in the fewest steps.
fn shortest_ways(net: &CompiledNet) -> FixedBitSet {
    let feeders = net.transitions_by_effect(Effect::may_raise);
    let mut distances: IndexVec<PlaceId, _> =
        net.initial.iter().map(|&tokens| (tokens > 0).then_some(0)).collect();
    // How many of each transition's outputs have no known way home.
    let mut stranded: IndexVec<TransitionId, usize> = index_vec![0; net.transition_count()];
    for place in distances.indices().filter(|&place| distances[place].is_none()) {
        feeders[place].iter().for_each(|&feeder| stranded[feeder] += 1);
    }
    let mut ready: VecDeque<_> =
        net.transitions().filter(|&each| stranded[each] == 0).map(|each| (each, 1)).collect();
    let mut shortest = FixedBitSet::with_capacity(net.transition_count());
    while let Some((transition, distance)) = ready.pop_front() {
        for place in
            net.effects[transition].iter().filter(|effect| effect.may_lower()).map(|effect| effect.place)
        {
            if distances[place].is_none() {
                distances[place] = Some(distance);
                for &feeder in &feeders[place] {
                    stranded[feeder] -= 1;
                    ready.extend((stranded[feeder] == 0).then_some((feeder, distance + 1)));
                }
            }
            if distances[place] == Some(distance) {
                shortest.insert(transition.index());
            }
        }
    }
    shortest
}
