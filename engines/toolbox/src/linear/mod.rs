//! Invariants and linear programming.

mod elimination;
mod invariants;

pub use invariants::{PlaceInvariant, place_bounds, place_invariants, transition_invariants};
