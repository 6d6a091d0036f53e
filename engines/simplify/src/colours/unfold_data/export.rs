//! The unfolding for other tools, which know of no run-time errors: there, one is a token in a place.
//!
//! A transition that is enabled where a binding errs moves one token from a *calm* place to an *alarm* place, and
//! changes nothing else. In a net without run-time errors none is ever enabled, so the state graph is the same.

use petrace_contract::Stop;
use petrace_model::{
    ArcKind, ColouredNet, Connection, Place, PlaceId, PtNet, Transition, TransitionId, Value,
};

use super::assembly::{Part, Unfolded};
use super::budget::Budget;
use super::cubes::{Cover, cubes};

pub struct Export {
    pub net: PtNet,
    /// What each place stands for: no colour, if it is never marked. If there are `errors`, the calm place and
    /// the alarm place follow.
    pub places: Vec<(PlaceId, Option<Value>)>,
    /// The binding that each of the first transitions fires.
    pub firings: Vec<(TransitionId, Vec<Option<Value>>)>,
    /// The binding whose error each of the others reports.
    pub errors: Vec<(TransitionId, Vec<Option<Value>>)>,
}

/// Propositions are left out, and so are their errors.
pub fn unfold_for_export(net: &ColouredNet, most_nodes: u64) -> Result<Export, Stop> {
    let Unfolded { mut net, cells, firings, errors, mut budget } =
        Unfolded::of(net, Budget::for_nodes(most_nodes), &mut |_| Ok(()))?;
    let (calm, alarm) = (net.places.next_idx(), net.places.next_idx() + 1);
    let raising = [Connection::arc(ArcKind::Input, calm, 1), Connection::arc(ArcKind::Output, alarm, 1)];
    let mut reported = Vec::new();
    for (Part { transition, binding }, condition) in errors {
        for cube in cubes(condition, Cover::Overlapping, &mut budget)? {
            budget.add_nodes(1)?;
            net.transitions.push(Transition::new(cube.arcs().chain(raising).collect())?);
            reported.push((transition, binding.clone()));
        }
    }
    // A format without inhibitor arcs can do without them where the place has a capacity.
    let tested = net.connections().filter(|(_, arc)| arc.inhibit.is_some()).map(|(_, arc)| arc.place);
    tested.collect::<Vec<_>>().into_iter().for_each(|cell| net.places[cell].capacity = cells.bounds[cell]);
    if !reported.is_empty() {
        net.places.extend([1, 0].map(|initial| Place { initial, capacity: None }));
    }
    Ok(Export {
        net: PtNet { origins: None, ..net },
        places: cells.iter().map(|(place, colour)| (place, colour.cloned())).collect(),
        firings: firings.into_iter().map(|part| (part.transition, part.binding)).collect(),
        errors: reported,
    })
}
