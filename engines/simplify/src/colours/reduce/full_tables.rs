//! Constant places that hold every colour.
//!
//! Reading one token there always succeeds, so the arc can go, and often its variable with it. This changes
//! neither the markings nor which transitions they enable.

use petrace_model::{ColouredNet, ColouredPlace, Flow, Multiset};

use super::Workbench;

/// The most colours to list in checking a place that does not simply start with `all`.
const MOST_LISTED: u128 = 1 << 12;

pub fn apply(bench: &mut Workbench) -> bool {
    let mut changed = false;
    for (id, place) in bench.net.places.iter_enumerated() {
        let is_read_once = |flow: &Flow| flow.place == id && flow.take.single_token().is_some();
        if bench.flows_of(id).all(|(_, flow)| flow.only_reads())
            && bench.flows_of(id).any(|(_, flow)| is_read_once(flow))
            && holds_every_colour(bench.net, place)
        {
            for transition in &mut bench.transitions {
                changed |= transition.retain_flows(bench.net, |flow| !is_read_once(flow));
            }
        }
    }
    changed
}

fn holds_every_colour(net: &ColouredNet, ColouredPlace { sort, initial }: &ColouredPlace) -> bool {
    initial.summands().iter().any(|(_, summand)| matches!(summand, Multiset::All(all) if all == sort))
        || net.most_colours(initial) <= MOST_LISTED
            && net.closed_bag(initial).is_ok_and(|bag| bag.iter().len() as u128 == net.sort_size(sort))
}
