//! The answers of a search.

use itertools::Itertools;
use petrace_contract::{Evidence, Fact, Proof, Session, Stop};
use petrace_model::{Claim, Condition, Query, QuestionId, Trace, Witness};

use super::round::Round;
use crate::agenda::{Kind, label_of_any};
use crate::{Semantics, StateId};

/// Tours may take this many firings, and one more for each state stored.
const TOUR_ALLOWANCE: usize = 1 << 16;

impl<S: Semantics> Round<'_, S> {
    /// The states after the initial one on the way to `state`, last first.
    fn ancestry(&self, state: StateId) -> Vec<StateId> {
        let parent = |&state: &StateId| self.parents.as_ref().map(|parents| parents.of(state));
        std::iter::successors(Some(state), parent).take_while(|&state| state != StateId::INITIAL).collect()
    }

    /// False for a state that was lost when memory ran out during a change of store.
    fn is_stored(&self, state: StateId) -> bool {
        state.index() < self.space.state_count()
    }

    fn trace_to(&mut self, state: StateId) -> Result<Trace, Stop> {
        self.space.trace(self.ancestry(state).into_iter().rev())
    }

    pub fn report_goal(
        &mut self,
        question: QuestionId,
        verdict: bool,
        state: StateId,
        session: &mut Session,
    ) -> Result<(), Stop> {
        session.answer(question, Claim::truth(verdict), Witness::Path(self.trace_to(state)?));
        Ok(())
    }

    /// Reports the records that are news, and that pass `wanted` given whether they meet a proved bound.
    pub fn report_records(&mut self, session: &mut Session, wanted: fn(bool) -> bool) -> Result<(), Stop> {
        for (id, best, state) in self.records.clone() {
            let target = &self.search.agenda.targets[id];
            let question = target.question;
            // The fullest place may have been seen on the way to a state, rather than in it.
            let has_witness =
                self.parents.is_some() && best > i128::MIN && matches!(target.kind, Kind::Maximum(_));
            let is_news = session.is_open(question) && session.at_least(question) < Some(best);
            if has_witness
                && self.is_stored(state)
                && is_news
                && wanted(session.at_most(question) == Some(best))
            {
                session.answer(question, Claim::AtLeast(best), Witness::Path(self.trace_to(state)?));
            }
        }
        Ok(())
    }

    /// Adds a run to the tours for each group touched, and answers those that are complete. A run to a late
    /// state often passes the earlier ones, so the late come first.
    pub fn report_tours(&mut self, session: &mut Session) -> Result<(), Stop> {
        let mut touched = std::mem::take(&mut self.touched);
        let mut allowance = TOUR_ALLOWANCE + self.space.state_count();
        for state in touched.keys().copied().sorted().rev() {
            while let Some(id) = touched.get_mut(&state).and_then(Vec::pop) {
                let question = self.search.agenda.targets[id].question;
                let ancestry = if allowance == 0 { Vec::new() } else { self.ancestry(state) };
                allowance = allowance.saturating_sub(ancestry.len());
                if allowance == 0 || !session.is_open(question) || !self.is_stored(state) {
                    self.search.tours.abandon(question);
                    continue;
                }
                let mut run = self.space.trace(ancestry.iter().rev().copied())?;
                let (targets, semantics) = (&self.search.agenda.targets, self.space.semantics_mut());
                let to_fire = targets[id].transitions_to_fire();
                match label_of_any(semantics, to_fire, &mut self.search.random)? {
                    Some(label) => run.push(semantics.firing(&label)),
                    None => ancestry.iter().for_each(|passed| {
                        touched
                            .entry(*passed)
                            .and_modify(|ids| ids.retain(|&id| targets[id].question != question));
                    }),
                }
                self.search.tours.add(question, run);
            }
        }
        self.search.tours.answer_complete(&self.search.agenda, session);
        Ok(())
    }

    /// Answers what follows from having exhausted the space.
    pub fn conclude(&mut self, session: &mut Session) -> Result<(), Stop> {
        let is_whole = !self.search.pruning.as_ref().is_some_and(|pruning| pruning.has_pruned());
        if is_whole && self.space.semantics().keeps_nodes_apart() {
            let facts = self.space.semantics().facts_after_exhaustion();
            facts.into_iter().chain(self.census.facts()).for_each(|fact| session.share_fact(fact));
            for question in &self.task.questions {
                let claim = match question.query {
                    Query::Count(measure) => self.census.total(measure).map(Claim::number),
                    Query::Bounded => Some(Claim::truth(true)),
                    _ => None,
                };
                claim.into_iter().for_each(|claim| session.answer(question.id, claim, Proof::Exhaustion));
            }
        }
        for (id, best, state) in self.records.clone() {
            let target = &self.search.agenda.targets[id];
            let question = target.question;
            let illustrated = session.settings.wants_traces && self.parents.is_some() && !target.done;
            let run = if illustrated { Some(Witness::Path(self.trace_to(state)?)) } else { None };
            session.answer(question, Claim::number(best), Evidence::Proof(Proof::Exhaustion, run));
        }
        for id in self.search.agenda.remaining().collect_vec() {
            let target = &self.search.agenda.targets[id];
            if target.condition() == Some(&Condition::Deadlock) && !session.knowledge().deadlock_free {
                session.share_fact(Fact::DeadlockFree);
            }
            if let Kind::Goal { verdict, decisive: true, .. } | Kind::Group { verdict, .. } = target.kind {
                session.answer(target.question, Claim::truth(!verdict), Proof::Exhaustion);
            }
            self.search.agenda.finish(id);
        }
        Ok(())
    }
}
