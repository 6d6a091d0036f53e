//! Questions, sorted by the kind of technique that can answer them.

use serde::{Deserialize, Serialize};

use crate::{Condition, Ctl, Ltl, Net, PlaceId, QuestionId, Sum, TransitionId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub id: QuestionId,
    pub query: Query,
}

/// The global properties range over *groups* of nodes. In the user's net each node is a group of its own;
/// in an unfolding, a group is all that one coloured node became.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Query {
    /// `EF condition`.
    Reachable(Condition),
    /// `AG condition`.
    Invariant(Condition),
    /// The largest value that the sum takes.
    Bound(Sum),
    Ctl(Ctl),
    /// The formula holds on every run that meets all the fairness assumptions.
    Ltl(Ltl, Vec<Fairness>),
    /// No group ever holds more than one token.
    OneSafe(Vec<Vec<PlaceId>>),
    /// Some group always holds the same number of tokens.
    StableMarking(Vec<Vec<PlaceId>>),
    /// Each group has a transition that is enabled in some reachable marking.
    QuasiLive(Vec<Vec<TransitionId>>),
    /// From every reachable marking, each group has a transition that can become enabled.
    Live(Vec<Vec<TransitionId>>),
    /// The initial marking can be reached from every reachable marking.
    Reversible,
    /// There are finitely many reachable markings.
    Bounded,
    Count(Measure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Measure {
    States,
    /// Pairs of a reachable marking and a transition (with a binding) that it enables.
    Edges,
    Deadlocks,
    /// The most tokens of one colour in one place.
    MaxTokensInPlace,
    MaxTokensPerMarking,
}

impl Measure {
    pub const ALL: [Self; 5] =
        [Self::States, Self::Edges, Self::Deadlocks, Self::MaxTokensInPlace, Self::MaxTokensPerMarking];
}

/// An assumption about a group of transitions, which counts as enabled or fired when any member is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fairness {
    pub kind: FairnessKind,
    pub transitions: Vec<TransitionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FairnessKind {
    /// If enabled from some point on, it fires infinitely often.
    Weak,
    /// If enabled infinitely often, it fires infinitely often.
    Strong,
}

/// The properties that need no formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalProperty {
    OneSafe,
    StableMarking,
    QuasiLive,
    Live,
    Reversible,
    Bounded,
}

impl GlobalProperty {
    pub fn of(self, net: &Net) -> Query {
        let places = || (0..net.place_count()).map(|each| vec![PlaceId::new(each)]).collect();
        let transitions = || (0..net.transition_count()).map(|each| vec![TransitionId::new(each)]).collect();
        match self {
            Self::OneSafe => Query::OneSafe(places()),
            Self::StableMarking => Query::StableMarking(places()),
            Self::QuasiLive => Query::QuasiLive(transitions()),
            Self::Live => Query::Live(transitions()),
            Self::Reversible => Query::Reversible,
            Self::Bounded => Query::Bounded,
        }
    }
}

/// What engines declare that they answer, and what the rules of a profile select by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum QueryKind {
    Reachability,
    /// Reachability of exactly [`Condition::Deadlock`].
    Deadlock,
    Bound,
    Ctl,
    Ltl,
    /// LTL under at least one fairness assumption.
    FairLtl,
    OneSafe,
    StableMarking,
    QuasiLive,
    Live,
    Reversible,
    Bounded,
    Count,
}

impl QueryKind {
    pub const ALL: [Self; 13] = [
        Self::Reachability,
        Self::Deadlock,
        Self::Bound,
        Self::Ctl,
        Self::Ltl,
        Self::FairLtl,
        Self::OneSafe,
        Self::StableMarking,
        Self::QuasiLive,
        Self::Live,
        Self::Reversible,
        Self::Bounded,
        Self::Count,
    ];
}

impl Query {
    pub fn kind(&self) -> QueryKind {
        match self {
            Self::Reachable(Condition::Deadlock) => QueryKind::Deadlock,
            Self::Invariant(Condition::Not(inner)) if **inner == Condition::Deadlock => QueryKind::Deadlock,
            Self::Reachable(_) | Self::Invariant(_) => QueryKind::Reachability,
            Self::Bound(_) => QueryKind::Bound,
            Self::Ctl(_) => QueryKind::Ctl,
            Self::Ltl(_, fairness) if fairness.is_empty() => QueryKind::Ltl,
            Self::Ltl(..) => QueryKind::FairLtl,
            Self::OneSafe(_) => QueryKind::OneSafe,
            Self::StableMarking(_) => QueryKind::StableMarking,
            Self::QuasiLive(_) => QueryKind::QuasiLive,
            Self::Live(_) => QueryKind::Live,
            Self::Reversible => QueryKind::Reversible,
            Self::Bounded => QueryKind::Bounded,
            Self::Count(_) => QueryKind::Count,
        }
    }

    /// For a question that one marking settles: the markings to look for, and the verdict if one is
    /// reachable. If none is, the verdict is the opposite.
    pub fn goal(&self) -> Option<(Condition, bool)> {
        match self {
            Self::Reachable(condition) => Some((condition.clone(), true)),
            Self::Invariant(condition) => Some((!condition.clone(), false)),
            Self::OneSafe(groups) => {
                let crowded = |group: &Vec<PlaceId>| Condition::at_least(Sum::of(group.iter().copied()), 2);
                Some((Condition::any(groups.iter().map(crowded)), false))
            }
            _ => None,
        }
    }

    /// The conditions in the question's formula, if it has one.
    pub fn conditions(&self) -> Vec<&Condition> {
        match self {
            Self::Reachable(condition) | Self::Invariant(condition) => vec![condition],
            Self::Ctl(formula) => formula.conditions(),
            Self::Ltl(formula, _) => formula.conditions(),
            _ => Vec::new(),
        }
    }

    /// Replaces each of those conditions. The nodes of sums, groups and fairness assumptions stay as they are.
    pub fn try_map_conditions<E>(
        &self,
        replace: &mut impl FnMut(&Condition) -> Result<Condition, E>,
    ) -> Result<Self, E> {
        Ok(match self {
            Self::Reachable(goal) => Self::Reachable(replace(goal)?),
            Self::Invariant(always) => Self::Invariant(replace(always)?),
            Self::Ctl(formula) => Self::Ctl(formula.try_map_conditions(replace)?),
            Self::Ltl(formula, fairness) => Self::Ltl(formula.try_map_conditions(replace)?, fairness.clone()),
            other => other.clone(),
        })
    }

    /// Whether its formula has the atom [`Condition::Deadlock`].
    pub fn reads_deadlock(&self) -> bool {
        self.conditions().into_iter().flat_map(Condition::atoms).any(|atom| *atom == Condition::Deadlock)
    }
}
