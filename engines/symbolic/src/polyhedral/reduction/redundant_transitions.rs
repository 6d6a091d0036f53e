//! Redundant transitions: one whose effect others can bring about wherever it is enabled adds no marking.

use index_vec::{IndexVec, index_vec};
use itertools::{EitherOrBoth, Itertools};
use petrace_contract::{Session, Stop};
use petrace_model::{Connection, HashSet, PlaceId, Tokens, TransitionId};

use super::Reducer;

/// The search for the run that a transition cuts short is this deep, and tries this many transitions.
const LONGEST_RUN: usize = 4;
const MOST_TRIES: usize = 48;

/// Sorted by place, without zeros.
type Bag = Vec<(PlaceId, Tokens)>;

/// Those that change nothing, and all but one of several that are equal.
pub fn duplicates(reducer: &mut Reducer, _: &mut Session) -> Result<bool, Stop> {
    let mut seen = HashSet::default();
    let redundant =
        reducer.firing().filter(|(_, arcs)| !arcs.iter().any(Connection::changes) || !seen.insert(*arcs));
    let redundant = redundant.map(|each| each.0).collect_vec();
    drop(seen);
    redundant.iter().for_each(|&transition| reducer.is_idle[transition] = true);
    Ok(!redundant.is_empty())
}

/// Those whose inputs are turned into their outputs by a short run of others. More tokens never disable that
/// run, since it keeps away from rigid places.
pub fn shortcuts(reducer: &mut Reducer, session: &mut Session) -> Result<bool, Stop> {
    let is_plain = |arcs: &[Connection]| arcs.iter().all(|arc| reducer.is_pliable(arc.place));
    let plain = reducer.firing().filter(|each| is_plain(each.1)).map(|each| each.0).collect_vec();
    let mut by_first_input: IndexVec<PlaceId, Vec<TransitionId>> =
        index_vec![Vec::new(); reducer.places.len()];
    for &transition in &plain {
        let first_input = reducer.arcs[transition].iter().find(|arc| arc.take > 0);
        first_input.into_iter().for_each(|arc| by_first_input[arc.place].push(transition));
    }

    let mut found_any = false;
    for transition in plain {
        let bag = |weight: fn(&Connection) -> Tokens| {
            let entries = reducer.arcs[transition].iter().map(|arc| (arc.place, weight(arc)));
            entries.filter(|entry| entry.1 > 0).collect_vec()
        };
        let (mut level, outputs, mut tries) = (vec![bag(|arc| arc.take)], bag(|arc| arc.put), 0);
        let is_shortcut = (0..LONGEST_RUN).any(|_| {
            let steps = level.iter().flat_map(|tokens| {
                tokens.iter().flat_map(|entry| &by_first_input[entry.0]).map(move |&other| (tokens, other))
            });
            let steps = steps.take(MOST_TRIES - tries).inspect(|_| tries += 1);
            let steps = steps.filter(|&(_, other)| other != transition && !reducer.is_idle[other]);
            level = steps.filter_map(|(tokens, other)| fire(tokens, &reducer.arcs[other])).collect();
            level.contains(&outputs)
        });
        reducer.is_idle[transition] = is_shortcut;
        found_any |= is_shortcut;
        session.work(tries as u64)?;
    }
    Ok(found_any)
}

fn fire(tokens: &Bag, arcs: &[Connection]) -> Option<Bag> {
    let holds = |arc: &Connection| tokens.binary_search_by_key(&arc.place, |entry| entry.0).is_ok();
    if !arcs.iter().all(|arc| arc.take == 0 || holds(arc)) {
        return None;
    }
    let after =
        tokens.iter().merge_join_by(arcs, |entry, arc| entry.0.cmp(&arc.place)).map(|pair| match pair {
            EitherOrBoth::Left(&entry) => Some(entry),
            EitherOrBoth::Right(arc) => Some((arc.place, arc.after(0)?)),
            EitherOrBoth::Both(entry, arc) => Some((arc.place, arc.after(entry.1)?)),
        });
    after.filter(|entry| entry.is_none_or(|entry| entry.1 > 0)).collect()
}
