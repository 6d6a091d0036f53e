//! Coloured nets: the symmetric nets of ISO/IEC 15909.
//!
//! A place holds a [`Bag`] of colours of its [`Sort`]. A transition has variables; under a binding that
//! satisfies its guard, a [`Term`], each arc's [`Multiset`] gives the colours that it takes or puts. A net with
//! [`Data`] has further sorts and terms of this same model, and a firing rule that knows of errors.
//!
//! Whoever builds a net sees to it that it is well typed, and that no sort is empty.

mod bag;
mod data;
mod evaluate;
mod join;
mod size;
mod sort;
mod substitute;
mod term;
mod token_game;
mod words;

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use serde::{Deserialize, Serialize};

pub use bag::Bag;
pub use data::{
    Aggregate, Application, Binder, Candidate, Capacity, Cause, Clauses, Composite, Culprit, Data, Domain,
    Fault, Function, Iteration, Layout, Operator, Phrase, Pick, Proposition, RunTimeError, Statement,
};
pub use evaluate::{MOST_STEPS, Undefined, Valuation};
pub use size::UnfoldedSize;
pub use sort::{Class, Constant, Constants, Partition, Sort};
pub use term::{Comparison, Multiset, Term};
pub use token_game::ColouredMarking;

use crate::{ClassId, PartitionId, PlaceId, TransitionId, VariableId};

/// The default net is empty but for the classes [`ClassId::DOT`] and [`ClassId::BOOLEAN`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColouredNet {
    pub classes: IndexVec<ClassId, Class>,
    pub partitions: IndexVec<PartitionId, Partition>,
    pub places: IndexVec<PlaceId, ColouredPlace>,
    pub transitions: IndexVec<TransitionId, ColouredTransition>,
    /// `None` for a symmetric net, which uses no sort, term or clause that is marked as data.
    pub data: Option<Box<Data>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColouredPlace {
    pub sort: Sort,
    /// Has no variables, and at most [`crate::Tokens::MAX`] tokens: see [`ColouredNet::token_range`].
    pub initial: Multiset,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColouredTransition {
    /// Those of its guard and arcs, and no others: every way to give them values is a binding of its own.
    pub variables: IndexVec<VariableId, Variable>,
    /// Boolean.
    pub guard: Term,
    /// Data.
    pub clauses: Clauses,
    /// Sorted by place, one for each place.
    flows: Vec<Flow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub sort: Sort,
}

/// All the arcs between a transition and one place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flow {
    pub place: PlaceId,
    pub take: Multiset,
    pub put: Multiset,
}

impl Default for ColouredNet {
    fn default() -> Self {
        Self {
            classes: index_vec![Class::named("dot", ["dot"]), Class::named("bool", ["false", "true"])],
            partitions: IndexVec::new(),
            places: IndexVec::new(),
            transitions: IndexVec::new(),
            data: None,
        }
    }
}

impl ColouredNet {
    pub fn flows(&self) -> impl Iterator<Item = (TransitionId, &Flow)> {
        self.transitions
            .iter_enumerated()
            .flat_map(|(id, transition)| transition.flows.iter().map(move |flow| (id, flow)))
    }

    /// For each place, whether every transition visibly puts back just what it takes.
    pub fn constant_places(&self) -> IndexVec<PlaceId, bool> {
        let mut constant = index_vec![true; self.places.len()];
        self.flows().for_each(|(_, flow)| constant[flow.place] &= flow.only_reads());
        constant
    }
}

impl ColouredTransition {
    /// Takes arcs in any order. Parallel arcs add up.
    pub fn new(
        variables: IndexVec<VariableId, Variable>,
        guard: Term,
        inputs: impl IntoIterator<Item = (PlaceId, Multiset)>,
        outputs: impl IntoIterator<Item = (PlaceId, Multiset)>,
    ) -> Self {
        let mut arcs = BTreeMap::<PlaceId, (Vec<Multiset>, Vec<Multiset>)>::new();
        inputs.into_iter().for_each(|(place, taken)| arcs.entry(place).or_default().0.push(taken));
        outputs.into_iter().for_each(|(place, put)| arcs.entry(place).or_default().1.push(put));
        let flow = |(place, (take, put))| Flow { place, take: Multiset::sum(take), put: Multiset::sum(put) };
        Self { variables, guard, clauses: Clauses::default(), flows: arcs.into_iter().map(flow).collect() }
    }

    /// One for each place that the transition touches, sorted by place.
    pub fn flows(&self) -> &[Flow] {
        &self.flows
    }
}

impl Flow {
    /// Whether it may take a token.
    pub fn takes(&self) -> bool {
        !self.take.summands().is_empty()
    }

    /// Whether it may put a token.
    pub fn puts(&self) -> bool {
        !self.put.summands().is_empty()
    }

    /// Whether the two sides are the same sum, in any order.
    pub fn only_reads(&self) -> bool {
        let (mut taken, mut put) = (self.take.summands(), self.put.summands());
        taken.sort_unstable();
        put.sort_unstable();
        taken == put
    }
}
