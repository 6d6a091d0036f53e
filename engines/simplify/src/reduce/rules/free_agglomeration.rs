//! Thierry-Mieg's free agglomeration: pre-agglomeration of producers that compete for their inputs.
//!
//! Delaying a producer only leaves more tokens behind, so whatever could be reached still can. But a token
//! can no longer be committed to a dead end, so deadlocks and liveness are lost.

use petrace_model::PlaceId;

use super::Class::{Bound, OneSafe, Reachability, StableMarking};
use super::channel::{Channel, can_delay};
use super::{Effort, Lifting, Link, Rule, Scope, WorkingNet};

pub const RULE: Rule = Rule {
    name: "free agglomeration",
    preserves: &[Reachability, Bound, OneSafe, StableMarking],
    lifting: Lifting::ByRecipes,
    effort: Effort::Low,
    scope: Scope::Place(apply),
};

fn apply(net: &mut WorkingNet, place: PlaceId, links: &[Link]) -> bool {
    Channel::at(net, place, links).is_some_and(|channel| {
        channel.pairs_firings(net)
            && channel.producers.iter().all(|producer| can_delay(net, producer.0, place))
            && channel.fuse(net)
    })
}
