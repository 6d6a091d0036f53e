//! The codes of the states met lately. A chain of firings ends early at any of them.

use crate::store::{StateId, Word, fetch_line, trimmed};

const FEWEST_SLOTS: usize = 4;

/// A state has one possible slot: a word with one more than its number, and its code, padded.
pub(super) struct Cache {
    words: Vec<Word>,
    slot_length: usize,
    /// A power of two.
    slots: usize,
    allowance: usize,
}

impl Cache {
    pub fn new() -> Self {
        Self { words: vec![0; FEWEST_SLOTS], slot_length: 1, slots: FEWEST_SLOTS, allowance: 0 }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    /// Forgets everything, and takes up to so many bytes from now on.
    #[cold]
    pub fn allow(&mut self, bytes: usize) {
        self.allowance = bytes;
        self.slots = 1 << (bytes / size_of::<Word>() / self.slot_length).max(FEWEST_SLOTS).ilog2();
        self.words.clear();
        self.words.resize(self.slots * self.slot_length, 0);
    }

    #[inline]
    fn start(&self, state: StateId) -> usize {
        (state.index() & (self.slots - 1)) * self.slot_length
    }

    #[inline]
    pub fn prefetch(&self, state: StateId) {
        fetch_line(self.words.as_ptr().wrapping_add(self.start(state)).addr());
    }

    #[inline]
    pub fn get(&self, state: StateId) -> Option<&[Word]> {
        let (&owner, code) = self.words[self.start(state)..][..self.slot_length].split_first()?;
        (owner == Word::from(state.raw()) + 1).then(|| trimmed(code))
    }

    #[inline]
    pub fn put(&mut self, state: StateId, code: &[Word]) {
        if code.len() >= self.slot_length {
            self.slot_length = 1 + code.len() + code.len() / 8;
            self.allow(self.allowance);
        }
        let start = self.start(state);
        self.words[start] = Word::from(state.raw()) + 1;
        for (position, word) in self.words[start + 1..start + self.slot_length].iter_mut().enumerate() {
            *word = code.get(position).copied().unwrap_or(0);
        }
    }
}
