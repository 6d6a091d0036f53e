//! Removes the transitions that change no marking.
//!
//! The same markings stay reachable. But such a transition can keep a marking from being a deadlock, and a
//! run can linger on it for ever.

use super::Class::{Bound, Bounded, OneSafe, Reachability, StableMarking};
use super::{Effort, Lifting, Rule, Scope};
use crate::reduce::net::Fate;

pub const RULE: Rule = Rule {
    name: "idle transitions",
    preserves: &[Reachability, Bound, OneSafe, StableMarking, Bounded],
    lifting: Lifting::AsItIs,
    effort: Effort::Low,
    scope: Scope::Net(|net, _| {
        Ok(net.remove_transitions(|net, each| !net.arcs(each).any(|arc| arc.changes()), Fate::Spare))
    }),
};
