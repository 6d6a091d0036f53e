//! Stores, which number the codes of states.

mod arena;
mod packed;
mod prefetch;
mod recent;

use petrace_contract::Stop;

pub use packed::PackedStore;
pub(crate) use prefetch::fetch_line;

/// A state's code is a sequence of these.
pub type Word = u64;

index_vec::define_index_type! {
    /// A stored state. They are numbered densely, in the order stored.
    pub struct StateId = u32;
    DEBUG_FORMAT = "s{}";
}

impl StateId {
    pub const INITIAL: Self = Self::from_raw_unchecked(0);
}

pub trait Store {
    /// Appends the id of each code to `ids`, numbering the new ones. Codes come in batches so that their
    /// cache misses overlap. It fails rather than take more than `memory` bytes in all.
    fn insert(&mut self, codes: &Codes, memory: usize, ids: &mut Vec<StateId>) -> Result<(), Stop>;

    /// The state's code, without trailing zeros.
    fn code(&mut self, state: StateId) -> &[Word];

    fn state_count(&self) -> usize;

    fn bytes(&self) -> usize;
}

/// A batch of codes, without their trailing zeros.
#[derive(Default)]
pub struct Codes {
    words: Vec<Word>,
    spans: Vec<(usize, usize)>,
}

impl Codes {
    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
        self.spans.clear();
    }

    /// Adds the code that `encode` appends.
    #[inline]
    pub fn push_with(&mut self, encode: impl FnOnce(&mut Vec<Word>) -> Result<(), Stop>) -> Result<(), Stop> {
        let start = self.words.len();
        encode(&mut self.words)?;
        self.spans.push((start, start + trimmed(&self.words[start..]).len()));
        Ok(())
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Word]> {
        self.spans.iter().map(|&(start, end)| &self.words[start..end])
    }

    #[inline]
    pub fn get(&self, position: usize) -> &[Word] {
        let (start, end) = self.spans[position];
        &self.words[start..end]
    }

    #[inline]
    pub fn word_count(&self) -> usize {
        self.words.len()
    }
}

#[inline]
pub(crate) fn trimmed(mut code: &[Word]) -> &[Word] {
    while let [rest @ .., 0] = code {
        code = rest;
    }
    code
}
