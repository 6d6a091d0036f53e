//! The Model Checking Contest's examinations, and which of them can ask a question.

use index_vec::Idx;
use itertools::Itertools;
use petrace_model::{Condition, Measure, Net, NetFeature, Query, QueryKind};

use crate::Logic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Examination {
    StateSpace,
    ReachabilityDeadlock,
    OneSafe,
    StableMarking,
    QuasiLiveness,
    Liveness,
    UpperBounds,
    ReachabilityCardinality,
    ReachabilityFireability,
    CtlCardinality,
    CtlFireability,
    LtlCardinality,
    LtlFireability,
}

impl Examination {
    pub const ALL: [Self; 13] = [
        Self::StateSpace,
        Self::ReachabilityDeadlock,
        Self::OneSafe,
        Self::StableMarking,
        Self::QuasiLiveness,
        Self::Liveness,
        Self::UpperBounds,
        Self::ReachabilityCardinality,
        Self::ReachabilityFireability,
        Self::CtlCardinality,
        Self::CtlFireability,
        Self::LtlCardinality,
        Self::LtlFireability,
    ];

    /// The values of `StateSpace`, each with its key.
    pub const COUNTS: [(&str, Measure); 4] = [
        ("STATES", Measure::States),
        ("TRANSITIONS", Measure::Edges),
        ("MAX_TOKEN_IN_PLACE", Measure::MaxTokensInPlace),
        ("MAX_TOKEN_PER_MARKING", Measure::MaxTokensPerMarking),
    ];

    /// As in `BK_EXAMINATION`.
    pub fn name(self) -> &'static str {
        match self {
            Self::StateSpace => "StateSpace",
            Self::ReachabilityDeadlock => "ReachabilityDeadlock",
            Self::OneSafe => "OneSafe",
            Self::StableMarking => "StableMarking",
            Self::QuasiLiveness => "QuasiLiveness",
            Self::Liveness => "Liveness",
            Self::UpperBounds => "UpperBounds",
            Self::ReachabilityCardinality => "ReachabilityCardinality",
            Self::ReachabilityFireability => "ReachabilityFireability",
            Self::CtlCardinality => "CTLCardinality",
            Self::CtlFireability => "CTLFireability",
            Self::LtlCardinality => "LTLCardinality",
            Self::LtlFireability => "LTLFireability",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|each| each.name() == name)
    }

    /// The file that holds its formulas, if it has any, and their logic.
    pub fn formula_file(self) -> Option<(String, Logic)> {
        let logic = match self {
            Self::UpperBounds => Logic::Bound,
            Self::ReachabilityCardinality | Self::ReachabilityFireability => Logic::Ctl,
            Self::CtlCardinality | Self::CtlFireability => Logic::Ctl,
            Self::LtlCardinality | Self::LtlFireability => Logic::Ltl,
            _ => return None,
        };
        Some((format!("{}.xml", self.name()), logic))
    }

    /// The examination in which to ask the question. A global property has its own only if it is about each
    /// node by itself, and otherwise becomes a formula.
    pub fn of(query: &Query, net: &Net) -> Option<Self> {
        // Capacities are written as further places, whose tokens must not count.
        let keeps_places = || !net.has(NetFeature::Capacities);
        let each_place = |groups| is_each_alone(groups, net.place_count()) && keeps_places();
        let each_transition = |groups| is_each_alone(groups, net.transition_count());
        let by_atoms = |cardinality, fireability| {
            let mut atoms = query.conditions().into_iter().flat_map(Condition::atoms);
            if atoms.any(|atom| matches!(atom, Condition::AtMost(..))) { cardinality } else { fireability }
        };
        Some(match query {
            _ if query.kind() == QueryKind::Deadlock => Self::ReachabilityDeadlock,
            Query::Reachable(_) | Query::Invariant(_) => {
                by_atoms(Self::ReachabilityCardinality, Self::ReachabilityFireability)
            }
            Query::Bound(_) => Self::UpperBounds,
            Query::Ctl(_) => by_atoms(Self::CtlCardinality, Self::CtlFireability),
            Query::Ltl(_, fairness) if fairness.is_empty() => {
                by_atoms(Self::LtlCardinality, Self::LtlFireability)
            }
            Query::OneSafe(groups) if each_place(groups) => Self::OneSafe,
            Query::OneSafe(_) => Self::ReachabilityCardinality,
            Query::StableMarking(groups) if each_place(groups) => Self::StableMarking,
            Query::StableMarking(_) => Self::CtlCardinality,
            Query::QuasiLive(groups) if each_transition(groups) => Self::QuasiLiveness,
            Query::Live(groups) if each_transition(groups) => Self::Liveness,
            Query::QuasiLive(_) | Query::Live(_) => Self::CtlFireability,
            Query::Bounded | Query::Count(Measure::States | Measure::Edges) => Self::StateSpace,
            Query::Count(Measure::MaxTokensInPlace | Measure::MaxTokensPerMarking) if keeps_places() => {
                Self::StateSpace
            }
            Query::Ltl(..) | Query::Reversible | Query::Count(_) => return None,
        })
    }
}

/// Whether each of so many nodes is a group of its own, and there is no other group.
fn is_each_alone<Id: Idx>(groups: &[Vec<Id>], nodes: usize) -> bool {
    groups.len() == nodes
        && groups.iter().all(|group| group.len() == 1)
        && groups.iter().flatten().all_unique()
}
