//! Holds engines against the reference checker, in this process.
//!
//! A [`Campaign`] draws seeded nets and questions, runs one engine on them, and has each finding audited.
//! Set `PETRACE_SEEDS=20` to draw twenty times as many.

mod audit;
mod campaign;
mod trial;

pub use audit::{Tally, audit};
pub use campaign::{Campaign, engine, task};
pub use trial::{AMPLE_WORK, EXHAUSTIVE, always_decides, settings, trial, work_for};
