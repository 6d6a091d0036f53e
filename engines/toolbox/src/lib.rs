//! Algorithms that several engine families share.

pub mod automaton;
pub mod capacities;
pub mod constant_folding;
pub mod firing;
pub mod goals;
pub mod huge_pages;
pub mod linear;
#[cfg(feature = "sat")]
pub mod sat;
pub mod skeleton;
pub mod symmetries;
