//! The states that are stored and not yet expanded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use petrace_contract::Stop;

use crate::StateId;

/// What comes first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Depth,
    Breadth,
    Promise,
}

/// How promising a state is: one judged for a later aim comes first, then the nearer one.
pub type Promise = (u32, Reverse<i64>);

pub enum Frontier {
    Stack(Vec<StateId>),
    /// States are numbered in the order found, so a queue needs no memory.
    Queue(Range<usize>),
    /// Of equally promising states, those of the latest expansion come first, in a random order.
    Heap(BinaryHeap<(Promise, u64, StateId)>),
}

impl Frontier {
    /// A frontier that holds the initial state.
    pub fn new(order: Order) -> Self {
        match order {
            Order::Depth => Self::Stack(vec![StateId::INITIAL]),
            Order::Breadth => Self::Queue(0..1),
            Order::Promise => Self::Heap([(Promise::default(), 0, StateId::INITIAL)].into()),
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<StateId> {
        match self {
            Self::Stack(stack) => stack.pop(),
            Self::Queue(queue) => queue.next().map(StateId::new),
            Self::Heap(heap) => heap.pop().map(|(.., state)| state),
        }
    }

    /// Adds the states stored last.
    #[inline]
    pub fn extend(
        &mut self,
        new: Range<usize>,
        random: &mut fastrand::Rng,
        mut judge: impl FnMut(StateId) -> Result<Promise, Stop>,
    ) -> Result<(), Stop> {
        match self {
            Self::Stack(stack) => {
                let start = stack.len();
                stack.extend(new.map(StateId::new));
                random.shuffle(&mut stack[start..]);
            }
            Self::Queue(queue) => queue.end = new.end,
            Self::Heap(heap) => {
                let recency = (new.start as u64) << u32::BITS;
                for state in new.map(StateId::new) {
                    heap.push((judge(state)?, recency | u64::from(random.u32(..)), state));
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        match self {
            Self::Stack(stack) => size_of_val(&stack[..]),
            Self::Queue(_) => 0,
            Self::Heap(heap) => size_of_val(heap.as_slice()),
        }
    }
}
