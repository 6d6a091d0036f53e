//! Invariants and linear programming.
