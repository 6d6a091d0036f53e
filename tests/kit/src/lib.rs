//! A naive reference checker, and seeded generators of nets and formulas.
//!
//! The checker is slow on purpose. It shares no search code with the engines, and not even the model's
//! firing rule, so that one mistake cannot be made on both sides of a test.

pub mod coloured;
pub mod data;
pub mod families;
pub mod instances;
mod pnml;
mod props;
pub mod random;
mod reference;
mod sketch;

pub use pnml::to_pnml;
pub use props::{to_formula, to_formula_on};
pub use reference::{KarpMiller, Reference};
pub use sketch::Sketch;
