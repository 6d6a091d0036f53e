//! Seeded random coloured nets and questions, and the naive unfolding that gives their verdicts.

mod nets;
mod queries;
mod terms;
mod unfolding;

pub use nets::{bounded_net, net};
pub use queries::queries;
pub use terms::Liberties;
pub(crate) use unfolding::map_sums;
pub use unfolding::{ColouredReference, NaiveUnfolding};
