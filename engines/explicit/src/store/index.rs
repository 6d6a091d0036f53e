//! A hash table of dense numbers, whose keys are kept elsewhere.
//!
//! A slot has just the bits for a number, and a few of its hash. The table may have any size, and grows in small
//! steps by being filled again from the keys, so it is never half empty and never exists twice.

use petrace_contract::Stop;

use super::pairs::Pairs;

const LARGEST_TAG: u32 = (1 << 6) - 1;
/// Up to this many entries it doubles, and is taken to be in the processor's cache.
const SMALL: usize = 1 << 14;
/// Probes spread out quadratically so far, and then go on slot by slot, which reaches every one.
const LONGEST_STRIDE: usize = 48;
/// While the table is filled, this many slots are fetched together.
const FETCHED_TOGETHER: usize = 64;

#[derive(Default)]
pub(super) struct Index {
    /// One more than a number, or zero; and a tag.
    slots: Pairs,
    capacity: usize,
}

/// Where a key that was not found belongs.
pub(super) struct Vacancy {
    slot: usize,
    tag: u32,
}

impl Index {
    #[inline]
    pub fn bytes(&self) -> usize {
        self.slots.bytes()
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// A capacity for this many entries, and for that share of them more.
    pub fn capacity_for(count: usize, spare_share: usize) -> usize {
        (count + (count / spare_share).max(count.min(SMALL))).max(7)
    }

    /// About what a table of this capacity takes.
    pub fn bytes_for(capacity: usize) -> usize {
        capacity * (capacity.ilog2() + 1 + LARGEST_TAG.count_ones()) as usize / 7
    }

    /// Makes room for `capacity` entries, and enters the numbers below `count`.
    #[cold]
    pub fn rebuild(
        &mut self,
        capacity: usize,
        count: usize,
        hash_of: &mut dyn FnMut(usize) -> u64,
    ) -> Result<(), Stop> {
        let largest = u32::try_from(capacity).map_err(|_| Stop::OutOfMemory)?;
        self.slots.reset(capacity + capacity / 7, [largest, LARGEST_TAG])?;
        self.capacity = capacity;
        let mut hashes = [0; FETCHED_TOGETHER];
        for start in (0..count).step_by(FETCHED_TOGETHER) {
            for (number, hash) in (start..count).zip(&mut hashes) {
                *hash = hash_of(number);
                self.prefetch(*hash);
            }
            for (number, hash) in (start..count).zip(hashes) {
                if let Err(vacancy) = self.find(hash, |_| false) {
                    self.fill(vacancy, number)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.count() as u128) >> u64::BITS) as usize
    }

    #[inline]
    pub fn prefetch(&self, hash: u64) {
        self.slots.prefetch(self.home(hash));
    }

    /// The number whose key [`Self::find`] would compare first, if that is likely to miss the cache.
    #[inline]
    pub fn distant_candidate(&self, hash: u64) -> Option<usize> {
        if self.capacity > SMALL { self.find(hash, |_| true).ok() } else { None }
    }

    #[inline]
    pub fn find(&self, hash: u64, mut has_key: impl FnMut(usize) -> bool) -> Result<usize, Vacancy> {
        let (mut slot, mut stride, tag) = (self.home(hash), 0, hash as u32 & LARGEST_TAG);
        loop {
            let [entry, its_tag] = self.slots.get(slot);
            let Some(number) = (entry as usize).checked_sub(1) else { return Err(Vacancy { slot, tag }) };
            if its_tag == tag && has_key(number) {
                return Ok(number);
            }
            stride += 1;
            slot += if stride <= LONGEST_STRIDE { stride } else { 1 };
            if slot >= self.slots.count() {
                slot %= self.slots.count();
            }
        }
    }

    /// Enters a number below the capacity.
    #[inline]
    pub fn fill(&mut self, Vacancy { slot, tag }: Vacancy, number: usize) -> Result<(), Stop> {
        self.slots.set(slot, [number as u32 + 1, tag])
    }
}
