//! Removes the transitions that cannot help to reach what the questions look for.
//!
//! A transition helps if it moves a count the way that a question, or the guard of another that helps, wants
//! it. Leaving the others out of a run keeps each such count at least as favourable at every step. But they
//! may be all that keeps a marking from being a deadlock, or lets a run linger, so no temporal logic is preserved.

use index_vec::IndexVec;
use petrace_model::TransitionId;

use super::Class::{Bound, OneSafe, Reachability, StableMarking};
use super::{Effort, Lifting, Rule, Scope, WorkingNet};
use crate::reduce::net::{Fate, Interest};

pub const RULE: Rule = Rule {
    name: "slicing",
    preserves: &[Reachability, Bound, OneSafe, StableMarking],
    lifting: Lifting::AsItIs,
    effort: Effort::Low,
    scope: Scope::Net(|net, _| Ok(keep_influences(net, Vec::new(), |interest| interest))),
};

/// Any change of a place that matters counts as influence.
pub fn either_way(interest: Interest) -> Interest {
    if interest.any() { Interest::BOTH } else { interest }
}

/// Removes every transition but the [`influences`], and returns how many it removed.
pub fn keep_influences(
    net: &mut WorkingNet,
    kept: Vec<TransitionId>,
    widen: fn(Interest) -> Interest,
) -> usize {
    let is_kept = influences(net, kept, widen);
    net.remove_transitions(|_, each| !is_kept[each], Fate::Spare)
}

/// The transitions `kept`, and those that influence them or the questions. `widen` gives the changes that
/// count as influence, for each interest.
pub fn influences(
    net: &WorkingNet,
    kept: Vec<TransitionId>,
    widen: fn(Interest) -> Interest,
) -> IndexVec<TransitionId, bool> {
    let mut is_kept = net.for_transitions(false);
    let mut interests = net.for_places(Interest::default());
    let tests = |transition| net.guard(transition).map(|(place, window)| (place, Interest::of(window)));
    let mut pending: Vec<_> = net.place_ids().map(|place| (place, net.places[place].observed)).collect();
    for transition in kept {
        is_kept[transition] = true;
        pending.extend(tests(transition));
    }
    while let Some((place, interest)) = pending.pop() {
        let interest = interests[place].or(widen(interest));
        if std::mem::replace(&mut interests[place], interest) != interest {
            for (transition, arc) in net.links(place) {
                let influences = (interest.more && arc.may_raise()) || (interest.fewer && arc.may_lower());
                if influences && !std::mem::replace(&mut is_kept[transition], true) {
                    pending.extend(tests(transition));
                }
            }
        }
    }
    is_kept
}
