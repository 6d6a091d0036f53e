//! Keeps one of several transitions that have the same arcs.
//!
//! Each marking keeps its successors; only the names on the edges, and their number, change. Quasi-liveness
//! is kept too, but no lifted run would fire the duplicate to show it.

use petrace_contract::{Session, Stop};
use petrace_model::HashSet;

use super::Class::*;
use super::{Effort, Lifting, Rule, Scope, WorkingNet};
use crate::reduce::net::Fate;

pub const RULE: Rule = Rule {
    name: "duplicate transitions",
    preserves: &[
        Reachability,
        Bound,
        Deadlock,
        OneSafe,
        StableMarking,
        Live,
        Reversible,
        Bounded,
        Ltl,
        LtlWithNext,
        Ctl,
        CtlWithNext,
    ],
    lifting: Lifting::AsItIs,
    effort: Effort::Low,
    scope: Scope::Net(apply),
};

fn apply(net: &mut WorkingNet, _: &mut Session) -> Result<usize, Stop> {
    let mut seen = HashSet::with_capacity_and_hasher(net.transition_count, Default::default());
    let is_duplicate = |net: &WorkingNet, each| !seen.insert(net.arcs(each).copied().collect::<Vec<_>>());
    Ok(net.remove_transitions(is_duplicate, Fate::Spare))
}
