//! Berthelot's pre-agglomeration: the producers of a place wait until a consumer can follow.
//!
//! A producer feeds this place only, from hidden inputs that are its alone. Once enabled it stays so, it
//! disables nothing, no question sees it fire, and it cannot fire for ever on its own. So it commutes with
//! all else, which keeps the runs for LTL and even their branching for CTL, both without `next`. With several
//! producers, one of them may be left without a consumer to follow it, so they do not keep their liveness.

use petrace_model::{Connection, PlaceId};

use super::Class::{Bound, Ctl, Deadlock, Live, Ltl, OneSafe, QuasiLive, Reachability, StableMarking};
use super::channel::{Channel, can_delay};
use super::{Effort, Lifting, Link, Rule, Scope, WorkingNet};

pub const RULE: Rule = Rule {
    name: "pre-agglomeration",
    preserves: &[Reachability, Bound, Deadlock, OneSafe, StableMarking, QuasiLive, Live, Ltl, Ctl],
    lifting: Lifting::ThenFiresOn,
    effort: Effort::Low,
    scope: Scope::Place(|net, place, links| net.places[place].producers == 1 && apply(net, place, links)),
};

pub const WITH_CHOICE: Rule = Rule {
    name: "pre-agglomeration with choice",
    preserves: &[Reachability, Bound, Deadlock, OneSafe, StableMarking, Ltl, Ctl],
    scope: Scope::Place(|net, place, links| net.places[place].producers > 1 && apply(net, place, links)),
    ..RULE
};

fn apply(net: &mut WorkingNet, place: PlaceId, links: &[Link]) -> bool {
    let Some(channel) = Channel::at(net, place, links) else { return false };
    let is_own = |input: &Connection| net.is_hidden(input.place) && net.places[input.place].testers == 1;
    let can_wait = |&(producer, _): &_| {
        let mut inputs = net.arcs(producer).filter(|arc| arc.place != place).peekable();
        can_delay(net, producer, place) && inputs.peek().is_some() && inputs.all(is_own)
    };
    channel.pairs_firings(net) && channel.producers.iter().all(can_wait) && channel.fuse(net)
}
