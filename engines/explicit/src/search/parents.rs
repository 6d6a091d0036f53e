//! The state from which each stored one was found.

use index_vec::IndexVec;

use super::frontier::Order;
use crate::{StateId, Word};

const BITS: usize = Word::BITS as usize;
const STATES_BETWEEN_SAMPLES: usize = 64;

pub enum Parents {
    Any(IndexVec<StateId, StateId>),
    Ascending(Steps),
}

/// Breadth first, parents never fall, so the steps between them can be written in unary, as Elias and Fano do. That
/// takes two and a half bits a state, where a number would add a third to the tightest stores.
#[derive(Default)]
pub struct Steps {
    /// Each state sets the bit at the sum of its own number and its parent's.
    bits: Vec<Word>,
    samples: Vec<StateId>,
    count: usize,
}

impl Parents {
    /// The initial state is its own parent.
    pub fn new(order: Order) -> Self {
        let mut parents = match order {
            Order::Breadth => Self::Ascending(Steps::default()),
            Order::Depth | Order::Promise => Self::Any(IndexVec::new()),
        };
        parents.adopt(1, StateId::INITIAL);
        parents
    }

    /// Gives this parent to those of the first `count` states that have none.
    #[inline]
    pub fn adopt(&mut self, count: usize, parent: StateId) {
        match self {
            Self::Any(parents) => parents.resize(count, parent),
            Self::Ascending(steps) => (steps.count..count).for_each(|_| steps.push(parent)),
        }
    }

    pub fn of(&self, state: StateId) -> StateId {
        match self {
            Self::Any(parents) => parents[state],
            Self::Ascending(steps) => steps.get(state.index()),
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        match self {
            Self::Any(parents) => size_of_val(&parents.raw[..]),
            Self::Ascending(steps) => size_of_val(&steps.bits[..]) + size_of_val(&steps.samples[..]),
        }
    }
}

impl Steps {
    fn push(&mut self, parent: StateId) {
        if self.count.is_multiple_of(STATES_BETWEEN_SAMPLES) {
            self.samples.push(parent);
        }
        let bit = self.count + parent.index();
        self.bits.resize(bit / BITS + 1, 0);
        self.bits[bit / BITS] |= 1 << (bit % BITS);
        self.count += 1;
    }

    fn get(&self, state: usize) -> StateId {
        let mut to_skip = state % STATES_BETWEEN_SAMPLES;
        let start = state - to_skip + self.samples[state / STATES_BETWEEN_SAMPLES].index();
        let (mut word, mut ones) = (start / BITS, self.bits[start / BITS] & Word::MAX << (start % BITS));
        while let Some(left) = to_skip.checked_sub(ones.count_ones() as usize) {
            (to_skip, word) = (left, word + 1);
            ones = self.bits[word];
        }
        (0..to_skip).for_each(|_| ones &= ones - 1);
        StateId::new(word * BITS + ones.trailing_zeros() as usize - state)
    }
}
