//! The order in which a depth-first search tries a state's edges.

use fastrand::Rng;

use crate::StateId;

/// A search goes once round the list of edges, from some point and in some direction.
#[derive(Clone, Copy)]
pub enum Order {
    /// From the same fraction of every list. It keeps to the same few transitions, so it closes cycles soon.
    Steady { fraction: u32, backward: bool },
    /// From anywhere, like a random walk, so it gets far.
    Shuffled { seed: u64 },
}

impl Order {
    pub const FORWARD: Self = Self::Steady { fraction: u32::MAX, backward: false };

    pub fn steady(random: &mut Rng) -> Self {
        Self::Steady { fraction: random.u32(..), backward: random.bool() }
    }

    pub fn shuffled(random: &mut Rng) -> Self {
        Self::Shuffled { seed: random.u64(..) }
    }

    /// The position just before the first edge, and what to add, modulo `degree`, to get to the next.
    #[inline]
    pub fn start_and_stride(self, state: StateId, degree: u32) -> (u32, u32) {
        let (fraction, backward) = match self {
            Self::Steady { fraction, backward } => (fraction, backward),
            Self::Shuffled { seed } => {
                let bits = Rng::with_seed(seed ^ u64::from(state.raw())).u64(..);
                (bits as u32, bits >> 63 == 1)
            }
        };
        let start = (u64::from(fraction) * u64::from(degree)) >> u32::BITS;
        (start as u32, if backward { degree.saturating_sub(1) } else { degree.min(1) })
    }
}
