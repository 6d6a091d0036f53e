//! Removes an unobserved place if the state equation shows that it is never alone in holding a transition
//! back (after Colom and Silva).
//!
//! Two places may each make the other implicit, so those already removed do not count among a transition's
//! other tests. The equation may go on using them: it describes the reachable markings, which stay the same.

use index_vec::IndexVec;
use petrace_contract::{Session, Stop};
use petrace_model::{Condition, PlaceId, TransitionId};

use super::{EVERY_RUN, Effort, Lifting, Rule, Scope, WorkingNet};
use crate::reduce::net::ANY_COUNT;
use crate::reduce::prover::with_prover;
use crate::reduce::question::within;

pub const RULE: Rule = Rule {
    name: "implicit places",
    preserves: EVERY_RUN,
    lifting: Lifting::AsItIs,
    effort: Effort::High,
    scope: Scope::Net(apply),
};

/// Each test of a transition gives a condition with all the others, so wide transitions are left alone.
const MOST_TESTS: usize = 32;

fn apply(net: &mut WorkingNet, session: &mut Session) -> Result<usize, Stop> {
    let mut is_implicit = net.for_places(false);
    with_prover(net, session, |prover| {
        let has_company =
            |transition| (2..=MOST_TESTS).contains(&net.guard(transition).take(MOST_TESTS + 1).count());
        let is_candidate =
            |&place: &PlaceId| !net.places[place].observed.any() && testers(net, place).all(has_company);
        let ever_blocks =
            |place| Condition::any(testers(net, place).map(|each| blocks(net, place, each, &is_implicit)));
        'places: for place in
            prover.unseen(net.place_ids().filter(is_candidate).map(|each| (each, ever_blocks(each))))?
        {
            for transition in testers(net, place) {
                if !prover.refutes(&blocks(net, place, transition, &is_implicit))? {
                    continue 'places;
                }
            }
            is_implicit[place] = true;
        }
        Ok(())
    })?;
    let implicit: Vec<PlaceId> = net.place_ids().filter(|&place| is_implicit[place]).collect();
    implicit.iter().for_each(|&place| net.remove_place(place));
    Ok(implicit.len())
}

fn testers(net: &WorkingNet, place: PlaceId) -> impl Iterator<Item = TransitionId> {
    net.links(place).filter(|link| net.window(link.1) != ANY_COUNT).map(|link| link.0)
}

/// The condition that the transition fails its test of this place, and no other that still counts.
fn blocks(
    net: &WorkingNet,
    place: PlaceId,
    transition: TransitionId,
    gone: &IndexVec<PlaceId, bool>,
) -> Condition {
    let tests = net.guard(transition).filter(|test| !gone[test.0]);
    Condition::all(tests.map(
        |(tested, window)| if tested == place { !within(tested, window) } else { within(tested, window) },
    ))
}
