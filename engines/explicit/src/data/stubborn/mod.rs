//! Stubborn sets of a net with data, without unfolding it (after Evangelista and Pradat-Peyre).
//!
//! A set is a union of *classes*: transitions with only some of their variables bound. It is closed as in a P/T
//! net. With an enabled member come all the bindings that it could disable; with a disabled one, all that could
//! remove one reason for that. The first member on any run is then enabled already, and can be moved to the front.
//!
//! A goal counts as one more transition, which is disabled and only reads; so does each way for a binding to err.
//! Either all goals are members from the start. Or the set grows from one enabled binding, and takes in a goal
//! only if an enabled member could undo it: firing such a member keeps every goal within reach, but *postpones*
//! the others. Only the second way prunes anything where every binding might err, as in most of these nets.
//!
//! Under priorities every binding can disable every other, so there are no sets.

mod classes;
mod closure;
mod goals;

use super::Failure;
use super::compile::Touches;
use super::instances::Label;
use super::state::State;
use super::watch::Watch;
use crate::agenda::Aim;
use crate::{Purpose, StubbornSet};
use classes::Catalogue;
use closure::{Closure, Tables};
use goals::{Goal, Influences};

/// How many enabled bindings are tried as the seed of a set.
const MOST_SEEDS: usize = 32;

pub struct StubbornSets {
    touches: Touches,
    catalogue: Catalogue,
    influences: Influences,
    tables: Tables,
    enabled: Vec<Label>,
    goals: Vec<Goal>,
}

impl StubbornSets {
    pub fn new(state: &mut State) -> Result<Self, Failure> {
        let touches = Touches::new(state.machine.program, &mut state.machine.heap)?;
        let (catalogue, influences, tables, enabled, goals) = Default::default();
        Ok(Self { touches, catalogue, influences, tables, enabled, goals })
    }

    pub fn forget_conditions(&mut self) {
        self.influences = Influences::default();
    }

    /// Makes `best` the smallest of a few sets.
    pub fn build(
        &mut self,
        purpose: Purpose,
        state: &mut State,
        watch: &mut Watch,
        best: &mut StubbornSet,
    ) -> Result<(), Failure> {
        self.enabled.clear();
        state.enabling()?.list(&mut self.enabled);
        best.fill(self.enabled.len());
        if self.enabled.len() < 2 || state.enabling.has_priorities {
            return Ok(());
        }
        watch.monitor(state)?;
        self.catalogue.make_room();
        let seeks_errors = self.list_goals(purpose, state, watch);
        let Self { touches, catalogue, influences, tables, enabled, goals } = self;
        let State { machine, instances, .. } = state;
        let mut closure = Closure {
            touches,
            catalogue,
            influences,
            tables,
            enabled,
            watch,
            machine,
            instances,
            seeks_errors,
        };
        let unspoilt = match purpose {
            Purpose::Runs { unspoilt, .. } => Some(Goal::Gate(watch.last_monitor().root(unspoilt))),
            _ => None,
        };
        closure.prepare(goals, unspoilt)?;

        let may_postpone = matches!(purpose, Purpose::ReachInTheEnd(_));
        let needs_key = matches!(purpose, Purpose::Runs { needs_key: true, .. });
        if may_postpone || needs_key {
            for seed in 0..enabled.len().min(MOST_SEEDS) {
                closure.start(best.members.len());
                closure.add_seed(seed, needs_key)?;
                closure.finish(!may_postpone, best)?;
                if best.members.len() == 1 {
                    break;
                }
            }
        }
        if !needs_key && !seeks_errors && (best.postpones || best.members.len() == enabled.len()) {
            closure.start(best.members.len() + usize::from(best.postpones));
            closure.finish(true, best)?;
        }
        best.members.sort_unstable();
        best.work = std::mem::take(&mut self.catalogue.work) / 2;
        Ok(())
    }

    /// Returns whether a binding that errs is a goal besides.
    fn list_goals(&mut self, purpose: Purpose, state: &State, watch: &Watch) -> bool {
        let whole = |aim: &Aim| match *aim {
            Aim::Reach(condition) => Goal::Gate(watch.last_monitor().root(condition)),
            Aim::Raise(sum) => Goal::Raise(sum),
        };
        self.goals.clear();
        let mut seeks_errors = false;
        match purpose {
            Purpose::Reach(aims) => self.goals.extend(aims.iter().map(whole)),
            Purpose::Runs { aim, .. } => self.goals.extend(aim.map(Aim::Reach).iter().map(whole)),
            Purpose::ReachInTheEnd(aims) => {
                aims.iter().for_each(|&aim| seeks_errors |= goals::split(aim, watch, &mut self.goals));
            }
        }
        let erring = state
            .machine
            .program
            .propositions
            .iter_enumerated()
            .filter(|each| seeks_errors && each.1.can_err);
        self.goals.extend(erring.map(|each| Goal::ErringProposition(each.0)));
        seeks_errors
    }
}
