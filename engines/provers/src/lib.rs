//! Engines that find the argument for a verdict that is known already. They decide nothing: all that they send
//! goes to the checker of certificates.

mod closed_set;
mod goals;
mod induction;
mod multipliers;
mod property_directed;
mod refuter;

use petrace_contract::{Engine, Role};
use petrace_model::{NetFeature, QueryKind};

pub const MULTIPLIERS: Engine = Engine {
    name: "multipliers",
    family: "provers",
    summary: "refutes the goal, or each firing into it, by the state equation, traps, siphons and case splits",
    role: Role::Solver,
    questions: &QueryKind::ALL,
    accepts: &NetFeature::ALL,
    requires: &[],
    options: &[],
    cores: 1,
    techniques: &[],
    run: multipliers::run,
};

pub const INVARIANT: Engine = Engine {
    name: "invariant",
    summary: "finds an inductive invariant by property-directed reachability, and proves each of its steps",
    run: property_directed::run,
    ..MULTIPLIERS
};

pub const CLOSED_SET: Engine = Engine {
    name: "closed-set",
    summary: "lists the markings of a small state space",
    run: closed_set::run,
    ..MULTIPLIERS
};

pub fn engines() -> Vec<Engine> {
    vec![MULTIPLIERS, INVARIANT, CLOSED_SET]
}
