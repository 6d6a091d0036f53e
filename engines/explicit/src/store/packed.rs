//! The plain lossless store: whole codes in an arena, and a hash table of their numbers.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use petrace_contract::Stop;
use rustc_hash::FxBuildHasher;

use super::arena::Arena;
use super::{Codes, StateId, Store, Word};

#[derive(Default)]
pub struct PackedStore {
    arena: Arena,
    table: HashTable<StateId>,
    hashes: Vec<u64>,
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
        for state in (0..self.arena.count()).map(StateId::new) {
            self.table.insert_unique(rehash(&state), state, rehash);
        }
        Ok(())
    }
}

impl Store for PackedStore {
    #[inline]
    fn insert(&mut self, codes: &Codes, memory: usize, ids: &mut Vec<StateId>) -> Result<(), Stop> {
        if self.table.capacity() - self.table.len() < codes.iter().len() {
            self.grow(codes.iter().len(), memory)?;
        }
        self.hashes.clear();
        self.hashes.extend(codes.iter().map(hash));
        for (code, &code_hash) in codes.iter().zip(&self.hashes) {
            let known = self.table.find(code_hash, |&state| self.arena.code(state).iter().eq(code));
            ids.push(if let Some(&state) = known {
                state
            } else {
                let state = self.arena.push(code, memory.saturating_sub(self.table.allocation_size()))?;
                self.table.insert_unique(code_hash, state, |&state| hash(self.arena.code(state)));
                state
            });
        }
        Ok(())
    }

    #[inline]
    fn code(&mut self, state: StateId) -> &[Word] {
        self.arena.code(state)
    }

    #[inline]
    fn state_count(&self) -> usize {
        self.arena.count()
    }

    fn bytes(&self) -> usize {
        self.arena.bytes() + self.table.allocation_size()
    }
}

#[inline]
fn hash(code: &[Word]) -> u64 {
    FxBuildHasher.hash_one(code)
}
