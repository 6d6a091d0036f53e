//! Numbers sequences of words, so that equal ones have one number.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Failure;

/// The empty sequence is number zero, and the others follow densely.
pub struct Interner {
    words: Vec<i64>,
    /// Where each sequence starts, and then where the last one ends.
    starts: Vec<u32>,
    table: HashTable<u32>,
}

impl Default for Interner {
    fn default() -> Self {
        Self { words: Vec::new(), starts: vec![0, 0], table: HashTable::new() }
    }
}

impl Interner {
    #[inline]
    pub fn get(&self, number: u32) -> &[i64] {
        sequence(&self.words, &self.starts, number)
    }

    #[inline]
    pub fn find(&self, words: &[i64]) -> Option<u32> {
        if words.is_empty() {
            return Some(0);
        }
        self.table.find(FxBuildHasher.hash_one(words), |&number| self.get(number) == words).copied()
    }

    #[inline]
    pub fn intern(&mut self, words: &[i64]) -> Result<u32, Failure> {
        self.find(words).map_or_else(|| self.add(words), Ok)
    }

    fn add(&mut self, new: &[i64]) -> Result<u32, Failure> {
        let number = self.count() as u32;
        let Self { words, starts, table } = self;
        starts.push(u32::try_from(words.len() + new.len()).map_err(|_| Failure::OutOfMemory)?);
        words.extend_from_slice(new);
        let hash = |&number: &u32| FxBuildHasher.hash_one(sequence(words, starts, number));
        table.insert_unique(hash(&number), number, hash);
        Ok(number)
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.starts.truncate(2);
        self.table.clear();
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.starts[..]) + self.table.allocation_size()
    }
}

#[inline]
fn sequence<'a>(words: &'a [i64], starts: &[u32], number: u32) -> &'a [i64] {
    &words[starts[number as usize] as usize..starts[number as usize + 1] as usize]
}
