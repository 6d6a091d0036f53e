//! Runs, for traces. The diagrams give each state's distance from the goal, and the token game walks there.

use index_vec::index_vec;
use petrace_model::{Marking, TokenGame, Trace, TransitionId};
use petrace_toolbox::automaton::AutomatonState;

use super::product::{PLAIN, Position, Region, Steps};
use crate::clock::Outcome;
use crate::diagram::Set;
use crate::space::StateSpace;

#[derive(Clone)]
pub struct Run {
    pub trace: Trace,
    pub end: Position,
}

impl Run {
    pub fn at(state: AutomatonState, marking: Marking) -> Self {
        Self { trace: Trace::default(), end: Position { state, marking } }
    }
}

impl StateSpace<'_> {
    /// A shortest run from the initial marking into `goal`.
    pub fn path_to(&mut self, goal: Set) -> Outcome<Option<Trace>> {
        let (steps, mut run) = (self.plain_steps()?, Run::at(PLAIN, self.initial.clone()));
        let arrived = self.lead(&mut run, &steps, index_vec![goal], &index_vec![self.reachable.clone()])?;
        Ok(arrived.then_some(run.trace))
    }

    /// Extends the run by a shortest path through `within` into `goal`, if there is one.
    pub fn lead(&mut self, run: &mut Run, steps: &Steps, goal: Region, within: &Region) -> Outcome<bool> {
        let (mut rings, mut near) = (Vec::new(), goal);
        while !self.contains(&near, &run.end) {
            let before = self.before(steps, &near, within)?;
            let wider = self.unite(&near, &before)?;
            if wider == near {
                return Ok(false);
            }
            rings.push(std::mem::replace(&mut near, wider));
        }
        for ring in rings.iter().rev() {
            if !self.step(run, steps, None, ring)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Extends the run by one step into `goal`, if there is one. `only` narrows the transitions to try.
    pub fn step(
        &mut self,
        run: &mut Run,
        steps: &Steps,
        only: Option<&[TransitionId]>,
        goal: &Region,
    ) -> Outcome<bool> {
        let (net, Position { state, marking }) = (self.net, run.end.clone());
        let arcs =
            steps.arcs.iter().filter(|arc| arc.source == state && self.forest.contains(&arc.label, &marking));
        let states: Vec<AutomatonState> = arcs.map(|arc| arc.target).collect();
        let allowed = net.transitions.indices().filter(|each| only.is_none_or(|only| only.contains(each)));
        let enabled = allowed.filter(|&transition| net.is_enabled(&marking, transition));
        let stutter = self.forest.contains(&steps.stuttering, &marking).then_some(None);
        self.forest.work(net.transitions.len())?;
        for firing in enabled.map(Some).chain(stutter) {
            self.forest.work(net.places.len())?;
            let mut next = marking.clone();
            if firing.is_none_or(|transition| net.fire_transition(&mut next, transition).is_ok())
                && let Some(&state) = states.iter().find(|&&state| self.forest.contains(&goal[state], &next))
            {
                firing.into_iter().for_each(|transition| run.trace.push(transition));
                run.end = Position { state, marking: next };
                return Ok(true);
            }
        }
        Ok(false)
    }
}
