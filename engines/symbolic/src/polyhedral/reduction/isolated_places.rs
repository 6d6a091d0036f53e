//! Places whose tokens do not depend on the rest of the net, and so only multiply the number of its markings.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{Connection, PlaceId};

use super::{Equation, Reducer};

/// A place that nothing changes. A transition that asks for more than it holds is dead.
pub fn constants(reducer: &mut Reducer, _: &mut Session) -> Result<bool, Stop> {
    let mut is_constant: IndexVec<PlaceId, bool> =
        reducer.places.indices().map(|place| reducer.is_pliable(place)).collect();
    reducer.firing().flat_map(|each| each.1).for_each(|arc| is_constant[arc.place] &= !arc.changes());
    let fails = |arc: &Connection| is_constant[arc.place] && arc.take > reducer.places[arc.place].initial;
    for (is_idle, arcs) in reducer.is_idle.iter_mut().zip(&reducer.arcs) {
        *is_idle |= arcs.iter().any(fails);
    }
    let constant = is_constant.indices().filter(|&place| is_constant[place]).collect_vec();
    Ok(isolate(reducer, &constant, false))
}

/// A place that only one transition touches, which does nothing but take a token from it.
pub fn sources_with_sinks(reducer: &mut Reducer, _: &mut Session) -> Result<bool, Stop> {
    let mut neighbours: IndexVec<PlaceId, usize> = index_vec![0; reducer.places.len()];
    reducer.firing().flat_map(|each| each.1).for_each(|arc| neighbours[arc.place] += 1);
    let sources = reducer.firing().filter_map(|(_, arcs)| match *arcs {
        [Connection { place, take: 1, put: 0, .. }] if neighbours[place] == 1 => Some(place),
        _ => None,
    });
    let sources = sources.filter(|&place| reducer.is_pliable(place)).collect_vec();
    Ok(isolate(reducer, &sources, true))
}

fn isolate(reducer: &mut Reducer, places: &[PlaceId], drains: bool) -> bool {
    for &gone in places {
        reducer.record(Equation::Isolated { gone, tokens: reducer.places[gone].initial, drains });
    }
    reducer.drop_arcs_to_gone_places();
    !places.is_empty()
}
