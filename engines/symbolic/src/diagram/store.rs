//! The nodes: an arena in which they never move, and the unique table that keeps each one single.
//!
//! A node is a header word and then a word for each edge, sorted by value. Its id is its offset, so reading
//! it costs one cache miss. A collection leaves holes, which later nodes fill.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use petrace_toolbox::huge_pages;

use super::domain::Local;
use crate::clock::{Halt, Outcome};

index_vec::define_index_type! {
    pub struct Node = u32;
}

impl Node {
    pub const EMPTY: Self = Self::from_raw_unchecked(0);
    /// The only node at level 0, where every path ends.
    pub const END: Self = Self::from_raw_unchecked(1);
    /// In place of a constraint: everything is allowed.
    pub const ANY: Self = Self::from_raw_unchecked(2);
    const RESERVED: usize = 3;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub value: Local,
    pub child: Node,
}

impl Edge {
    /// A header has the shape of an edge, so that the arena has one type.
    fn header(edge_count: usize, level: usize) -> Self {
        Self { value: Local::from_usize_unchecked(edge_count), child: Node::from_usize_unchecked(level) }
    }
}

/// A slot of the unique table. The hash spares a look at the node, both in probing and in growing.
#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    node: Node,
}

const VACANT: Slot = Slot { hash: 0, node: Node::EMPTY };
const FIRST_SLOTS: usize = 1 << 8;

pub struct Store {
    words: Vec<Edge>,
    slots: Vec<Slot>,
    node_count: usize,
    used_words: usize,
    /// The hole being filled.
    hole: Range<usize>,
    /// The other holes, by the binary logarithm of their length.
    holes: [Vec<Range<u32>>; 32],
}

impl Store {
    pub fn new() -> Self {
        Self {
            words: vec![Edge::header(0, 0); Node::RESERVED],
            slots: vec![VACANT; FIRST_SLOTS],
            node_count: 0,
            used_words: 0,
            hole: 0..0,
            holes: Default::default(),
        }
    }

    #[inline]
    pub fn level(&self, node: Node) -> usize {
        self.words[node.index()].child.index()
    }

    /// Where the node's edges lie. Unlike a slice, positions stay valid while nodes are added.
    #[inline]
    pub fn positions(&self, node: Node) -> Range<usize> {
        let first = node.index() + 1;
        first..first + self.words[node.index()].value.index()
    }

    #[inline]
    pub fn edge(&self, position: usize) -> Edge {
        self.words[position]
    }

    #[inline]
    pub fn edges(&self, node: Node) -> &[Edge] {
        &self.words[self.positions(node)]
    }

    #[inline]
    pub fn child(&self, node: Node, value: Local) -> Node {
        if node == Node::ANY {
            return node;
        }
        let edges = self.edges(node);
        match edges.get(value.index()) {
            Some(edge) if edge.value == value => edge.child,
            _ => edges
                .binary_search_by_key(&value, |edge| edge.value)
                .map_or(Node::EMPTY, |at| edges[at].child),
        }
    }

    /// The one node with these edges, which are sorted and lead to nodes of the level below.
    #[inline]
    pub fn intern(&mut self, level: usize, edges: &[Edge]) -> Outcome<Node> {
        if edges.is_empty() {
            return Ok(Node::EMPTY);
        }
        let hash = hash(edges);
        let mask = self.slots.len() - 1;
        let mut at = hash as usize & mask;
        while self.slots[at].node != Node::EMPTY {
            let slot = self.slots[at];
            if slot.hash == hash && self.edges(slot.node) == edges {
                return Ok(slot.node);
            }
            at = (at + 1) & mask;
        }
        let node = self.allocate(level, edges)?;
        self.slots[at] = Slot { hash, node };
        self.node_count += 1;
        if self.node_count * 8 > self.slots.len() * 5 {
            self.rebuild_table(self.slots.len() * 2, |_| true);
        }
        Ok(node)
    }

    fn allocate(&mut self, level: usize, edges: &[Edge]) -> Outcome<Node> {
        let length = edges.len() + 1;
        self.used_words += length;
        let header = Edge::header(edges.len(), level);
        if self.hole.len() >= length || self.find_hole(length) {
            let start = self.hole.start;
            self.hole.start += length;
            self.words[start] = header;
            self.words[start + 1..start + length].copy_from_slice(edges);
            return Ok(Node::from_usize_unchecked(start));
        }
        let start = self.words.len();
        if start + length > u32::MAX as usize {
            return Err(Halt::OutOfMemory);
        }
        if start + length > self.words.capacity() {
            self.words.try_reserve(length).map_err(|_| Halt::OutOfMemory)?;
            huge_pages::advise(&mut self.words);
        }
        self.words.push(header);
        self.words.extend_from_slice(edges);
        Ok(Node::from_usize_unchecked(start))
    }

    fn find_hole(&mut self, length: usize) -> bool {
        if self.used_words >= self.words.len() {
            return false;
        }
        let smallest_class = length.next_power_of_two().ilog2() as usize;
        let Some(found) = self.holes.iter_mut().skip(smallest_class).find_map(Vec::pop) else { return false };
        let rest = std::mem::replace(&mut self.hole, found.start as usize..found.end as usize);
        self.add_hole(rest);
        true
    }

    fn add_hole(&mut self, hole: Range<usize>) {
        if hole.len() > 1 {
            self.holes[hole.len().ilog2() as usize].push(hole.start as u32..hole.end as u32);
        }
    }

    #[cold]
    fn rebuild_table(&mut self, slot_count: usize, keep: impl Fn(Node) -> bool) {
        let mut slots = Vec::with_capacity(slot_count);
        huge_pages::advise(&mut slots);
        slots.resize(slot_count, VACANT);
        self.node_count = 0;
        for &slot in self.slots.iter().filter(|slot| slot.node != Node::EMPTY && keep(slot.node)) {
            let mut at = slot.hash as usize & (slot_count - 1);
            while slots[at].node != Node::EMPTY {
                at = (at + 1) & (slot_count - 1);
            }
            slots[at] = slot;
            self.node_count += 1;
        }
        self.slots = slots;
    }

    /// A set of nodes that holds only the terminals.
    pub fn new_marks(&self) -> FixedBitSet {
        let mut marks = FixedBitSet::with_capacity(self.words.len());
        marks.insert_range(..Node::RESERVED);
        marks
    }

    /// Marks `root` and all below it, and shows each newly marked node to `visit`.
    pub fn mark(&self, root: Node, marks: &mut FixedBitSet, mut visit: impl FnMut(Node)) {
        if marks.put(root.index()) {
            return;
        }
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            visit(node);
            let children = self.edges(node).iter().map(|edge| edge.child);
            pending.extend(children.filter(|child| !marks.put(child.index())));
        }
    }

    /// Frees every node that is not marked.
    pub fn sweep(&mut self, marks: &FixedBitSet) {
        self.holes.iter_mut().for_each(Vec::clear);
        self.hole = 0..0;
        self.used_words = 0;
        let mut end = 0;
        for start in marks.ones() {
            self.add_hole(end..start);
            end = self.positions(Node::from_usize_unchecked(start)).end;
            self.used_words += end - start;
        }
        self.words.truncate(end);
        self.words.shrink_to_fit();
        let slot_count = (marks.count_ones(..) * 4).next_power_of_two().clamp(FIRST_SLOTS, self.slots.len());
        self.rebuild_table(slot_count, |node| marks.contains(node.index()));
    }

    pub fn node_count(&self) -> usize {
        self.node_count
    }

    /// What the nodes need, their share of a half-full table included.
    #[inline]
    pub fn used_bytes(&self) -> usize {
        self.used_words * size_of::<Edge>() + self.node_count * 2 * size_of::<Slot>()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.slots[..])
    }
}

#[inline]
fn hash(edges: &[Edge]) -> u32 {
    let mix = |hash: u64, edge: &Edge| {
        let word = u64::from(edge.value.raw()) << 32 | u64::from(edge.child.raw());
        (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    (edges.iter().fold(0, mix) >> 32) as u32
}
