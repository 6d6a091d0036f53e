//! A lossy cache of operations, which doubles whenever it has been filled.
//!
//! A bucket is one cache line of four entries, the newest first. Saturation can take exponentially longer
//! when it forgets, so the cache grows early, and stops only at its share of the memory.

use petrace_toolbox::huge_pages;

use super::relation::Relation;
use super::store::Node;

#[derive(Clone, Copy)]
pub enum Operation {
    Union,
    Intersection,
    Difference,
    Disabling,
    Enables,
    Successors,
    Predecessors,
    Descendants,
    Ancestors,
    LeapingDescendants,
    LeapingAncestors,
}

const OPERATION_BITS: u32 = 4;
/// The relations that a key can tell apart.
pub const MOST_RELATIONS: usize = 1 << (u32::BITS - OPERATION_BITS);

/// `first` is never empty, so no key matches a vacant entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key {
    pub first: Node,
    pub second: Node,
    tag: u32,
}

impl Key {
    #[inline]
    pub fn new(operation: Operation, first: Node, second: Node, relation: Relation) -> Self {
        Self { first, second, tag: relation.raw() << OPERATION_BITS | operation as u32 }
    }

    /// Nodes that were made together are visited together, so their buckets are kept side by side.
    #[inline]
    fn hash(self) -> usize {
        let rest = u64::from(self.second.raw()) << 32 | u64::from(self.tag);
        let product = u128::from(rest ^ u64::from(self.first.raw() >> 8) << 16) * 0x9e37_79b9_7f4a_7c15;
        ((product >> 64) as usize ^ (product as u64 >> 32) as usize).wrapping_add(self.first.index() / 8)
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub key: Key,
    pub result: Node,
}

const WAYS: usize = 4;
const FIRST_BUCKETS: usize = 1 << 6;
const VACANT: Entry =
    Entry { key: Key { first: Node::EMPTY, second: Node::EMPTY, tag: 0 }, result: Node::EMPTY };

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Bucket([Entry; WAYS]);

pub struct Cache {
    buckets: Vec<Bucket>,
    insertions: usize,
    pub most_bytes: usize,
}

impl Cache {
    pub fn new() -> Self {
        Self { buckets: vec![Bucket([VACANT; WAYS]); FIRST_BUCKETS], insertions: 0, most_bytes: 0 }
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<Node> {
        let bucket = &self.buckets[key.hash() & (self.buckets.len() - 1)];
        bucket.0.iter().find(|entry| entry.key == key).map(|entry| entry.result)
    }

    #[inline]
    pub fn insert(&mut self, key: Key, result: Node) {
        self.place(Entry { key, result });
        self.insertions += 1;
        if self.insertions > self.buckets.len() * WAYS / 2 && self.bytes() * 2 <= self.most_bytes {
            self.grow();
        }
    }

    #[inline]
    fn place(&mut self, entry: Entry) {
        let at = entry.key.hash() & (self.buckets.len() - 1);
        let Bucket([first, second, third, _]) = self.buckets[at];
        self.buckets[at] = Bucket([entry, first, second, third]);
    }

    #[cold]
    fn grow(&mut self) {
        let bucket_count = self.buckets.len() * 2;
        let mut buckets = Vec::with_capacity(bucket_count);
        huge_pages::advise(&mut buckets);
        buckets.resize(bucket_count, Bucket([VACANT; WAYS]));
        for bucket in std::mem::replace(&mut self.buckets, buckets) {
            bucket.0.into_iter().rev().filter(Entry::is_filled).for_each(|entry| self.place(entry));
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.buckets.iter().flat_map(|bucket| bucket.0).filter(Entry::is_filled)
    }

    /// Forgets every entry that names a node which is not `alive`.
    pub fn retain(&mut self, alive: impl Fn(Node) -> bool) {
        self.insertions = 0;
        for bucket in &mut self.buckets {
            let old = std::mem::replace(&mut bucket.0, [VACANT; WAYS]);
            let survives =
                |entry: &Entry| [entry.key.first, entry.key.second, entry.result].into_iter().all(&alive);
            for (slot, entry) in
                bucket.0.iter_mut().zip(old.into_iter().filter(Entry::is_filled).filter(survives))
            {
                *slot = entry;
                self.insertions += 1;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.buckets[..])
    }
}

impl Entry {
    fn is_filled(&self) -> bool {
        self.key.first != Node::EMPTY
    }
}
