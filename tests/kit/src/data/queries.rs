//! Random questions about nets with data.

use fastrand::Rng;
use petrace_model::{ColouredNet, Condition, Observer, Query, QueryKind, Sum};

use super::one_of;
use super::sorts::colours;
use crate::random::{Queries, map_atoms};

/// The question that is always asked.
pub fn no_error() -> Query {
    Query::Invariant(Condition::at_most(Sum::observing(Observer::RunTimeError), 0))
}

/// A few questions of the given kinds, some of them about single colours, propositions and run-time errors.
pub fn queries(rng: &mut Rng, net: &ColouredNet, kinds: &[QueryKind]) -> Vec<Query> {
    let count = one_of(rng, &[1, 1, 2, 4]);
    let draws = std::iter::repeat_with(|| {
        let kind = one_of(rng, kinds);
        if kind == QueryKind::Reachability && rng.u8(..4) == 0 {
            return no_error();
        }
        match (Queries { rng, places: net.places.len(), transitions: net.transitions.len() }).query(kind) {
            Query::Bound(sum) => Query::Bound(varied_sum(rng, net, sum)),
            query => map_atoms(&query, &mut |atom| match atom {
                Condition::Deadlock => Condition::Deadlock,
                _ if rng.u8(..3) == 0 => Condition::at_most(Sum::observing(observer(rng, net)), 0),
                Condition::AtMost(sum, limit) => {
                    Condition::at_most(varied_sum(rng, net, sum.clone()), *limit)
                }
                other => other.clone(),
            }),
        }
    });
    draws.filter(|query| kinds.contains(&query.kind())).take(count).collect()
}

fn observer(rng: &mut Rng, net: &ColouredNet) -> Observer {
    let propositions: Vec<_> = net.propositions().map(|each| Observer::Proposition(each.0)).collect();
    rng.choice(propositions).filter(|_| rng.u8(..6) > 0).unwrap_or(Observer::RunTimeError)
}

fn varied_sum(rng: &mut Rng, net: &ColouredNet, mut sum: Sum) -> Sum {
    match rng.u8(..8) {
        0 => sum.observers.push((observer(rng, net), one_of(rng, &[-1, 1, 2]))),
        1 | 2 => {
            if let Some((place, factor)) = sum.places.pop() {
                sum.colours.push((place, one_of(rng, &colours(net, &net.places[place].sort)), factor));
            }
        }
        _ => {}
    }
    sum
}
