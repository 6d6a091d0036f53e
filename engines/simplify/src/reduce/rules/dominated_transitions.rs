//! Removes a transition if another has the same effect, and is enabled whenever it is.
//!
//! Each marking keeps its successors, so the two nets are bisimilar.

use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{Connection, TransitionId};

use super::Class::*;
use super::{Effort, Lifting, Rule, Scope, WorkingNet};
use crate::reduce::arcs::{does_at_most, fingerprint};
use crate::reduce::net::Fate;

pub const RULE: Rule = Rule {
    name: "dominated transitions",
    preserves: &[
        Reachability,
        Bound,
        Deadlock,
        OneSafe,
        StableMarking,
        Reversible,
        Bounded,
        Ltl,
        LtlWithNext,
        Ctl,
        CtlWithNext,
    ],
    lifting: Lifting::AsItIs,
    effort: Effort::Medium,
    scope: Scope::Net(apply),
};

/// A transition is compared with this many of the same effect: those with the least to ask.
const MOST_RIVALS: usize = 64;

fn apply(net: &mut WorkingNet, session: &mut Session) -> Result<usize, Stop> {
    let demand = |each| net.arcs(each).map(Connection::need).fold(0, u64::saturating_add);
    let by_effect = net.transition_ids().map(|each| (fingerprint(net, each), demand(each), each));
    let mut dominated = net.for_transitions(false);
    for alike in by_effect.sorted_unstable().collect_vec().chunk_by(|one, other| one.0 == other.0) {
        for &(_, _, transition) in alike {
            let mut rivals = alike.iter().map(|rival| rival.2).take(MOST_RIVALS);
            let dominates = |rival: TransitionId| {
                rival != transition && !dominated[rival] && does_at_most(net, transition, net.arcs(rival))
            };
            dominated[transition] = rivals.any(dominates);
            session.work(alike.len().min(MOST_RIVALS) as u64)?;
        }
    }
    Ok(net.remove_transitions(|_, each| dominated[each], Fate::Spare))
}
