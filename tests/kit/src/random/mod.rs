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
