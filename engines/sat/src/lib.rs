//! Engines that ask a SAT solver about runs of safe and small-bounded nets.

mod bounded_model_checking;
mod encoding;
mod invariants;
mod k_induction;
mod property_directed;
mod rounds;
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
    run: rounds::run::<bounded_model_checking::BoundedModelChecking>,
};

const INDUCTION: Engine = Engine {
    name: "induction",
    summary: "proves by k-induction, strengthened by invariants",
    run: rounds::run::<k_induction::Induction>,
    ..BOUNDED
};

const PROPERTY_DIRECTED: Engine = Engine {
    name: "pdr",
    summary: "builds an inductive invariant, or finds a witness, by property-directed reachability",
    run: rounds::run::<property_directed::PropertyDirected>,
    ..BOUNDED
};

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    vec![BOUNDED, INDUCTION, PROPERTY_DIRECTED]
}
