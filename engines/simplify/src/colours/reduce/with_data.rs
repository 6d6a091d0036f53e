//! Agglomeration of nets with data (after Evangelista, Haddad and Pradat-Peyre).
//!
//! The rules are those of symmetric nets. A place counts as observed if an inhibitor reads it, or if its capacity
//! might be exceeded, and a transition that might err is not absorbed. So a merged transition errs just where its
//! host does. Only if nothing is asked but whether there is an error may a follower that errs be appended too: the
//! merged transition then errs a step early, and what that keeps from happening no longer matters.

use itertools::Itertools;
use petrace_contract::{Derivation, Engine, Session, Stop, Task};
use petrace_model::{ColouredNet, Condition, NetFeature, Observer, Query, QueryKind, Question};
use petrace_toolbox::{capacities, constant_folding};

use super::workbench::{Workbench, seeks_errors};
use super::{post_agglomeration, pre_agglomeration, slicing};
use crate::colours::{coloured_net, sums};
use crate::rewrite::has_next;

pub const ENGINE: Engine = Engine {
    name: "agglomerate",
    summary: "merges and removes transitions of a net with data, without unfolding it",
    questions: &[
        QueryKind::Reachability,
        QueryKind::Deadlock,
        QueryKind::Bound,
        QueryKind::Ctl,
        QueryKind::Ltl,
    ],
    accepts: &[NetFeature::Colours, NetFeature::Data],
    requires: &[NetFeature::Data],
    run,
    ..super::ENGINE
};

/// Questions that allow the same rules.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Errors,
    Markings,
    Deadlocks,
    Runs,
}

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = coloured_net(task)?;
    if net.has_priorities() {
        return Err(Stop::declined("under priorities no transition can be moved in a run"));
    }
    let net = &without_idle_capacities(net);
    let grouped = task.questions.iter().filter_map(|question| Some((group(&question.query)?, question)));
    let grouped = grouped.sorted_by_key(|each| each.0).collect_vec();
    let (all, mut together) = (reduce(net, &grouped, session)?, Vec::new());
    let size = |derivation: &Derivation| derivation.net.as_ref().map_or(0, |net| net.transition_count());
    let mut derivations = Vec::new();
    // A net of its own costs a search of its own.
    for group in grouped.chunk_by(|one, next| one.0 == next.0) {
        match reduce(net, group, session)? {
            own if 5 * size(&own) <= 4 * size(&all) => derivations.push(own),
            _ => together.extend_from_slice(group),
        }
    }
    derivations.push(reduce(net, &together, session)?);
    derivations.retain(|each| !each.questions.is_empty() && size(each) < net.transitions.len());
    derivations.into_iter().for_each(|derivation| session.derive(derivation));
    Ok(())
}

fn reduce(
    net: &ColouredNet,
    grouped: &[(Group, &Question)],
    session: &mut Session,
) -> Result<Derivation, Stop> {
    let questions = grouped.iter().map(|each| each.1).collect_vec();
    let mut bench = Workbench::new(net, &questions);
    bench.apply(&[slicing::apply, post_agglomeration::apply, pre_agglomeration::apply], session)?;
    Ok(bench.finish(&questions))
}

/// `None` if the rules do not preserve the question. A hidden marking is never dead, and may not err yet, where
/// the one that stands for it is or does.
fn group(query: &Query) -> Option<Group> {
    let observes_errors =
        sums(query).flat_map(|sum| &sum.observers).any(|term| term.0 == Observer::RunTimeError);
    let reads_deadlock = query.reads_deadlock();
    match query.goal() {
        _ if observes_errors => seeks_errors(query).then_some(Group::Errors),
        Some((goal, _)) if reads_deadlock => (!constant_folding::signed_atoms(&goal)
            .contains(&(&Condition::Deadlock, false)))
        .then_some(Group::Deadlocks),
        _ if matches!(query, Query::Ctl(_) | Query::Ltl(..)) => {
            (!reads_deadlock && !has_next(query)).then_some(Group::Runs)
        }
        _ => Some(Group::Markings),
    }
}

fn without_idle_capacities(net: &ColouredNet) -> ColouredNet {
    let (exceedable, mut net) = (capacities::exceedable(net), net.clone());
    net.data.iter_mut().for_each(|data| data.capacities.retain(|&place, _| exceedable[place].is_some()));
    net
}
