//! The reduction rules, after Berthelot; Thierry-Mieg; and Bønneland, Dyhr, Jensen, Johannsen and Srba.
//!
//! Each preserves its classes of question as far as they look at observed places only. A rule leaves alone
//! any node with an arc that it is not sound for. One that declares [`Class::Ltl`] may take unseen steps out of
//! runs, but must never add any: `shortening` relies on that.

mod channel;
mod composed_transitions;
mod constant_places;
mod dead_transitions;
mod divergent_parts;
mod dominated_transitions;
mod duplicate_transitions;
mod free_agglomeration;
mod free_cycles;
mod idle_transitions;
mod implicit_places;
mod initial_firings;
mod parallel_places;
mod partial_agglomeration;
mod post_agglomeration;
mod pre_agglomeration;
mod redundant_tests;
mod refilled_places;
mod refuted_transitions;
mod slicing;
mod terminating_parts;
mod untested_places;

use petrace_contract::{Session, Stop};
use petrace_model::PlaceId;

use super::Class;
use super::net::{Link, WorkingNet};

/// In the order in which they are tried.
pub const RULES: &[Rule] = &[
    dead_transitions::RULE,
    idle_transitions::RULE,
    slicing::RULE,
    terminating_parts::RULE,
    free_cycles::RULE,
    duplicate_transitions::RULE,
    constant_places::RULE,
    redundant_tests::RULE,
    untested_places::RULE,
    refilled_places::RULE,
    parallel_places::RULE,
    initial_firings::RULE,
    post_agglomeration::RULE,
    pre_agglomeration::RULE,
    post_agglomeration::WITH_CHOICE,
    pre_agglomeration::WITH_CHOICE,
    free_agglomeration::RULE,
    divergent_parts::RULE,
    divergent_parts::BY_A_LASSO,
    dominated_transitions::RULE,
    composed_transitions::RULE,
    partial_agglomeration::RULE,
    refuted_transitions::RULE,
    implicit_places::RULE,
];

#[derive(Clone, Copy)]
pub struct Rule {
    pub name: &'static str,
    pub preserves: &'static [Class],
    pub(super) lifting: Lifting,
    pub(super) effort: Effort,
    pub(super) scope: Scope,
}

/// How a run of the reduced net becomes a run of the net before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lifting {
    /// It is one already.
    AsItIs,
    /// Each transition is written out as its recipe, after a prefix.
    ByRecipes,
    /// Likewise, but from a deadlock the net before may have to fire on until it stops too.
    ThenFiresOn,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    Low,
    Medium,
    /// By the state equation.
    High,
}

impl Effort {
    pub const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];
}

#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// Tried on a place, given with its links, whenever those change. Returns whether it changed the net.
    Place(fn(&mut WorkingNet, PlaceId, &[Link]) -> bool),
    /// Tried once a round. Returns how many changes it made.
    Net(fn(&mut WorkingNet, &mut Session) -> Result<usize, Stop>),
}

/// What is kept by removing a place that never holds a transition back: every run, step for step. Only the
/// questions about whole markings can tell.
const EVERY_RUN: &[Class] = {
    use Class::*;
    &[
        Reachability,
        Bound,
        Deadlock,
        OneSafe,
        StableMarking,
        QuasiLive,
        Live,
        Ltl,
        LtlWithNext,
        Ctl,
        CtlWithNext,
        Fairness,
    ]
};
