//! Propositional encodings of markings, on the CaDiCaL solver.

mod marking;
mod solver;
mod sums;

pub use marking::UnaryMarking;
pub use solver::{Literal, Solver};
