//! Berthelot's post-agglomeration: the consumers of a place fire right after its producers.
//!
//! A consumer needs nothing but this place, no question sees it fire, and what it adds disables nothing. So
//! each run can be reordered to empty the place at once, and a marking with tokens there is no deadlock. That
//! only takes unseen steps out, and finitely many in a row, so LTL without `next` cannot tell. One consumer
//! commutes with all else, which keeps the branching for CTL too.
//! With several consumers the choice between them is made earlier than before, which CTL can tell.

use petrace_model::PlaceId;

use super::Class::{Bound, Ctl, Deadlock, Live, Ltl, OneSafe, QuasiLive, Reachability, StableMarking};
use super::channel::{Channel, can_hasten};
use super::{Effort, Lifting, Link, Rule, Scope, WorkingNet};

pub const RULE: Rule = Rule {
    name: "post-agglomeration",
    preserves: &[Reachability, Bound, Deadlock, OneSafe, StableMarking, QuasiLive, Live, Ltl, Ctl],
    lifting: Lifting::ByRecipes,
    effort: Effort::Low,
    scope: Scope::Place(with_one_consumer),
};

pub const WITH_CHOICE: Rule = Rule {
    name: "post-agglomeration with choice",
    preserves: &[Reachability, Bound, Deadlock, OneSafe, StableMarking, QuasiLive, Live, Ltl],
    scope: Scope::Place(with_several_consumers),
    ..RULE
};

fn candidate(net: &WorkingNet, place: PlaceId, links: &[Link]) -> Option<Channel> {
    Channel::at(net, place, links)
        .filter(|channel| channel.consumers.iter().all(|&each| can_hasten(net, each, place)))
}

fn with_one_consumer(net: &mut WorkingNet, place: PlaceId, links: &[Link]) -> bool {
    candidate(net, place, links).is_some_and(|channel| channel.consumers.len() == 1 && channel.fuse(net))
}

fn with_several_consumers(net: &mut WorkingNet, place: PlaceId, links: &[Link]) -> bool {
    candidate(net, place, links)
        .is_some_and(|channel| channel.consumers.len() > 1 && channel.pairs_firings(net) && channel.fuse(net))
}
