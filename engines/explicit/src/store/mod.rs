//! Stores, which number the codes of states.

mod arena;
mod codec;
mod collapse;
mod delta;
mod index;
mod lossy;
mod packed;
mod pairs;
mod policy;
mod prefetch;
mod recent;
mod tree;

use petrace_contract::Stop;
use petrace_toolbox::huge_pages;

pub(crate) use codec::{Codec, Labels, Loan};
pub(crate) use collapse::Collapse;
use delta::DeltaStore;
pub(crate) use lossy::{Hashing, LossySet};
use packed::PackedStore;
pub(crate) use policy::{DEPTH, Policy, STORE};
pub(crate) use prefetch::fetch_line;
use tree::TreeStore;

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

/// A lossless store. Which one is settled for each batch of codes, so no procedure is compiled for each.
pub(crate) enum Store {
    Packed(PackedStore),
    Tree(Box<TreeStore>),
    Delta(Box<DeltaStore>),
}

impl Store {
    /// Appends the id of each code to `ids`, numbering the new ones. Codes come in batches so that their
    /// cache misses overlap. It fails rather than take more than `memory` bytes in all.
    #[inline]
    pub fn insert(
        &mut self,
        codes: &Codes,
        codec: &mut dyn Codec,
        memory: usize,
        ids: &mut Vec<StateId>,
    ) -> Result<(), Stop> {
        match self {
            Self::Packed(store) => store.insert(codes, memory, ids),
            Self::Tree(store) => store.insert(codes, codec, memory, ids),
            Self::Delta(store) => store.insert(codes, codec, memory, ids),
        }
    }

    /// The state's code, without trailing zeros.
    #[inline]
    pub fn code(&mut self, state: StateId, codec: &mut dyn Codec) -> &[Word] {
        match self {
            Self::Packed(store) => store.arena().code(state),
            Self::Tree(store) => store.code(state, codec),
            Self::Delta(store) => store.code(state, codec),
        }
    }

    delegate::delegate! {
        to match self {
            Self::Packed(store) => store,
            Self::Tree(store) => store,
            Self::Delta(store) => store,
        } {
            pub fn state_count(&self) -> usize;
            pub fn bytes(&self) -> usize;
        }
    }
}

/// A batch of codes, without their trailing zeros.
#[derive(Default)]
pub(crate) struct Codes {
    words: Vec<Word>,
    spans: Vec<(usize, usize)>,
}

impl Codes {
    fn of(code: &[Word]) -> Self {
        Self { words: code.to_vec(), spans: vec![(0, trimmed(code).len())] }
    }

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
    pub fn count(&self) -> usize {
        self.spans.len()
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

/// A hash of a code without trailing zeros, all of whose bits are good.
#[inline]
pub(crate) fn hash(code: &[Word]) -> u64 {
    let mix = |value: u64| {
        let product = u128::from(value ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        (product >> u64::BITS) as u64 ^ product as u64
    };
    mix(code.iter().fold(0, |hash, &word| mix(hash ^ word)))
}

/// Grows by a quarter: large blocks are remapped, not copied, so small steps cost little.
#[inline]
fn reserve<T>(table: &mut Vec<T>, more: usize) -> Result<(), Stop> {
    if table.capacity() - table.len() < more {
        table.try_reserve_exact(more + table.len() / 4 + 64).map_err(|_| Stop::OutOfMemory)?;
        huge_pages::advise(table);
    }
    Ok(())
}
