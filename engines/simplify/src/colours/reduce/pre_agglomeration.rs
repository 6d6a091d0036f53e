//! Pre-agglomeration (Berthelot; for coloured nets, Haddad and Pradat-Peyre).
//!
//! An empty, unobserved place has one producer, which puts one token there and nothing elsewhere, and takes nothing
//! where the questions look. Nothing else takes from its inputs, and any one of its tokens tells its whole binding,
//! so a binding stays enabled until it fires. It may as well wait until its token is wanted, so it is prefixed to
//! each consumer. This preserves reachability, bounds, deadlock, and CTL and LTL without next.

use itertools::Itertools;
use petrace_model::{Flow, PlaceId};

use super::Workbench;
use super::workbench::{Order, matched_variables};

pub fn apply(bench: &mut Workbench) -> bool {
    bench.net.places.indices().filter(|&place| agglomerate(bench, place).is_some()).count() > 0
}

fn agglomerate(bench: &mut Workbench, place: PlaceId) -> Option<()> {
    let (producer, _) = bench.flows_of(place).filter(|(_, flow)| flow.puts()).exactly_one().ok()?;
    let composite = &bench.transitions[producer];
    let variables = composite.transition.variables.len();
    let is_its_own_input = |flow: &Flow| {
        !flow.puts()
            && flow.take.single_token().is_some_and(|token| matched_variables(token).len() == variables)
            && bench.flows_of(flow.place).filter(|(_, other)| other.takes()).count() == 1
    };
    let mut others = composite.flows().iter().filter(|flow| flow.place != place).peekable();
    (others.peek().is_some() && others.all(is_its_own_input)).then_some(())?;
    let delayed = composite.originals().collect_vec();
    bench.inline(producer, place, Order::Before)?;
    bench.delayed.extend(delayed);
    Some(())
}
