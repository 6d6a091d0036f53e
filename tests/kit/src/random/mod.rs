//! Seeded random nets and questions.

mod nets;
mod queries;
mod reducible;
mod shapes;
mod workflows;

pub use fastrand::Rng;
pub use nets::{bounded_net, net};
pub use queries::{Queries, map_atoms};
pub use reducible::{reducible, restless};
pub use shapes::{
    crowded, forking, free_choice, large, nested_units, one_shot, replicated, shared_resources,
};
pub use workflows::workflow;

/// The seeds of a test: `usual` many, times the factor in `PETRACE_SEEDS`.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("PETRACE_SEEDS").map_or(1, |factor| factor.parse().expect("a number"))
}
