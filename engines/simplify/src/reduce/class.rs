//! What a question needs a reduction to preserve.

use petrace_model::{Condition, Query, QueryKind, TransitionId};

use crate::rewrite::has_next;

/// A class of questions. Each is preserved as far as it looks at the observed places only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Reachability,
    Bound,
    Deadlock,
    OneSafe,
    StableMarking,
    /// Whether every single transition is quasi-live.
    QuasiLive,
    /// Whether every single transition is live.
    Live,
    Reversible,
    Bounded,
    /// LTL that cannot count steps: the runs, up to stuttering.
    Ltl,
    LtlWithNext,
    /// CTL without `next`: the branching of the runs, up to stuttering, and which of them can linger.
    Ctl,
    /// Strong bisimilarity, which any other formula with the atom `deadlock` needs too.
    CtlWithNext,
    /// Which transition fires at each step. The liveness of groups of transitions needs that too.
    Fairness,
    /// The very graph of markings, and the tokens in them.
    Counts,
}

impl Class {
    pub const ALL: [Self; 15] = [
        Self::Reachability,
        Self::Bound,
        Self::Deadlock,
        Self::OneSafe,
        Self::StableMarking,
        Self::QuasiLive,
        Self::Live,
        Self::Reversible,
        Self::Bounded,
        Self::Ltl,
        Self::LtlWithNext,
        Self::Ctl,
        Self::CtlWithNext,
        Self::Fairness,
        Self::Counts,
    ];

    /// The class of a question about a net with this many transitions.
    pub(super) fn of(query: &Query, transitions: usize) -> Self {
        let mut atoms = query.conditions().into_iter().flat_map(Condition::atoms);
        match (query, query.kind()) {
            (Query::QuasiLive(groups) | Query::Live(groups), _) if !are_singletons(groups, transitions) => {
                Self::Fairness
            }
            (_, QueryKind::FairLtl) => Self::Fairness,
            (_, QueryKind::Deadlock) => Self::Deadlock,
            (Query::Reachable(goal), _) if asks_for_a_certain_deadlock(goal) => Self::Ctl,
            _ if atoms.any(|atom| *atom == Condition::Deadlock) => Self::CtlWithNext,
            (_, QueryKind::Reachability) => Self::Reachability,
            (_, QueryKind::Bound) => Self::Bound,
            (_, QueryKind::Ctl) if has_next(query) => Self::CtlWithNext,
            (_, QueryKind::Ctl) => Self::Ctl,
            (_, QueryKind::Ltl) if has_next(query) => Self::LtlWithNext,
            (_, QueryKind::Ltl) => Self::Ltl,
            (_, QueryKind::OneSafe) => Self::OneSafe,
            (_, QueryKind::StableMarking) => Self::StableMarking,
            (_, QueryKind::QuasiLive) => Self::QuasiLive,
            (_, QueryKind::Live) => Self::Live,
            (_, QueryKind::Reversible) => Self::Reversible,
            (_, QueryKind::Bounded) => Self::Bounded,
            (_, QueryKind::Count) => Self::Counts,
        }
    }

    /// Whether a witness may have to end in a deadlock.
    pub(super) fn sees_deadlocks(self) -> bool {
        !matches!(
            self,
            Self::Reachability | Self::Bound | Self::OneSafe | Self::StableMarking | Self::QuasiLive
        )
    }
}

/// The rules for CTL keep each deadlock with its observed tokens, if not the moment at which it is reached.
fn asks_for_a_certain_deadlock(goal: &Condition) -> bool {
    matches!(goal, Condition::And(operands) if operands.contains(&Condition::Deadlock))
}

/// Whether each transition is a group of its own.
fn are_singletons(groups: &[Vec<TransitionId>], transitions: usize) -> bool {
    let mut members: Vec<_> = groups.iter().filter(|group| group.len() == 1).collect();
    members.sort_unstable();
    members.dedup();
    members.len() == transitions && groups.len() == transitions
}
