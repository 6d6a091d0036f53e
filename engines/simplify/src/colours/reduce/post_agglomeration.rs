//! Post-agglomeration (Berthelot; for coloured nets, Haddad and Evangelista).
//!
//! An empty, unobserved place has one consumer, which takes any one token there, needs nothing else, and puts
//! nothing where the questions look. It may as well fire the moment that a token arrives, so it is appended to
//! each producer. This preserves reachability, bounds, deadlock, and CTL and LTL without next.

use itertools::Itertools;
use petrace_model::PlaceId;

use super::Workbench;
use super::workbench::Order;

pub fn apply(bench: &mut Workbench) -> bool {
    bench.net.places.indices().filter(|&place| agglomerate(bench, place).is_some()).count() > 0
}

fn agglomerate(bench: &mut Workbench, place: PlaceId) -> Option<()> {
    let (consumer, _) = bench.flows_of(place).filter(|(_, flow)| flow.takes()).exactly_one().ok()?;
    let transition = &bench.transitions[consumer].transition;
    let mut others = transition.flows().iter().filter(|flow| flow.place != place);
    let is_free = transition.guard.conjuncts().is_empty() && others.all(|flow| !flow.takes());
    is_free.then(|| bench.inline(consumer, place, Order::After))?
}
