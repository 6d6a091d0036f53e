//! The plain lossless store: whole codes in an arena, and a hash table of their numbers.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use petrace_contract::Stop;
use rustc_hash::FxBuildHasher;

use super::arena::Arena;
use super::prefetch::{Prefetcher, fetch_line};
use super::recent::Recent;
use super::{Codes, StateId, Word};

/// While a table is filled, its buckets are fetched this many states early.
const LOOK_AHEAD: usize = 12;
/// No state has this number.
const UNKNOWN: StateId = StateId::from_raw_unchecked(u32::MAX);

#[derive(Default)]
pub(crate) struct PackedStore {
    arena: Arena,
    table: HashTable<StateId>,
    recent: Recent,
    /// The codes of a batch that are not among the recent ones: their positions and hashes.
    strangers: Vec<(usize, u64)>,
    prefetcher: Prefetcher,
}

impl PackedStore {
    /// Frees the table before making a larger one, which is filled in the order of the arena: that needs
    /// less memory and fewer cache misses than the table's own way to grow.
    #[cold]
    fn grow(&mut self, more: usize, memory: usize) -> Result<(), Stop> {
        if self.bytes() + self.table.allocation_size() > memory {
            return Err(Stop::OutOfMemory);
        }
        let capacity = (2 * self.table.capacity()).max(self.table.len() + more);
        let rehash = |&state: &StateId| hash(self.arena.code(state));
        self.table = HashTable::new();
        self.table.try_reserve(capacity, rehash).map_err(|_| Stop::OutOfMemory)?;
        let buckets = self.table.num_buckets();
        self.recent.fit(buckets);
        for state in (0..self.arena.count()).map(StateId::new) {
            if state.index() + LOOK_AHEAD < self.arena.count() {
                self.prefetcher.fetch(rehash(&(state + LOOK_AHEAD)));
            }
            let entry = self.table.insert_unique(rehash(&state), state, rehash);
            if state == StateId::INITIAL {
                self.prefetcher = Prefetcher::new(entry, buckets);
            }
        }
        Ok(())
    }

    #[inline]
    pub fn insert(&mut self, codes: &Codes, memory: usize, ids: &mut Vec<StateId>) -> Result<(), Stop> {
        if self.table.capacity() - self.table.len() < codes.count() {
            self.grow(codes.count(), memory)?;
        }
        let start = ids.len();
        self.strangers.clear();
        for (position, code) in codes.iter().enumerate() {
            let code_hash = hash(code);
            let seen = self.recent.guess(code_hash).filter(|&state| self.arena.has_code(state, code));
            ids.push(seen.unwrap_or(UNKNOWN));
            if seen.is_none() {
                self.prefetcher.fetch(code_hash);
                self.strangers.push((position, code_hash));
            }
        }
        // A short loop of its own, so that the processor overlaps the cache misses.
        for &(_, code_hash) in &self.strangers {
            self.table.iter_hash(code_hash).take(1).for_each(|&state| fetch_line(self.arena.address(state)));
        }
        for &(position, code_hash) in &self.strangers {
            let code = codes.get(position);
            let state = match self.table.find(code_hash, |&state| self.arena.has_code(state, code)) {
                Some(&state) => state,
                None => {
                    let state = self.arena.push(code, memory.saturating_sub(self.table.allocation_size()))?;
                    self.table.insert_unique(code_hash, state, |&state| hash(self.arena.code(state)));
                    state
                }
            };
            self.recent.note(code_hash, state);
            ids[start + position] = state;
        }
        Ok(())
    }

    #[inline]
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// Frees the hash table.
    pub fn into_arena(self) -> Arena {
        self.arena
    }

    #[inline]
    pub fn state_count(&self) -> usize {
        self.arena.count()
    }

    pub fn bytes(&self) -> usize {
        self.arena.bytes() + self.table.allocation_size()
    }
}

#[inline]
fn hash(code: &[Word]) -> u64 {
    match *code {
        [word] => {
            let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
            FxBuildHasher.hash_one((product >> 64) as u64 ^ product as u64)
        }
        _ => FxBuildHasher.hash_one(code),
    }
}
