//! Agglomeration: places between which *moves* shift single tokens become one place, which holds their sum.
//!
//! - In a *loop* the moves lead from each place to every other, so any division of the sum leads to any other.
//! - In a *chain* a move from `p` is all that fills the empty place `q`. Tokens can then wait in `p` until `q`
//!   needs them, and at the end any number of them can move on.
//!
//! Either way a run of the merged net can be followed, and then ended in any division.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{Connection, Overflow, PlaceId};
use petrace_toolbox::automaton::strongly_connected_components;

use super::{Equation, Reducer};

pub fn loops(reducer: &mut Reducer, _: &mut Session) -> Result<bool, Stop> {
    let count = reducer.places.len();
    let mut targets = vec![Vec::new(); count];
    moves(reducer).for_each(|(from, to)| targets[from.index()].push(to.index()));
    let labels = strongly_connected_components(count, 0..count, |place| targets[place].iter().copied());
    let mut firsts = vec![None; count];
    let with_first = |place: PlaceId| (*firsts[labels[place.index()] as usize].get_or_insert(place), place);
    let pairs = reducer.places.indices().map(with_first).collect_vec();
    Ok(merge(reducer, pairs)?)
}

/// Merging one link leaves the others valid, since the merged place is filled and marked as `p` was.
pub fn chains(reducer: &mut Reducer, _: &mut Session) -> Result<bool, Stop> {
    let mut producers: IndexVec<PlaceId, usize> = index_vec![0; reducer.places.len()];
    reducer.firing().flat_map(|each| each.1).for_each(|arc| producers[arc.place] += usize::from(arc.put > 0));
    let links = moves(reducer).filter(|&(_, to)| producers[to] == 1 && reducer.places[to].initial == 0);
    let links = links.collect_vec();
    Ok(merge(reducer, links)?)
}

fn moves<'a>(reducer: &'a Reducer) -> impl Iterator<Item = (PlaceId, PlaceId)> + 'a {
    let is =
        |arc: &Connection, take, put| reducer.is_pliable(arc.place) && (arc.take, arc.put) == (take, put);
    reducer.firing().filter_map(move |(_, arcs)| match arcs {
        [from, to] | [to, from] if is(from, 1, 0) && is(to, 0, 1) => Some((from.place, to.place)),
        _ => None,
    })
}

/// Merges the second place of each pair into the first. No place is second twice.
fn merge(reducer: &mut Reducer, pairs: Vec<(PlaceId, PlaceId)>) -> Result<bool, Overflow> {
    let mut heirs: IndexVec<PlaceId, PlaceId> = reducer.places.indices().collect();
    let before = reducer.equations.len();
    for (first, gone) in pairs {
        let kept = last_heir(&mut heirs, first);
        if kept != gone {
            heirs[gone] = kept;
            let tokens = reducer.places[kept].initial.checked_add(reducer.places[gone].initial);
            reducer.places[kept].initial = tokens.ok_or(Overflow)?;
            reducer.record(Equation::Agglomerated { kept, gone });
        }
    }
    for place in heirs.indices() {
        heirs[place] = last_heir(&mut heirs, place);
    }
    reducer.redirect_arcs(|place| heirs[place])?;
    Ok(reducer.equations.len() > before)
}

fn last_heir(heirs: &mut IndexVec<PlaceId, PlaceId>, mut place: PlaceId) -> PlaceId {
    while heirs[place] != place {
        let further = heirs[heirs[place]];
        heirs[place] = further;
        place = further;
    }
    place
}
