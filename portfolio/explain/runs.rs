//! Which run to show for a verdict.
//!
//! Engines win in no fixed order, and their runs are often long. So the run is looked for again in the explored
//! graph, where the first shortest one is always the same.

use petrace_model::{Claim, NetMarking, Query, TokenGame, TransitionId, Verdict, Witness};

use super::explorer::Explorer;
use super::labelling::Labeller;
use super::{branching, goals, lassos, pumps};
use crate::graph::{Edge, Graph, StateId};

/// States times transitions, beyond which nobody looks for the first transition to be lost.
const MOST_WORK_ON_LIVENESS: usize = 5_000_000;

/// `None` if the explored graph is too small to tell, so that the engine's own run is the one to show.
pub(super) fn find(
    explorer: &mut Explorer,
    query: &Query,
    verdict: &Verdict,
    most: usize,
) -> Option<Vec<Witness>> {
    let net = explorer.net.clone();
    let paths = |explorer: &mut Explorer, is_goal: &dyn Fn(&NetMarking) -> bool| {
        goals::runs(explorer, is_goal, most).into_iter().map(Witness::Path).collect::<Vec<_>>()
    };
    let shows_verdict = |run: &Witness| {
        net.replay(query, run).is_ok_and(|replayed| replayed.shows == Some(Claim::Decided(verdict.clone())))
    };
    let runs = match (query, verdict) {
        (_, &Verdict::Truth(holds)) if let Some((goal, if_reached)) = query.goal() => {
            if holds != if_reached {
                return Some(Vec::new());
            }
            paths(explorer, &|marking| goal.holds(&*net, marking))
        }
        (Query::Bound(sum), Verdict::Number(bound)) => {
            let bound = i128::try_from(bound).ok()?;
            paths(explorer, &|marking| net.value(marking, sum) == bound)
        }
        (_, Verdict::Unbounded) | (Query::Bounded, Verdict::Truth(false)) => {
            pumps::shortest(explorer, shows_verdict, most)
        }
        (Query::Ltl(formula, fairness), Verdict::Truth(false)) => {
            explorer.exhaust();
            lassos::shortest(&net, &explorer.graph, formula, fairness, most)
        }
        (Query::Ctl(formula), _) => {
            let labeller = explorer.exhaust().then(|| Labeller::new(&net, &explorer.graph))?;
            return Some(
                (0..most).map_while(|skip| branching::illustrate(&labeller, formula, skip)).collect(),
            );
        }
        (Query::Live(_) | Query::Reversible, Verdict::Truth(false)) => {
            let mut runs = paths(explorer, &|marking| net.is_deadlock(marking));
            runs.retain(shows_verdict);
            if runs.is_empty() {
                runs.extend(
                    point_of_no_return(explorer, query)
                        .map(|(state, _)| Witness::Path(explorer.graph.run_to(state))),
                );
            }
            runs
        }
        _ => return Some(Vec::new()),
    };
    Some(runs).filter(|runs| !runs.is_empty())
}

/// The first state from which the start is out of reach or, for liveness, some transitions, which are named.
pub(super) fn point_of_no_return(
    explorer: &mut Explorer,
    query: &Query,
) -> Option<(StateId, Vec<TransitionId>)> {
    let labeller = explorer.exhaust().then(|| Labeller::new(&explorer.net, &explorer.graph))?;
    let Query::Live(groups) = query else {
        return Some((
            labeller.can_reach(|state| state == Graph::INITIAL).position(|returns| !returns)?,
            Vec::new(),
        ));
    };
    if explorer.graph.state_count() * groups.len() > MOST_WORK_ON_LIVENESS {
        return None;
    }
    let lost_at = |group: &[TransitionId]| {
        let takes_part =
            |edge: &Edge| explorer.net.fired(&edge.firing).iter().any(|each| group.contains(each));
        let fires = |state| labeller.edges(state).iter().any(takes_part);
        labeller.can_reach(fires).position(|fires_again| !fires_again)
    };
    let losses: Vec<_> = groups.iter().filter_map(|group| Some((lost_at(group)?, group))).collect();
    let first = losses.iter().map(|loss| loss.0).min()?;
    Some((first, losses.iter().filter(|loss| loss.0 == first).flat_map(|loss| loss.1).copied().collect()))
}
