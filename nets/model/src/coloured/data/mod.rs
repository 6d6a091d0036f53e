//! What a net with data has beyond a symmetric net: composite sorts, functions, run-time errors, picked
//! variables, inhibitors, priorities, capacities and propositions. The language is Helena's (Evangelista, 2005).
//!
//! Whoever builds such a net sees to it that:
//! - a scalar that is put in a place, a variable or a composite lies in its class, if need be by
//!   [`Operator::Within`]. One on an input arc need not: there is just no such token;
//! - a variable of a composite sort is picked, or stands alone in a pattern of an input arc;
//! - only inhibitors, priorities and propositions read the marking, and no function does;
//! - the initial marking has a value, and respects the capacities.

mod candidates;
mod composite;
mod fault;
mod interpreter;
mod operator;
mod program;
mod rule;

use std::collections::BTreeMap;

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

pub use candidates::Candidate;
pub use composite::{Composite, Layout};
pub use fault::{Cause, Culprit, Fault, RunTimeError};
pub use operator::{Application, Operator};
pub use program::{Aggregate, Binder, Domain, Function, Iteration, Statement};

use crate::{
    ColouredNet, ColouredTransition, CompositeId, FunctionId, PlaceId, Position, PropositionId, Sort, Term,
    Tokens, VariableId,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Data {
    /// Each is made of earlier ones.
    pub composites: IndexVec<CompositeId, Composite>,
    pub functions: IndexVec<FunctionId, Function>,
    pub propositions: IndexVec<PropositionId, Proposition>,
    pub capacities: BTreeMap<PlaceId, Capacity>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposition {
    pub name: String,
    /// Boolean, without variables. Where it errs it does not hold, and the marking has a run-time error.
    pub term: Term,
}

/// The most tokens of any one colour in a place. To put more is a run-time error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capacity {
    pub most: Tokens,
    pub position: Position,
}

/// What a transition of a net with data may have besides its guard and its arcs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clauses {
    /// A domain may use the variables of the input patterns, and those picked before.
    pub picks: Vec<Pick>,
    /// All the inhibitor arcs, as one Boolean term: where it holds, the binding cannot fire.
    pub inhibitor: Option<Term>,
    /// An integer; zero if absent. The greatest goes first.
    pub priority: Option<Term>,
    /// What to call a firing. It has no bearing on the firing rule.
    pub description: Vec<Phrase>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pick {
    pub variable: VariableId,
    /// A range or a container.
    pub domain: Domain,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phrase {
    Text(String),
    Value(Term, Sort),
}

impl ColouredNet {
    pub fn composite(&self, composite: CompositeId) -> Option<&Composite> {
        self.data.as_ref()?.composites.get(composite)
    }

    pub fn capacity(&self, place: PlaceId) -> Option<Capacity> {
        self.data.as_ref()?.capacities.get(&place).copied()
    }

    pub fn propositions(&self) -> impl Iterator<Item = (PropositionId, &Proposition)> {
        self.data.iter().flat_map(|data| data.propositions.iter_enumerated())
    }

    pub fn has_priorities(&self) -> bool {
        self.transitions.iter().any(|transition| transition.clauses.priority.is_some())
    }

    pub fn has_inhibitors(&self) -> bool {
        self.transitions.iter().any(|transition| transition.clauses.inhibitor.is_some())
    }

    /// False only if no marking has a run-time error.
    pub fn can_err(&self) -> bool {
        self.data.is_some()
            && (self.transitions.iter().any(|transition| self.transition_can_err(transition))
                || self.propositions().any(|(_, proposition)| proposition.term.can_err()))
    }

    /// False only if no binding errs.
    pub fn transition_can_err(&self, transition: &ColouredTransition) -> bool {
        let mut errs = transition.clauses.picks.iter().any(|pick| pick.domain.can_err(self));
        transition.visit(&mut |term| errs |= term.errs_by_itself());
        errs || transition.flows().iter().any(|flow| flow.puts() && self.capacity(flow.place).is_some())
    }
}

impl ColouredTransition {
    /// Visits every term that bears on the firing rule.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        let Clauses { picks, inhibitor, priority, .. } = &self.clauses;
        let picked = picks.iter().flat_map(|pick| pick.domain.terms());
        picked.chain([&self.guard]).chain(inhibitor).chain(priority).for_each(|term| term.visit(visit));
        self.flows().iter().flat_map(|flow| [&flow.take, &flow.put]).for_each(|arc| arc.visit(visit));
    }
}

impl Term {
    pub fn apply(operator: Operator, operands: Vec<Self>, position: Position) -> Self {
        Self::Apply(Application { operator, operands, position }.into())
    }

    /// False only if it has a value under every binding and in every marking.
    pub fn can_err(&self) -> bool {
        let mut errs = false;
        self.visit(&mut |term| errs |= term.errs_by_itself());
        errs
    }

    fn errs_by_itself(&self) -> bool {
        match self {
            Self::Apply(application) => application.operator.can_err(),
            Self::Iterate(iteration) => iteration.errs_by_itself(),
            _ => false,
        }
    }

    /// The places whose tokens its value depends on: sorted, each once.
    pub fn places_read(&self) -> Vec<PlaceId> {
        let mut places = Vec::new();
        self.visit(&mut |term| match term {
            Self::Apply(application) => places.extend(application.operator.place_read()),
            Self::Iterate(iteration) => {
                places.extend(iteration.binders.iter().filter_map(|binder| binder.domain.place()));
            }
            _ => {}
        });
        places.sort_unstable();
        places.dedup();
        places
    }
}
