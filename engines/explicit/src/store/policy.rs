//! Which store to start with, and when to move to a tighter one.
//!
//! The size of a state is only known once some have been met, so the search itself chooses. The packed store is
//! the fastest, and serves until half the memory is gone, or until it is plain that the states are huge.

use petrace_contract::{OptionKind, OptionSpec, Options, Stop};

use super::arena::Arena;
use super::delta::{Anchors, DeltaStore};
use super::{Codec, PackedStore, StateId, Store, TreeStore, Word};

/// Only the lossless ones: a [`Store`] never forgets a state, nor mistakes it for another.
pub(crate) const STORE: OptionSpec = OptionSpec {
    name: "store",
    summary: "how markings are kept; by default in the fastest way that the memory allows",
    kind: OptionKind::Choice(&["auto", "packed", "tree", "delta", "delta-tree"]),
};
pub(crate) const DEPTH: OptionSpec = OptionSpec {
    name: "depth",
    summary: "a Δ-marking is fewer firings than this from a marking that is stored whole",
    kind: OptionKind::Number { default: 16 },
};

/// The store is reviewed whenever it has grown by one part in so many.
const REVIEW_SHARE: usize = 32;
/// Δ-markings take about half of this, and are too slow to be worth a smaller gain.
const BYTES_WORTH_DELTA: usize = 24;
/// States are huge if they take this much, and the memory holds fewer than so many.
const HUGE_BYTES: usize = 256;
const FEW_STATES: usize = 1 << 20;
/// Tree compression is tried on the latest states, but no more than these.
const LARGEST_SAMPLE: usize = 1 << 18;
/// The packed codes are freed in so many steps while they move.
const MOVING_STEPS: usize = 16;

#[derive(Clone)]
pub(crate) struct Policy {
    choice: &'static str,
    /// `None` where there can be no Δ-markings.
    depth: Option<u64>,
    next_review: usize,
    /// From so many states on, tree compression is worth trying, or trying again.
    next_trial: usize,
    /// Memory ran out in the middle of a move. A new state would now get the id of a lost one.
    has_lost_states: bool,
}

impl Policy {
    /// A code that stands for an orbit does not say where the semantics stood, so it could not be put back after
    /// firing a chain. Trees then take the place of Δ-markings.
    pub fn new(options: &Options, has_orbits: bool) -> Self {
        let depth = (!has_orbits).then(|| options.number(&DEPTH));
        Self { choice: options.choice(&STORE), depth, next_review: 0, next_trial: 0, has_lost_states: false }
    }

    /// An empty store.
    pub fn start(&mut self) -> Store {
        self.next_review = if self.choice == "auto" { REVIEW_SHARE } else { usize::MAX };
        (self.next_trial, self.has_lost_states) = (0, false);
        let delta = |anchors, depth| Store::Delta(Box::new(DeltaStore::new(anchors, depth)));
        match (self.choice, self.depth) {
            ("auto" | "packed", _) => Store::Packed(PackedStore::default()),
            ("delta", Some(depth)) => delta(Anchors::Packed(Arena::default()), depth),
            ("delta-tree", Some(depth)) => delta(Anchors::Tree(TreeStore::new(0)), depth),
            _ => Store::Tree(Box::new(TreeStore::new(0))),
        }
    }

    #[inline]
    pub fn is_due(&self, store: &Store) -> bool {
        store.state_count() >= self.next_review
    }

    /// Moves the states to a tighter store if it is time, and keeps their ids. The store may take `memory` bytes
    /// of the whole `budget`. After an error the later states may be lost.
    #[cold]
    pub fn review(
        &mut self,
        store: &mut Store,
        codec: &mut dyn Codec,
        memory: usize,
        budget: usize,
    ) -> Result<(), Stop> {
        if self.has_lost_states {
            return Err(Stop::OutOfMemory);
        }
        let (count, bytes) = (store.state_count(), store.bytes());
        self.next_review = count + count / REVIEW_SHARE + 1;
        let (each, used) = (bytes / count, bytes.saturating_add(budget - memory));
        let are_huge = each >= HUGE_BYTES && each > budget / FEW_STATES && bytes > budget / 16;
        // There is little to gain where the procedure's own tables take most of the memory.
        if !are_huge && (used < budget / 2 || bytes < used / 4) {
            return Ok(());
        }
        if let Store::Packed(packed) = store
            && let Some(width) = self.try_tree(packed, codec, memory.saturating_sub(bytes))
        {
            tracing::debug!("{count} states of {each} bytes move to tree compression");
            let (arena, mut tree) = (std::mem::take(packed).into_arena(), TreeStore::new(width));
            let moved = drain(arena, &mut tree, codec, memory);
            *store = Store::Tree(Box::new(tree));
            return moved.inspect_err(|_| (self.has_lost_states, self.next_review) = (true, 0));
        }
        if let Some(depth) = self.depth.filter(|_| each > BYTES_WORTH_DELTA) {
            let anchors = match store {
                Store::Packed(packed) => Anchors::Packed(std::mem::take(packed).into_arena()),
                Store::Tree(tree) => Anchors::Tree(std::mem::take(&mut **tree)),
                Store::Delta(_) => return Ok(()),
            };
            tracing::debug!("after {count} states of {each} bytes come Δ-markings");
            *store = Store::Delta(Box::new(DeltaStore::new(anchors, depth)));
        }
        Ok(())
    }

    /// The width for a tree, if one holds a sample in less than it takes now. All the states together share more.
    fn try_tree(&mut self, packed: &PackedStore, codec: &mut dyn Codec, free: usize) -> Option<usize> {
        let count = Some(packed.state_count()).filter(|&count| count >= self.next_trial)?;
        self.next_trial = count + count / 2;
        let each = packed.bytes().div_ceil(count);
        let sample = (count / 4).min(LARGEST_SAMPLE).min(free / each);
        let (read, mut first, before) = (&mut reader(packed.arena()), TreeStore::new(0), codec.bytes());
        first.pour(count - 1..count, read, codec, usize::MAX).ok()?;
        let mut tree = TreeStore::new(first.widest());
        tree.pour(count - sample..count, read, codec, sample * each).ok()?;
        (tree.bytes() + codec.bytes().saturating_sub(before) < sample * each).then(|| tree.widest())
    }
}

fn reader(arena: &Arena) -> impl FnMut(StateId, &mut dyn Codec, &mut Vec<Word>) {
    |state, _, code| code.extend_from_slice(arena.code(state))
}

/// Frees the codes as they are copied, so that the two stores never hold them all at once.
fn drain(mut arena: Arena, tree: &mut TreeStore, codec: &mut dyn Codec, memory: usize) -> Result<(), Stop> {
    let (step, shared) = (arena.count().div_ceil(MOVING_STEPS), memory.saturating_add(codec.bytes()));
    while arena.count() > 0 {
        let moving = step.min(arena.count());
        let left = shared.saturating_sub(arena.bytes() + codec.bytes());
        tree.pour(0..moving, &mut reader(&arena), codec, left)?;
        arena.remove_first(moving);
    }
    Ok(())
}
