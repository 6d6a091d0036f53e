//! Invariants and linear programming.
//!
//! [`StateEquation`] puts a net's questions to a [`Solver`], which splits cases over a sparse simplex method.
//! Floating point only ever proposes: every refutation and every bound is checked in exact arithmetic.

mod elimination;
mod invariants;
mod range;
mod simplex;
mod solver;
mod state_equation;

pub use invariants::{PlaceInvariant, place_bounds, place_invariants, transition_invariants};
pub use range::Range;
pub use simplex::{Identity, Simplex, Status, Variable};
pub use solver::{Atom, Literal, Outcome, Solver};
pub use state_equation::StateEquation;
