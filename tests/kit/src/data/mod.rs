//! Seeded random nets with data, questions about them, and the naive reference that gives their verdicts.

mod functions;
mod nets;
mod queries;
mod reference;
mod sorts;
mod terms;

use fastrand::Rng;

pub use nets::{bounded_net, bounded_net_with, net};
pub use queries::{no_error, queries};
pub use reference::DataReference;

/// What a random net may have.
#[derive(Clone, Copy, Debug, Default)]
pub struct Liberties {
    /// Arithmetic, functions, and every other operator that may err.
    pub errors: bool,
    /// Structures, vectors, lists and sets.
    pub composites: bool,
    pub picks: bool,
    pub inhibitors: bool,
    pub priorities: bool,
    pub capacities: bool,
    /// Transitions with several inputs are the rule, and not the exception.
    pub entangled: bool,
}

impl Liberties {
    pub fn draw(rng: &mut Rng) -> Self {
        Self {
            errors: rng.u8(..3) > 0,
            composites: rng.bool(),
            picks: rng.u8(..3) == 0,
            inhibitors: rng.u8(..3) == 0,
            priorities: rng.u8(..5) == 0,
            capacities: rng.u8(..3) == 0,
            entangled: rng.bool(),
        }
    }
}

fn one_of<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}
