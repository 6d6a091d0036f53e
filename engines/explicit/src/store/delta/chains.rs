//! States as chains of firings from those that are stored whole.

use petrace_contract::Stop;

use super::cache::Cache;
use crate::Unfiring;
use crate::store::arena::Arena;
use crate::store::codec::LabelId;
use crate::store::pairs::Pairs;
use crate::store::{Codec, Codes, StateId, TreeStore, Word, trimmed};

/// The states that are stored whole, under numbers of their own.
pub(crate) enum Anchors {
    Packed(Arena),
    Tree(TreeStore),
}

impl Anchors {
    fn count(&self) -> usize {
        match self {
            Self::Packed(arena) => arena.count(),
            Self::Tree(tree) => tree.state_count(),
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Packed(arena) => arena.bytes(),
            Self::Tree(tree) => tree.bytes(),
        }
    }

    fn add(&mut self, code: &[Word], codec: &mut dyn Codec, memory: usize) -> Result<StateId, Stop> {
        match self {
            Self::Packed(arena) => arena.push(code, memory),
            Self::Tree(tree) => {
                let mut ids = Vec::new();
                tree.insert(&Codes::of(code), codec, memory, &mut ids).map(|()| ids[0])
            }
        }
    }

    fn code(&mut self, anchor: StateId, codec: &mut dyn Codec) -> &[Word] {
        match self {
            Self::Packed(arena) => arena.code(anchor),
            Self::Tree(tree) => tree.code(anchor, codec),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Link {
    Anchor(StateId),
    /// The chain to an anchor has at most `length` firings. Lengths only ever fall, and a predecessor's is the
    /// smaller, so no chain is a cycle.
    Firing {
        predecessor: StateId,
        label: LabelId,
        length: u32,
    },
}

pub(super) struct Chains {
    anchors: Anchors,
    /// The states below this were stored before the chains began. Each is the anchor of the same number.
    first_linked: usize,
    /// A predecessor or an anchor, and a label above a length. An anchor's length is zero.
    links: Pairs,
    length_bits: u32,
    pub cache: Cache,
    /// What has yet to be fired to rebuild a state, last first.
    pending: Vec<(StateId, LabelId)>,
    code: Vec<Word>,
    unfired: Vec<Word>,
}

impl Chains {
    pub fn new(anchors: Anchors, longest: u32) -> Self {
        Self {
            first_linked: anchors.count(),
            anchors,
            links: Pairs::default(),
            length_bits: u32::BITS - longest.leading_zeros(),
            cache: Cache::new(),
            pending: Vec::new(),
            code: Vec::new(),
            unfired: Vec::new(),
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.first_linked + self.links.count()
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.anchors.bytes() + self.links.bytes() + self.cache.bytes()
    }

    #[inline]
    pub fn prefetch(&self, state: StateId) {
        self.cache.prefetch(state);
        self.links.prefetch(state.index().saturating_sub(self.first_linked));
    }

    #[inline]
    fn link(&self, state: StateId) -> Link {
        let Some(index) = state.index().checked_sub(self.first_linked) else { return Link::Anchor(state) };
        let [target, rest] = self.links.get(index);
        let (target, label) = (StateId::from_raw(target), LabelId::from_raw(rest >> self.length_bits));
        match rest & ((1 << self.length_bits) - 1) {
            0 => Link::Anchor(target),
            length => Link::Firing { predecessor: target, label, length },
        }
    }

    #[inline]
    pub fn length(&self, state: StateId) -> u32 {
        if let Link::Firing { length, .. } = self.link(state) { length } else { 0 }
    }

    /// Gives a link to a state that is not an anchor, or to the next state to be.
    #[inline]
    pub fn set_link(&mut self, state: StateId, link: Link) -> Result<(), Stop> {
        let pair = match link {
            Link::Anchor(anchor) => [anchor.raw(), 0],
            Link::Firing { predecessor, label, length } => {
                let label = label.raw().checked_mul(1 << self.length_bits).ok_or(Stop::OutOfMemory)?;
                [predecessor.raw(), label | length]
            }
        };
        let index = state.index() - self.first_linked;
        if index == self.links.count() { self.links.push(pair) } else { self.links.set(index, pair) }
    }

    /// Stores a state whole, within `memory` bytes in all.
    pub fn anchor(
        &mut self,
        state: StateId,
        code: &[Word],
        codec: &mut dyn Codec,
        memory: usize,
    ) -> Result<(), Stop> {
        let memory = memory.saturating_sub(self.links.bytes() + self.cache.bytes());
        let anchor = self.anchors.add(code, codec, memory)?;
        self.set_link(state, Link::Anchor(anchor))
    }

    /// Rebuilds the state's code, without trailing zeros, by firing its chain.
    pub fn code(&mut self, state: StateId, codec: &mut dyn Codec) -> &[Word] {
        self.code.clear();
        let mut at = state;
        loop {
            if let Some(code) = self.cache.get(at) {
                break self.code.extend_from_slice(code);
            }
            match self.link(at) {
                Link::Anchor(anchor) => {
                    self.code.extend_from_slice(self.anchors.code(anchor, codec));
                    break self.cache.put(at, &self.code);
                }
                Link::Firing { predecessor, label, .. } => {
                    self.prefetch(predecessor);
                    self.pending.push((at, label));
                    at = predecessor;
                }
            }
        }
        while let Some((next, label)) = self.pending.pop() {
            codec.fire_code(&mut self.code, label);
            self.cache.put(next, trimmed(&self.code));
        }
        trimmed(&self.code)
    }

    /// Fires the state's chain backwards from the code, as far as the semantics can. A different state mostly
    /// shows at the first step, which cannot be taken back.
    pub fn has_code(&mut self, state: StateId, code: &[Word], codec: &mut dyn Codec) -> bool {
        if let Some(known) = self.cache.get(state) {
            return known == code;
        }
        let mut unfired = std::mem::take(&mut self.unfired);
        unfired.clear();
        unfired.extend_from_slice(code);
        let mut at = state;
        let is_equal = loop {
            if let (None, Link::Firing { predecessor, label, .. }) = (self.cache.get(at), self.link(at)) {
                self.prefetch(predecessor);
                match codec.unfire_code(&mut unfired, label) {
                    Unfiring::Done => {
                        at = predecessor;
                        continue;
                    }
                    Unfiring::Impossible => break false,
                    Unfiring::Unknown => {}
                }
            }
            break self.code(at, codec) == trimmed(&unfired);
        };
        if is_equal {
            self.cache.put(state, code);
        }
        self.unfired = unfired;
        is_equal
    }
}
