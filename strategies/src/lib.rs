//! Who races: a net is classified, and its features, its questions and a profile make a plan.
//!
//! Everything here is a pure function. Features steer the choice of engines and prove nothing.

mod classify;
mod plan;

pub use classify::{ConcurrencySample, Features, Safety, Size, classify};
pub use plan::{Choice, Plan, PlannedEntry, Planner};
