//! Removes a transition whose work two others do in turn, or one other by firing several times.
//!
//! They can do so whenever it is enabled, so the same markings are reached from each, and the same ones are
//! deadlocks. The marking in between may be one that a temporal formula notices.

use petrace_contract::{Session, Stop};
use petrace_model::{HashMap, TransitionId};

use super::Class::{Bound, Bounded, Deadlock, OneSafe, Reachability, Reversible, StableMarking};
use super::{Effort, Lifting, Rule, Scope, WorkingNet};
use crate::reduce::arcs::{composed, does_at_most, fingerprint};
use crate::reduce::net::Fate;

pub const RULE: Rule = Rule {
    name: "composed transitions",
    preserves: &[Reachability, Bound, Deadlock, OneSafe, StableMarking, Reversible, Bounded],
    lifting: Lifting::AsItIs,
    effort: Effort::Medium,
    scope: Scope::Net(apply),
};

/// How many first steps are tried for each input place.
const MOST_FIRST_STEPS: usize = 32;

fn apply(net: &mut WorkingNet, session: &mut Session) -> Result<usize, Stop> {
    let is_plain = |&each: &TransitionId| net.arcs(each).all(|arc| net.is_plain(arc.place));
    let plain: Vec<TransitionId> = net.transition_ids().filter(is_plain).collect();
    let mut fingerprints = net.for_transitions(0);
    let mut by_effect = HashMap::default();
    // A first step needs no place that the whole does not, so it is found under its least shared input.
    let mut by_input = net.for_places(Vec::new());
    for &transition in &plain {
        fingerprints[transition] = fingerprint(net, transition);
        by_effect.entry(fingerprints[transition]).or_insert(transition);
        let input = net.guard(transition).map(|test| test.0).min_by_key(|&place| net.places[place].testers);
        if let Some(input) = input.filter(|&input| by_input[input].len() < MOST_FIRST_STEPS) {
            by_input[input].push(transition);
        }
    }

    let mut removed = 0;
    for whole in plain {
        let is_step = |step: TransitionId| step != whole && net.fate(step) == Fate::Present;
        let starts = |first: TransitionId| {
            let rest = fingerprints[whole].wrapping_sub(fingerprints[first]);
            let by_another = by_effect.get(&rest).map(|&second| (second, 1));
            let by_itself = repeats(net, whole, first).map(|times| (first, times - 1));
            by_another.into_iter().chain(by_itself).any(|(second, times)| {
                is_step(second)
                    && fingerprints[second].wrapping_mul(times) == rest
                    && composed(net, first, second, times)
                        .is_some_and(|both| does_at_most(net, whole, both.iter()))
            })
        };
        let mut first_steps = net.guard(whole).flat_map(|test| &by_input[test.0]);
        let mut tried = 0;
        let is_composed = first_steps.any(|&first| {
            tried += 1;
            is_step(first) && starts(first)
        });
        drop(first_steps);
        session.work(tried)?;
        if is_composed {
            net.remove_transition(whole, Fate::Spare);
            removed += 1;
        }
    }
    Ok(removed)
}

/// How often `step` would have to fire to match `whole`, judging by one place, if that is more than once.
fn repeats(net: &WorkingNet, whole: TransitionId, step: TransitionId) -> Option<u64> {
    let arc = net.arcs(step).find(|arc| arc.changes())?;
    let total = net.arc(whole, arc.place)?;
    Some(total.put.abs_diff(total.take) / arc.put.abs_diff(arc.take)).filter(|&times| times > 1)
}
