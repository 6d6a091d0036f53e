//! The states looked up lately, in a table small enough for the processor's cache.
//!
//! Concurrent transitions close their diamonds soon after opening them, so most edges lead to a state that
//! was met a moment ago. Finding it here spares two cache misses in the large table.

use super::StateId;

const MOST_SLOTS: usize = 1 << 15;

#[derive(Default)]
pub(super) struct Recent {
    /// Each slot's state, with the half of its hash that does not choose the slot.
    slots: Vec<(u32, StateId)>,
}

impl Recent {
    /// Grows with the table of so many buckets, a power of two, up to its limit.
    pub fn fit(&mut self, buckets: usize) {
        self.slots.resize(buckets.min(MOST_SLOTS), (0, StateId::INITIAL));
    }

    /// A stored state that probably has this hash.
    #[inline]
    pub fn guess(&self, hash: u64) -> Option<StateId> {
        let (check, state) = self.slots[hash as usize & (self.slots.len() - 1)];
        (check == Self::check(hash)).then_some(state)
    }

    #[inline]
    pub fn note(&mut self, hash: u64, state: StateId) {
        let slot = hash as usize & (self.slots.len() - 1);
        self.slots[slot] = (Self::check(hash), state);
    }

    /// Never zero, which marks an empty slot.
    #[inline]
    fn check(hash: u64) -> u32 {
        (hash >> u32::BITS) as u32 | 1
    }
}
