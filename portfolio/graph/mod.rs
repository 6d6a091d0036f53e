//! The start of the reachability graph, by the plain firing rule, for showing to people.
//!
//! States are numbered breadth first, and edges follow the order in which the file declares its transitions.
//! So the first state of a kind is at the end of the first shortest run to any such state, on every machine.
//! No verdict rests on this graph.

pub(crate) mod coverability;

use index_vec::IndexVec;
use indexmap::IndexSet;
use petrace_model::{Firing, Net, NetMarking, TokenGame, Trace};
use rustc_hash::FxBuildHasher;

index_vec::define_index_type! {
    pub(crate) struct StateId = u32;
}

/// A state that may have more edges than this is not expanded.
const MOST_FIRINGS_OF_A_TRANSITION: usize = 10_000;
/// Nor is one whose successors together have more counts than this.
const MOST_COUNTS_IN_SUCCESSORS: usize = 1 << 24;

pub(crate) struct Graph {
    markings: IndexSet<NetMarking, FxBuildHasher>,
    /// Only for the states that have been expanded, which are the first ones.
    edges: IndexVec<StateId, Vec<Edge>>,
    /// The state from which each was first reached.
    parents: IndexVec<StateId, StateId>,
    /// Whether the next state cannot be expanded.
    halted: bool,
    /// For a net with data, the steps that it took to judge the bindings of the state last expanded.
    pub last_steps: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub firing: Firing,
    pub target: StateId,
}

impl Graph {
    pub const INITIAL: StateId = StateId::from_raw_unchecked(0);

    /// Only the initial marking.
    pub fn new(net: &Net) -> Self {
        Self {
            markings: IndexSet::from_iter([net.initial_marking()]),
            edges: IndexVec::new(),
            parents: vec![Self::INITIAL].into(),
            halted: false,
            last_steps: 0,
        }
    }

    /// Finds the edges of one more state. False if none is left, or its firings are too many, overflow
    /// or take too long to find.
    pub fn expand(&mut self, net: &Net) -> bool {
        let source = self.edges.next_idx();
        let Some(marking) = self.markings.get_index(source.index()).filter(|_| !self.halted) else {
            return false;
        };
        let steps = net.with_data().map_or(Some(0), |net| net.judging_steps(marking.coloured()).ok());
        let Some((steps, successors)) = steps.and_then(|steps| Some((steps, successors(net, marking)?)))
        else {
            self.halted = true;
            return false;
        };
        self.last_steps = steps;
        let edges = successors.into_iter().map(|(firing, next)| {
            let (target, is_new) = self.markings.insert_full(next);
            if is_new {
                self.parents.push(source);
            }
            Edge { firing, target: target.into() }
        });
        let edges = edges.collect();
        self.edges.push(edges);
        true
    }

    pub fn is_complete(&self) -> bool {
        self.edges.len() == self.markings.len()
    }

    pub fn state_count(&self) -> usize {
        self.markings.len()
    }

    pub fn states(&self) -> impl DoubleEndedIterator<Item = StateId> + use<> {
        (0..self.state_count()).map(StateId::new)
    }

    pub fn marking(&self, state: StateId) -> &NetMarking {
        &self.markings[state.index()]
    }

    /// `None` if the state has not been expanded.
    pub fn edges(&self, state: StateId) -> Option<&[Edge]> {
        self.edges.get(state).map(Vec::as_slice)
    }

    /// The states on the first shortest run to this one, from itself back to the initial state.
    pub fn ancestry(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&state| (state != Self::INITIAL).then(|| self.parents[state]))
    }

    /// The first shortest run to the state.
    pub fn run_to(&self, state: StateId) -> Trace {
        let states: Vec<_> = self.ancestry(state).collect();
        let step = |pair: &[StateId]| self.edges[pair[1]].iter().find(|edge| edge.target == pair[0]);
        states.windows(2).rev().filter_map(step).map(|edge| edge.firing.clone()).collect()
    }
}

/// Each firing that the marking enables, with its result. `None` if they are too many, or one overflows.
pub(crate) fn successors(net: &Net, marking: &NetMarking) -> Option<Vec<(Firing, NetMarking)>> {
    let mut successors = Vec::new();
    let most = MOST_COUNTS_IN_SUCCESSORS / breadth(net, marking).max(1);
    for transition in net.transition_ids() {
        let firings = net.firings(marking, transition, MOST_FIRINGS_OF_A_TRANSITION);
        if firings.len() == MOST_FIRINGS_OF_A_TRANSITION || successors.len() + firings.len() > most {
            return None;
        }
        for firing in firings {
            let mut next = marking.clone();
            net.fire(&mut next, &firing).ok()?;
            successors.push((firing, next));
        }
    }
    Some(successors)
}

/// About how many words it takes to copy the marking.
pub(crate) fn breadth(net: &Net, marking: &NetMarking) -> usize {
    /// Naming the instances in a firing takes far longer than a copy.
    const FOR_A_TOKEN_OF_AN_INSTANCE: usize = 200;
    if net.as_reference().is_some() {
        return FOR_A_TOKEN_OF_AN_INSTANCE * (1 + net.holdings(marking).len());
    }
    net.place_count() + net.as_coloured().map_or(0, |_| 8 * net.holdings(marking).len())
}
