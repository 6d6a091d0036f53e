//! Seeded random nets and questions.

mod nets;
mod queries;

pub use fastrand::Rng;
pub use nets::{bounded_net, net};
pub use queries::Queries;
