//! Engines that reason about a net's structure and its state equation, and explore no markings.

mod atoms;
mod convergence;
mod effort;
mod jobs;
mod prover;
mod structure;
mod traps_and_siphons;

use petrace_contract::{Engine, Role, Technique};
use petrace_model::{NetFeature, QueryKind};
pub use traps_and_siphons::Closure;

const STATE_EQUATION: Engine = Engine {
    name: "state-equation",
    family: "equation",
    summary: "refines the state equation until it has no solution, or one that fires",
    role: Role::Solver,
    questions: &[
        QueryKind::Reachability,
        QueryKind::Deadlock,
        QueryKind::Bound,
        QueryKind::OneSafe,
        QueryKind::StableMarking,
        QueryKind::QuasiLive,
        QueryKind::Live,
        QueryKind::Bounded,
        QueryKind::Count,
    ],
    accepts: NetFeature::EVERY_ARC,
    requires: &[],
    options: prover::Refinements::OPTIONS,
    cores: 1,
    techniques: &[Technique::LinearProgramming],
    run: jobs::run,
};

const ATOMS: Engine = Engine {
    name: "atoms",
    summary: "replaces the parts of temporal formulas that the state equation shows to be constant",
    role: Role::Simplifier,
    questions: &[QueryKind::Ctl, QueryKind::Ltl, QueryKind::FairLtl],
    options: &[atoms::EFFORT],
    run: atoms::run,
    ..STATE_EQUATION
};

const CONVERGENCE: Engine = Engine {
    name: "convergence",
    summary: "proves that every run ends, or that an atom of a formula changes only finitely often",
    role: Role::Solver,
    options: &[],
    run: convergence::run,
    ..ATOMS
};

const STRUCTURE: Engine = Engine {
    name: "structure",
    summary: "applies theorems on siphons and traps, free choice, marked graphs and state machines",
    questions: &[QueryKind::Deadlock, QueryKind::Live],
    accepts: &[NetFeature::ReadArcs],
    options: &[],
    techniques: &[Technique::Topological],
    run: structure::run,
    ..STATE_EQUATION
};

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    vec![STATE_EQUATION, ATOMS, CONVERGENCE, STRUCTURE]
}
