//! The reachability graph, grown on demand within a budget of work.
//!
//! The budget is the same whatever is asked and in whatever order, so the same net always gets the same graph.

use std::sync::Arc;

use petrace_model::Net;

use crate::graph::{Graph, StateId, breadth};

/// A coloured net that may unfold to more places is left alone: one marking might not fit in memory.
const MOST_UNFOLDED_PLACES: f64 = 1e5;
/// What an edge costs besides the copy of its marking.
const WORK_PER_EDGE: usize = 100;
/// What a step on data costs, each time that the bindings are judged.
const WORK_PER_STEP: usize = 4;

pub(crate) struct Explorer {
    pub net: Arc<Net>,
    pub graph: Graph,
    expanded: StateId,
    work_left: usize,
}

impl Explorer {
    /// `work` is in steps of a few nanoseconds.
    pub fn new(net: &Arc<Net>, work: usize) -> Option<Self> {
        // The types of a net with data say nothing of its markings, whose tokens are written out one by one.
        let is_modest = (net.as_coloured())
            .is_none_or(|net| net.data.is_some() || net.unfolded_size().places <= MOST_UNFOLDED_PLACES);
        is_modest.then(|| Self {
            net: net.clone(),
            graph: Graph::new(net),
            expanded: Graph::INITIAL,
            work_left: work,
        })
    }

    fn advance(&mut self) -> bool {
        if self.work_left == 0 || !self.graph.expand(&self.net) {
            return false;
        }
        let edges = self.graph.edges(self.expanded).map_or(0, <[_]>::len);
        let per_edge = breadth(&self.net, self.graph.marking(self.expanded)) + WORK_PER_EDGE;
        // Finding a binding is far slower than testing arcs.
        let per_transition = self.net.as_pt().map_or(5 * WORK_PER_EDGE, |_| 2);
        let transitions = self.net.transition_count();
        // With priorities, the plain rule judges every binding again for each question put to it.
        let judgements = if self.net.with_data().is_some_and(|net| net.has_priorities()) {
            transitions + edges
        } else {
            1
        };
        let on_data = (self.graph.last_steps as usize).saturating_mul(judgements * WORK_PER_STEP);
        self.work_left = self
            .work_left
            .saturating_sub(on_data)
            .saturating_sub(edges * per_edge + transitions * per_transition);
        self.expanded += 1;
        true
    }

    /// Shows the states to `visit` in order, until it has had enough.
    pub fn scan(&mut self, mut visit: impl FnMut(&Graph, StateId) -> bool) {
        for state in (0..).map(StateId::new) {
            while state.index() >= self.graph.state_count() {
                if !self.advance() {
                    return;
                }
            }
            if visit(&self.graph, state) {
                return;
            }
        }
    }

    /// Spends the budget, and tells whether the graph is then complete.
    pub fn exhaust(&mut self) -> bool {
        while self.advance() {}
        self.graph.is_complete()
    }
}
