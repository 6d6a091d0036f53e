//! Free agglomeration (Thierry-Mieg), on coloured nets.
//!
//! An empty, unobserved place has one producer, which puts one token there and nothing elsewhere, and takes
//! nothing where the questions look. It may as well wait until the token is wanted, so it is prefixed to each
//! consumer. This preserves reachability and bounds. A deadlock that firing it too early leads to is lost.

use itertools::Itertools;
use petrace_model::PlaceId;

use super::Workbench;
use super::workbench::Order;

pub fn apply(bench: &mut Workbench) -> bool {
    !bench.keeps_deadlocks
        && bench.net.places.indices().filter(|&place| agglomerate(bench, place).is_some()).count() > 0
}

fn agglomerate(bench: &mut Workbench, place: PlaceId) -> Option<()> {
    let (producer, _) = bench.flows_of(place).filter(|(_, flow)| flow.puts()).exactly_one().ok()?;
    let puts_only_there =
        bench.transitions[producer].flows().iter().all(|flow| flow.place == place || !flow.puts());
    puts_only_there.then(|| bench.inline(producer, place, Order::Before))?
}
