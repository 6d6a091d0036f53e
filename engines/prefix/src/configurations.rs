//! The configurations of a prefix as a SAT formula (Heljanko; Khomenko, Koutny and Yakovlev).
//!
//! A set of events is a run if it holds the causes of each, and no two take the same condition. A prefix has
//! no cycles, so there is nothing to unroll. The marking is what the run has produced and not taken.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::{Condition, PlaceId, PtNet, Trace, TransitionId};
use petrace_toolbox::sat::{Literal, Solver, UnaryMarking};

use crate::unfolding::{ConditionId, EventId, Prefix};

pub struct Configurations<'a> {
    net: &'a PtNet,
    pub solver: Solver,
    events: IndexVec<EventId, (TransitionId, Literal)>,
    marking: UnaryMarking,
}

impl<'a> Configurations<'a> {
    pub fn new(prefix: &Prefix<'a>, session: &mut Session) -> Result<Self, Stop> {
        let mut solver = Solver::default();
        let events: IndexVec<EventId, _> =
            prefix.events.iter().map(|event| (event.transition, solver.fresh())).collect();
        let mut takers: IndexVec<ConditionId, Vec<Literal>> = index_vec![Vec::new(); prefix.conditions.len()];
        for (id, event) in prefix.events.iter_enumerated() {
            event.preset.iter().for_each(|&condition| takers[condition].push(events[id].1));
        }

        let mut holders: IndexVec<PlaceId, Vec<Literal>> = index_vec![Vec::new(); prefix.net.places.len()];
        for (condition, takers) in prefix.conditions.iter().zip(&takers) {
            let produced = condition.producer.map_or(Literal::TRUE, |event| events[event].1);
            let taken = solver.at_most_one(takers);
            solver.clause(&[!taken, produced]);
            holders[condition.place].push(solver.all([produced, !taken]));
        }
        let digits = holders.into_iter().map(|conditions| vec![solver.any(conditions)]).collect();
        solver.charge(session)?;
        Ok(Self { net: prefix.net, solver, events, marking: UnaryMarking::new(prefix.net, digits) })
    }

    /// A literal for the configurations that end in the condition; `None` if it is too large to encode.
    pub fn encode(&mut self, condition: &Condition) -> Option<Literal> {
        self.marking.satisfies(&mut self.solver, self.net, condition)
    }

    /// The configuration in the solver's model.
    pub fn run(&mut self) -> Trace {
        self.events.iter().filter(|event| self.solver.value(event.1)).map(|event| event.0).collect()
    }
}
