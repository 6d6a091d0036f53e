//! Δ-markings, after Evangelista and Pradat-Peyre.
//!
//! Firing is deterministic, so a predecessor and a label stand for a state, however large it is. Some states, the
//! *anchors*, are stored whole, and no other is `depth` firings or more from one. A state that turns out to be
//! nearer to an anchor by another way changes its predecessor. States are compared exactly, by firing backwards
//! where the semantics can.
//!
//! The paper stores every state at each `depth`-th level whole. Here a state becomes an anchor only when a
//! chain has to go on from it, which spares the many that have no new successor.

mod cache;
mod chains;

use petrace_contract::Stop;

use super::index::Index;
use super::{Codec, Codes, StateId, Word, hash};
pub(super) use chains::Anchors;
use chains::{Chains, Link};

/// The index grows by one part in so many. Each time, every state has to be rebuilt.
const GROWTH_SHARE: usize = 3;
/// The cache takes up to one part in so many of the store.
const CACHE_SHARE: usize = 16;
const GREATEST_DEPTH: u64 = 1 << 10;

pub(crate) struct DeltaStore {
    chains: Chains,
    index: Index,
    /// The most firings in a chain.
    longest: u32,
    hashes: Vec<u64>,
}

impl DeltaStore {
    /// The anchors are its first states.
    pub(super) fn new(anchors: Anchors, depth: u64) -> Self {
        let longest = depth.clamp(2, GREATEST_DEPTH) as u32 - 1;
        Self { chains: Chains::new(anchors, longest), index: Index::default(), longest, hashes: Vec::new() }
    }

    #[inline]
    pub fn state_count(&self) -> usize {
        self.chains.count()
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.chains.bytes() + self.index.bytes()
    }

    /// Without trailing zeros.
    pub fn code(&mut self, state: StateId, codec: &mut dyn Codec) -> &[Word] {
        self.chains.code(state, codec)
    }

    pub fn insert(
        &mut self,
        codes: &Codes,
        codec: &mut dyn Codec,
        memory: usize,
        ids: &mut Vec<StateId>,
    ) -> Result<(), Stop> {
        if self.bytes() > memory {
            return Err(Stop::OutOfMemory);
        }
        if self.state_count() + codes.count() > self.index.capacity() {
            self.grow(codes.count(), codec, memory)?;
        }
        self.hashes.clear();
        self.hashes.extend(codes.iter().map(hash).inspect(|&code_hash| self.index.prefetch(code_hash)));
        for candidate in self.hashes.iter().filter_map(|&code_hash| self.index.distant_candidate(code_hash)) {
            self.chains.prefetch(StateId::new(candidate));
        }
        for (position, code) in codes.iter().enumerate() {
            let has_code = |number| self.chains.has_code(StateId::new(number), code, codec);
            let state = match self.index.find(self.hashes[position], has_code) {
                Ok(number) => self.update_predecessor(StateId::new(number), position, codec)?,
                Err(vacancy) => {
                    let state = self.add(code, position, codec, memory - self.index.bytes().min(memory))?;
                    self.index.fill(vacancy, state.index()).map(|()| state)?
                }
            };
            ids.push(state);
        }
        Ok(())
    }

    fn add(
        &mut self,
        code: &[Word],
        position: usize,
        codec: &mut dyn Codec,
        memory: usize,
    ) -> Result<StateId, Stop> {
        let state = StateId::new(self.state_count());
        if let Some(predecessor) = codec.source() {
            if self.chains.length(predecessor) == self.longest {
                let code = self.chains.code(predecessor, codec).to_vec();
                self.chains.anchor(predecessor, &code, codec, memory)?;
            }
            let length = self.chains.length(predecessor) + 1;
            self.chains
                .set_link(state, Link::Firing { predecessor, label: codec.label(position), length })?;
        } else {
            self.chains.anchor(state, code, codec, memory)?;
        }
        self.chains.cache.put(state, code);
        Ok(state)
    }

    /// Links a known state to the source, if that shortens its chain.
    #[inline]
    fn update_predecessor(
        &mut self,
        state: StateId,
        position: usize,
        codec: &mut dyn Codec,
    ) -> Result<StateId, Stop> {
        if let Some(predecessor) = codec.source() {
            let length = self.chains.length(predecessor) + 1;
            if length < self.chains.length(state) {
                let label = codec.label(position);
                self.chains.set_link(state, Link::Firing { predecessor, label, length })?;
            }
        }
        Ok(state)
    }

    #[cold]
    fn grow(&mut self, more: usize, codec: &mut dyn Codec, memory: usize) -> Result<(), Stop> {
        let capacity = Index::capacity_for(self.state_count() + more, GROWTH_SHARE);
        let bytes = self.chains.bytes() + Index::bytes_for(capacity);
        if bytes > memory {
            return Err(Stop::OutOfMemory);
        }
        self.chains.cache.allow((bytes / CACHE_SHARE).min(memory - bytes));
        let count = self.state_count();
        self.index.rebuild(capacity, count, &mut |number| hash(self.chains.code(StateId::new(number), codec)))
    }
}
