//! Engines that ask a SAT solver about runs of safe and small-bounded nets.

mod bounded;
mod campaign;
mod encoding;
mod induction;
mod invariants;
mod property_directed;
mod unrolling;

pub use invariants::{InvariantSearch, Separation};
use petrace_contract::{Engine, Role, Technique};
use petrace_model::NetFeature;
use petrace_toolbox::goals;

const BOUNDED: Engine = Engine {
    name: "bmc",
    family: "sat",
    summary: "looks for witnesses of growing length, many firings to a step",
    role: Role::Solver,
    questions: goals::KINDS,
    accepts: NetFeature::EVERY_ARC,
    requires: &[],
    options: &[],
    cores: 1,
    techniques: &[Technique::SatSmt],
    run: campaign::run::<bounded::BoundedModelChecking>,
};

const INDUCTION: Engine = Engine {
    name: "induction",
    summary: "proves by k-induction, strengthened by invariants",
    run: campaign::run::<induction::Induction>,
    ..BOUNDED
};

const PROPERTY_DIRECTED: Engine = Engine {
    name: "pdr",
    summary: "builds an inductive invariant, or finds a witness, by property-directed reachability",
    run: campaign::run::<property_directed::PropertyDirected>,
    ..BOUNDED
};

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    vec![BOUNDED, INDUCTION, PROPERTY_DIRECTED]
}
