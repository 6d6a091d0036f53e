//! Algorithms that several engine families share.

pub mod automaton;
pub mod firing;
pub mod huge_pages;
pub mod linear;
