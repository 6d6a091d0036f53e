//! Reference nets: a naive interpreter, and random systems for it.

mod graph;
mod interpreter;
mod systems;

pub use graph::{Garbage, InstanceGraph};
pub use systems::{bounded_system, queries};
