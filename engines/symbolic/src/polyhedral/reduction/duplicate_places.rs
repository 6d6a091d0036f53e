//! Duplicate places: two places that every transition changes alike always differ by the same number of tokens.
//! The fuller one goes, and what a transition asked of it is asked of the other.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{Connection, HashMap, PlaceId, Tokens};

use super::{Equation, Reducer, needing};

pub fn merge(reducer: &mut Reducer, _: &mut Session) -> Result<bool, Stop> {
    let mut columns: IndexVec<PlaceId, Vec<_>> = index_vec![Vec::new(); reducer.places.len()];
    for (transition, arcs) in reducer.firing() {
        for arc in arcs.iter().filter(|arc| arc.changes() && reducer.is_pliable(arc.place)) {
            columns[arc.place].push((transition, arc.effect()));
        }
    }
    let changing = columns.indices().filter(|&place| !columns[place].is_empty());
    let mut emptiest = HashMap::default();
    let mut twins: IndexVec<PlaceId, Option<(PlaceId, Tokens)>> = index_vec![None; columns.len()];
    for gone in changing.sorted_by_key(|&place| reducer.places[place].initial) {
        let kept = *emptiest.entry(&columns[gone]).or_insert(gone);
        if kept != gone {
            let surplus = reducer.places[gone].initial - reducer.places[kept].initial;
            twins[gone] = Some((kept, surplus));
            reducer.record(Equation::Duplicate { kept, gone, surplus });
        }
    }

    for arcs in &mut reducer.arcs {
        let demand =
            |arc: &Connection| twins[arc.place].map(|twin| (twin.0, arc.take.saturating_sub(twin.1)));
        for (kept, need) in arcs.iter().filter_map(demand).filter(|each| each.1 > 0).collect_vec() {
            match arcs.binary_search_by_key(&kept, |arc| arc.place) {
                Ok(at) => arcs[at] = needing(&arcs[at], need.max(arcs[at].take))?,
                Err(at) => arcs.insert(at, needing(&Connection::to(kept), need)?),
            }
        }
    }
    reducer.drop_arcs_to_gone_places();
    Ok(twins.iter().any(Option::is_some))
}
