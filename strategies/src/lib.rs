//! Who races: a net is classified, and its features, its questions and a profile make a plan.
//!
//! Everything here is a pure function. Features steer the choice of engines and prove nothing.

mod classify;
mod plan;

pub use classify::{
    Breach, ConcurrencySample, Features, Flow, Misfit, Nodes, Safety, Size, Workflow, breaches, classify,
};
pub use plan::{Choice, Plan, PlannedEntry, Planner};
