//! Holds engines against the reference checker, in this process.
//!
//! A [`Campaign`] draws seeded nets and questions, runs one engine on them, and has each finding audited.
//! Set `PETRACE_SEEDS=20` to draw twenty times as many.

mod audit;
mod campaign;

pub use audit::{Tally, audit};
pub use campaign::{Campaign, engine, seeds, task};
