//! The coverability graph of Karp and Miller, for showing to people. No verdict rests on it.
//!
//! When a marking covers an earlier one on its own path, the firings between them can be repeated at will, so
//! the counts that grew become ω. That argument needs more tokens never to disable or undo anything. A place
//! with a capacity, an inhibitor arc or a reset arc breaks this, so such a place must be *equal* in the two
//! markings, and never becomes ω. The graph is finite if those places are bounded.

use index_vec::IndexVec;
use indexmap::IndexSet;
use petrace_model::{Marking, PlaceId, PtNet, TokenGame, Tokens, TransitionId};
use rustc_hash::FxBuildHasher;

use super::{Edge, StateId};

/// Stands for ω. A count that really reaches it ends the exploration.
const OMEGA: Tokens = Tokens::MAX;

pub(crate) struct Coverability<'a> {
    net: &'a PtNet,
    may_grow: IndexVec<PlaceId, bool>,
    markings: IndexSet<Marking, FxBuildHasher>,
    /// Only for the states that have been expanded, which are the first ones.
    edges: IndexVec<StateId, Vec<Edge>>,
    parents: IndexVec<StateId, Option<StateId>>,
}

impl<'a> Coverability<'a> {
    /// Only the initial marking. `None` if that could be mistaken for ω.
    pub fn new(net: &'a PtNet) -> Option<Self> {
        let mut may_grow: IndexVec<_, _> = net.places.iter().map(|place| place.capacity.is_none()).collect();
        for (_, connection) in net.connections() {
            may_grow[connection.place] &= connection.inhibit.is_none() && !connection.reset;
        }
        let initial = Some(net.initial_marking()).filter(|marking| !marking.raw.contains(&OMEGA))?;
        let markings = IndexSet::from_iter([initial]);
        Some(Self { net, may_grow, markings, edges: IndexVec::new(), parents: vec![None].into() })
    }

    /// Finds the edges of one more state. False if none is left, or a count overflows.
    pub fn expand(&mut self) -> bool {
        let source = self.edges.next_idx();
        let Some(marking) = self.markings.get_index(source.index()) else { return false };
        let enabled = self.net.transition_ids().filter(|&each| self.net.is_enabled(marking, each));
        let successors: Option<Vec<_>> =
            enabled.map(|each| Some((each, self.after(marking, each)?))).collect();
        let Some(successors) = successors else { return false };

        let mut edges = Vec::new();
        for (transition, mut next) in successors {
            if !self.markings.contains(&next) {
                self.accelerate(&mut next, source);
            }
            let (target, is_new) = self.markings.insert_full(next);
            if is_new {
                self.parents.push(Some(source));
            }
            edges.push(Edge { firing: transition.into(), target: target.into() });
        }
        self.edges.push(edges);
        true
    }

    fn after(&self, marking: &Marking, transition: TransitionId) -> Option<Marking> {
        let mut next = marking.clone();
        for connection in self.net.transitions[transition].connections() {
            let tokens = &mut next[connection.place];
            if *tokens != OMEGA {
                *tokens = connection.after(*tokens).filter(|&after| after != OMEGA)?;
            }
        }
        Some(next)
    }

    fn accelerate(&self, marking: &mut Marking, parent: StateId) {
        for ancestor in std::iter::successors(Some(parent), |&state| self.parents[state]) {
            let earlier = &self.markings[ancestor.index()];
            let mut places = earlier.iter().zip(&*marking).zip(&self.may_grow);
            if places.all(|((then, now), &may_grow)| then == now || may_grow && then < now) {
                let grown = marking.iter_mut().zip(earlier).filter(|(now, then)| **now != **then);
                grown.for_each(|(now, _)| *now = OMEGA);
            }
        }
    }

    pub fn has_omega(&self) -> bool {
        self.markings.iter().any(|marking| marking.raw.contains(&OMEGA))
    }

    pub fn place_count(&self) -> usize {
        self.may_grow.len()
    }

    pub fn state_count(&self) -> usize {
        self.markings.len()
    }

    /// The marked places, each with its count, or `None` for ω.
    pub fn tokens(&self, state: StateId) -> impl Iterator<Item = (PlaceId, Option<Tokens>)> {
        let marked = self.markings[state.index()].iter_enumerated().filter(|&(_, &tokens)| tokens > 0);
        marked.map(|(place, &tokens)| (place, (tokens != OMEGA).then_some(tokens)))
    }

    /// `None` if the state has not been expanded.
    pub fn edges(&self, state: StateId) -> Option<&[Edge]> {
        self.edges.get(state).map(Vec::as_slice)
    }
}
