//! Slicing that keeps lingering: removes all that influences no question, if that part can go on for ever.
//!
//! Its firings are unseen steps that change nothing which the rest tests, so all that a formula without `next`
//! can tell is where a run can linger on them. If one of them needs no tokens, that is everywhere, with or
//! without the others, and there is no deadlock: the branching is kept. If the part merely has one endless
//! run that the rest cannot hinder, then any run of the rest can be cut off by it at any point, which is all
//! that LTL can tell. The part may also have runs that end, so deadlocks and CTL are lost.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use petrace_contract::{Recipe, Session, Stop};
use petrace_model::{HashMap, PlaceId, Tokens, TransitionId};

use super::Class::{Bound, Ctl, Ltl, OneSafe, Reachability, StableMarking};
use super::slicing::{either_way, influences};
use super::{Effort, Lifting, Rule, Scope, WorkingNet};
use crate::reduce::net::Fate;

/// An endless run is looked for among the first so many transitions of the part, for so many steps.
const MOST_CANDIDATES: usize = 256;
const MOST_STEPS: usize = 128;

pub const RULE: Rule = Rule {
    name: "ever-enabled parts",
    preserves: &[Reachability, Bound, OneSafe, StableMarking, Ltl, Ctl],
    lifting: Lifting::AsItIs,
    effort: Effort::Medium,
    scope: Scope::Net(beside_a_free_transition),
};

pub const BY_A_LASSO: Rule = Rule {
    name: "divergent parts",
    preserves: &[Reachability, Bound, OneSafe, StableMarking, Ltl],
    lifting: Lifting::ByRecipes,
    scope: Scope::Net(by_a_lasso),
    ..RULE
};

fn beside_a_free_transition(net: &mut WorkingNet, _: &mut Session) -> Result<usize, Stop> {
    let is_free = |&each: &TransitionId| net.guard(each).next().is_none();
    if !net.transition_ids().any(|each| is_free(&each)) {
        return Ok(0);
    }
    let matters = influences(net, Vec::new(), either_way);
    let Some(free) = net.transition_ids().filter(is_free).find(|&each| !matters[each]) else { return Ok(0) };
    Ok(net.remove_transitions(|_, each| !matters[each] && each != free, Fate::Spare))
}

/// Replaces the part by one transition without arcs, which stands for the lasso's cycle.
fn by_a_lasso(net: &mut WorkingNet, session: &mut Session) -> Result<usize, Stop> {
    let matters = influences(net, Vec::new(), either_way);
    let part: Vec<_> = net.transition_ids().filter(|&each| !matters[each]).collect();
    if part.iter().all(|&each| net.arcs(each).next().is_none()) {
        return Ok(0);
    }
    let Some((stem, cycle)) = lasso(net, &unhindered(net, &part, &matters), session)? else { return Ok(0) };
    let recipes =
        |run: Vec<TransitionId>| run.into_iter().map(|each| (net.recipe(each), 1)).collect::<Vec<_>>();
    let (stem, cycle) = (recipes(stem), recipes(cycle));
    net.prefix.extend(stem);
    net.replace_transitions(part.iter().copied(), vec![(Vec::new(), Recipe::Parts(cycle))]);
    Ok(part.len())
}

/// Those of the part that no firing of the rest can make harder to enable.
fn unhindered(
    net: &WorkingNet,
    part: &[TransitionId],
    matters: &IndexVec<TransitionId, bool>,
) -> Vec<TransitionId> {
    let mut is_disturbed = net.for_places(false);
    for arc in net.transition_ids().filter(|&each| matters[each]).flat_map(|each| net.arcs(each)) {
        is_disturbed[arc.place] |= arc.may_lower() || arc.changes() && !net.is_plain(arc.place);
    }
    let is_unhindered = |&each: &TransitionId| net.guard(each).all(|(place, _)| !is_disturbed[place]);
    part.iter().copied().filter(is_unhindered).take(MOST_CANDIDATES).collect()
}

type Lasso = (Vec<TransitionId>, Vec<TransitionId>);

/// Keeps to the first candidate that is enabled, which soon closes a cycle in most nets.
fn lasso(
    net: &WorkingNet,
    candidates: &[TransitionId],
    session: &mut Session,
) -> Result<Option<Lasso>, Stop> {
    // A marking is the counts that differ from the initial ones.
    let mut marking = BTreeMap::<PlaceId, Tokens>::new();
    let (mut visits, mut run) = (HashMap::default(), Vec::new());
    while run.len() < MOST_STEPS && marking.len() < MOST_STEPS {
        if let Some(start) = visits.insert(marking.clone(), run.len()) {
            let cycle = run.split_off(start);
            return Ok(Some((run, cycle)));
        }
        session.work(1 + candidates.len() as u64 / 4)?;
        let tokens = |place: PlaceId| marking.get(&place).copied().unwrap_or(net.initial(place));
        let is_enabled =
            |&&each: &&TransitionId| net.guard(each).all(|(place, window)| window.contains(tokens(place)));
        let Some(&transition) = candidates.iter().find(is_enabled) else { break };
        let after = net.arcs(transition).map(|arc| Some((arc.place, arc.after(tokens(arc.place))?)));
        let Some(after) = after.collect::<Option<Vec<_>>>() else { break };
        marking.extend(after);
        marking.retain(|&place, tokens| *tokens != net.initial(place));
        run.push(transition);
    }
    Ok(None)
}
