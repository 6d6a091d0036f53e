//! How one walk goes. Styles are drawn at random, since no one of them suits every net and formula.

use fastrand::Rng;

use crate::temporal::manner::Manner;

/// What steers a walk toward its aim. Where that offers no step, the walk keeps to its manner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Steering {
    Nothing,
    /// Relaxed plans.
    Plans,
    /// Steps that lead further from the aim are taken back.
    Descent,
    /// Only transitions that are stubborn toward the aim.
    Stubborn,
    /// The firing counts of a solution of the state equation.
    Counts,
    /// The steps of the last walk that succeeded. From a nearby marking they often do again.
    Replay,
}

/// What a steered walk heads for.
#[derive(Clone, Copy)]
pub enum Heading {
    Goal,
    /// Every subformula is settled at a deadlock, and a path that ends there is whole.
    Deadlock,
}

#[derive(Clone, Copy)]
pub struct Style {
    /// Of the walk, in multiples of the shortest.
    pub length: u64,
    pub manner: Manner,
    pub steering: Steering,
    pub heading: Heading,
    /// The chance, in 256, that a transition is fired many times over.
    pub bulk: u8,
    /// How many steps are taken back in search of one that evidently holds.
    pub retries: u32,
    /// The work for one nested search, in multiples of the least.
    pub patience: u64,
    /// After a nested search for the goal, the walk goes on for this many times its work.
    pub thrift: u64,
    /// Whether nested searches for what must hold wait until a whole path is found.
    pub defers: bool,
    pub pumps: bool,
}

impl Style {
    /// `wants_cycles` says that a path may go on for ever; `has_structure`, that the net is P/T.
    pub fn draw(wants_cycles: bool, has_structure: bool, random: &mut Rng) -> Self {
        use Manner::{Habit, Homing, Priority, Uniform};
        use Steering::{Counts, Descent, Nothing, Plans, Stubborn};
        // Priorities need a list of what is enabled, which in a coloured net may be endless.
        let manners: &[_] = match (has_structure, wants_cycles) {
            (true, true) => &[Uniform, Priority, Habit, Homing, Homing],
            (true, false) => &[Uniform, Uniform, Priority, Habit],
            (false, _) => &[Uniform, Habit],
        };
        let steerings: &[_] = match (has_structure, wants_cycles) {
            (true, true) => {
                &[Nothing, Nothing, Nothing, Nothing, Nothing, Plans, Plans, Descent, Stubborn, Counts]
            }
            (true, false) => &[Nothing, Nothing, Plans, Plans, Plans, Descent, Stubborn, Counts],
            (false, _) => &[Nothing, Nothing, Descent, Counts],
        };
        Self {
            length: doubling(random),
            manner: manners[random.usize(..manners.len())],
            steering: steerings[random.usize(..steerings.len())],
            heading: if random.bool() { Heading::Goal } else { Heading::Deadlock },
            bulk: [0, 0, 32, 255][random.usize(..4)],
            retries: [0, 2, 8, 32][random.usize(..4)],
            patience: doubling(random) * doubling(random).min(4),
            thrift: [1, 8, 1 << 20][random.usize(..3)],
            defers: random.bool(),
            pumps: wants_cycles && has_structure && random.bool(),
        }
    }
}

/// Twice as large is half as likely, so that each size gets about the same share of the work.
fn doubling(random: &mut Rng) -> u64 {
    1 << random.u32(1..).trailing_zeros()
}
