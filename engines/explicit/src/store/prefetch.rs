//! Asks the processor for the cache lines that a look-up in a hash table will read.
//!
//! hashbrown keeps a tag for each bucket, and the buckets in reverse order just below the tags. Should that
//! change, the wrong lines would be fetched, which only costs time.

use hashbrown::hash_table::OccupiedEntry;

use super::StateId;

#[derive(Default)]
pub(super) struct Prefetcher {
    /// The address of the first tag.
    tags: usize,
    bucket_mask: usize,
}

impl Prefetcher {
    /// For a table of so many buckets that holds this entry, until the table grows.
    pub fn new(entry: OccupiedEntry<StateId>, buckets: usize) -> Self {
        let tags = std::ptr::from_ref(entry.get()).addr() + (entry.bucket_index() + 1) * size_of::<StateId>();
        Self { tags, bucket_mask: buckets - 1 }
    }

    #[inline]
    pub fn fetch(&self, hash: u64) {
        let bucket = hash as usize & self.bucket_mask;
        fetch_line(self.tags.wrapping_add(bucket));
        fetch_line(self.tags.wrapping_sub((bucket + 1) * size_of::<StateId>()));
    }
}

#[cfg(target_arch = "x86_64")]
#[inline]
pub(crate) fn fetch_line(address: usize) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has the instruction, and it never faults, whatever the address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address)) }
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn fetch_line(_address: usize) {}
