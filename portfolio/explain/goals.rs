//! Runs to the markings of a kind: the first shortest ones, then other routes, then random walks.

use fastrand::Rng;
use itertools::Itertools;
use petrace_model::{Firing, HashMap, Net, NetMarking, TokenGame, Trace};

use super::explorer::Explorer;
use crate::graph::{Graph, StateId, breadth};

const WORK_ON_WALKS: usize = 30_000_000;
const LONGEST_WALK: usize = 10_000;

/// Up to `most` different runs that end as soon as they meet a goal. Different goals come first.
pub(super) fn runs(
    explorer: &mut Explorer,
    is_goal: impl Fn(&NetMarking) -> bool,
    most: usize,
) -> Vec<Trace> {
    let mut goals = Vec::new();
    explorer.scan(|graph, state| {
        if is_goal(graph.marking(state))
            && graph.ancestry(state).skip(1).all(|earlier| !goals.contains(&earlier))
        {
            goals.push(state);
        }
        // Every run starts with a goal that is the initial marking.
        goals.len() >= most || goals == [Graph::INITIAL]
    });
    let Explorer { net, graph, .. } = explorer;
    let mut runs = goals.iter().map(|&goal| graph.run_to(goal)).collect_vec();
    if runs.len() < most && goals != [Graph::INITIAL] {
        runs.extend(
            goals.iter().flat_map(|&goal| detours(graph, goal, &is_goal, most)).take(most - runs.len()),
        );
        if most > 1 && !graph.is_complete() {
            add_walks(net, &is_goal, &mut runs, most);
        }
    }
    runs
}

/// The shortest runs that join the first run to `goal` by an edge of their own, and meet no marking twice.
fn detours(graph: &Graph, goal: StateId, is_goal: impl Fn(&NetMarking) -> bool, most: usize) -> Vec<Trace> {
    let steps = graph.run_to(goal).steps;
    let steps_left: HashMap<StateId, usize> = graph.ancestry(goal).zip(0..).collect();
    let edges = graph
        .states()
        .flat_map(|state| graph.edges(state).into_iter().flatten().map(move |edge| (state, edge)));
    let detour = |(source, edge): (StateId, &crate::graph::Edge)| {
        let left = *steps_left.get(&edge.target)?;
        let is_clear = |state| {
            steps_left.get(&state).is_none_or(|&other| other > left) && !is_goal(graph.marking(state))
        };
        let mut run = graph.ancestry(source).all(is_clear).then(|| graph.run_to(source))?;
        run.push(edge.firing.clone());
        run.steps.extend_from_slice(&steps[steps.len() - left..]);
        (run.steps != steps).then_some(run)
    };
    edges.filter_map(detour).take(16 * most).sorted_by_key(|run| run.steps.len()).collect()
}

fn add_walks(net: &Net, is_goal: impl Fn(&NetMarking) -> bool, runs: &mut Vec<Trace>, most: usize) {
    let rng = &mut Rng::with_seed(0);
    let initial = net.initial_marking();
    let (mut marking, mut run) = (initial.clone(), Trace::default());
    let on_data = net.with_data().map_or(0, |net| net.judging_steps(initial.coloured()).unwrap_or(u64::MAX));
    let per_step = (4 * net.transition_count() + breadth(net, &initial) + 1)
        .saturating_add((on_data as usize).saturating_mul(32));
    for _ in 0..WORK_ON_WALKS / per_step {
        let firing = random_firing(net, &marking, rng).filter(|_| run.steps.len() < LONGEST_WALK);
        let moved =
            firing.is_some_and(|firing| net.fire(&mut marking, &firing).map(|()| run.push(firing)).is_ok());
        let arrived = moved && is_goal(&marking);
        if arrived && !runs.contains(&run) {
            runs.push(run.clone());
        }
        if runs.len() >= most {
            return;
        } else if arrived || !moved {
            (marking, run) = (initial.clone(), Trace::default());
        }
    }
}

fn random_firing(net: &Net, marking: &NetMarking, rng: &mut Rng) -> Option<Firing> {
    const MOST_BINDINGS: usize = 16;
    let enabled = net.transition_ids().filter(|&each| net.can_start(marking, each)).collect_vec();
    let transition = rng.choice(enabled)?;
    rng.choice(net.firings(marking, transition, MOST_BINDINGS))
}
