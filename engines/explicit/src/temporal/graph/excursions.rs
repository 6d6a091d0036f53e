//! For procedures that leave the remembered edges, and come back with the markings that they want to keep.

use petrace_contract::{Session, Stop};
use petrace_model::TransitionId;
use petrace_toolbox::firing::Game;

use super::{Choice, EVALUATED, Graph, UNSEEN, grow};
use crate::temporal::propositions::PropositionId;
use crate::temporal::run::Leg;
use crate::{Edge, Semantics, StateId};

impl<S: Semantics> Graph<S> {
    /// The semantics, standing at `state`, where the caller must leave it.
    pub fn visit(&mut self, state: StateId) -> &mut S {
        self.space.visit(state)
    }

    /// The semantics, standing at `state`, to be moved at will.
    pub fn leave_from(&mut self, state: StateId) -> &mut S {
        self.space.visit(state);
        self.space.semantics_mut()
    }

    /// Stores the reachable state at which [`Self::semantics`] stands, and leaves it there.
    pub fn store_current(&mut self, session: &mut Session) -> Result<StateId, Stop> {
        let state = self.space.store_current(session)?;
        self.add_records()?;
        Ok(state)
    }

    /// Stores the targets of some enabled labels, but remembers no edge.
    pub fn successors_along(
        &mut self,
        state: StateId,
        mut labels: Vec<S::Label>,
        session: &mut Session,
    ) -> Result<Vec<Edge<S::Label>>, Stop> {
        let mut edges = Vec::new();
        let choose = |_: &mut S, chosen: &mut Vec<S::Label>| {
            chosen.append(&mut labels);
            Ok(())
        };
        self.space.chosen_successors(state, choose, &mut edges, session)?;
        self.add_records().map(|()| edges)
    }

    pub(super) fn add_records(&mut self) -> Result<(), Stop> {
        grow(&mut self.records, self.space.state_count() * self.record_length, UNSEEN)
    }

    /// Whether a watched proposition holds where the semantics stands.
    #[inline]
    pub fn holds_now(&mut self, proposition: PropositionId) -> Result<bool, Stop> {
        let position = self.watched.partition_point(|watched| watched.0 < proposition);
        self.space.semantics_mut().holds(self.watched[position].1)
    }

    /// Makes the semantics forget every condition but the propositions.
    pub fn watch_afresh(&mut self) {
        let propositions: Vec<_> = self.watched.iter().map(|watched| watched.0).collect();
        self.watch_only(propositions);
    }

    #[inline]
    pub fn game(&self) -> Option<&Game<'_>> {
        self.space.semantics().game()
    }

    #[inline]
    pub fn transition(&self, label: &S::Label) -> TransitionId {
        self.space.semantics().transition(label)
    }

    /// Whether the state's edges have been counted.
    pub fn has_row(&self, state: StateId) -> bool {
        self.records[self.record(state)] > EVALUATED
    }

    pub fn leg(&mut self, state: StateId, choice: Choice) -> Result<Leg, Stop> {
        self.list_labels(state)?;
        Leg::new(self.space.visit(state), &self.labels[choice.index()], 1)
    }
}
