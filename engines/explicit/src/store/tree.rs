//! Tree compression, after Laarman, van de Pol and Weber.
//!
//! A state's parts are the leaves of a balanced binary tree. Each inner node has a table that numbers the pairs
//! that it has seen below it, and the number at the root is the state's. States share their subtrees, so in a
//! concurrent system a new one adds little more than its pair at the root.
//!
//! ```text
//!              root: (0, 4) is state 17
//!             /                       \
//!    (7, 2) is pair 0          (1, 9) is pair 4
//!       /     \                   /     \
//!      7       2                 1       9          the parts
//! ```

use std::ops::Range;

use petrace_contract::Stop;

use super::index::Index;
use super::pairs::{Pair, Pairs};
use super::{Codec, Codes, Collapse, StateId, Word, hash, trimmed};
use crate::Part;

/// An index grows by one part in so many. The store keeps as much free, for the next one that does.
const GROWTH_SHARE: usize = 8;
/// So many codes climb the tree together, so that their cache misses overlap.
const CLIMBING_TOGETHER: usize = 32;

/// Appends the code of a state in another store.
type Reader<'a> = &'a mut dyn FnMut(StateId, &mut dyn Codec, &mut Vec<Word>);

/// A *row* describes one state: its first `width` parts, one part for all the others, and its number at each node.
#[derive(Default)]
pub(crate) struct TreeStore {
    width: usize,
    /// The most parts that a state has had.
    widest: usize,
    /// Children first.
    nodes: Vec<Node>,
    tails: Collapse,
    bytes: usize,
    /// The row of the state read or stored last. Whatever the next one shares with it is not looked up.
    last: Vec<u32>,
    rows: Vec<u32>,
    /// The rows that a node has to look up: where they start, and their hashes.
    strangers: Vec<(usize, u64)>,
    parts: Vec<Part>,
    code: Vec<Word>,
}

struct Node {
    /// Their positions in a row.
    children: [usize; 2],
    pairs: Pairs,
    index: Index,
}

impl Node {
    #[inline]
    fn bytes(&self) -> usize {
        self.pairs.bytes() + self.index.bytes()
    }

    #[inline]
    fn number(&mut self, pair: Pair, pair_hash: u64) -> Result<u32, Stop> {
        let count = self.pairs.count();
        if count == self.index.capacity() {
            let capacity = Index::capacity_for(count, GROWTH_SHARE);
            self.index.rebuild(capacity, count, &mut |number| hash_pair(self.pairs.get(number)))?;
        }
        match self.index.find(pair_hash, |number| self.pairs.get(number) == pair) {
            Ok(number) => Ok(number as u32),
            Err(vacancy) => {
                self.pairs.push(pair)?;
                self.index.fill(vacancy, count).map(|()| count as u32)
            }
        }
    }
}

#[inline]
fn hash_pair([left, right]: Pair) -> u64 {
    hash(&[Word::from(left) << u32::BITS | Word::from(right)])
}

impl TreeStore {
    /// For states of about so many parts. It adapts to more while it has the memory to be built again.
    pub fn new(width: usize) -> Self {
        let mut store = Self { width: width.max(1), ..Self::default() };
        store.add_nodes(0..store.width + 1);
        store.bytes = size_of_val(&store.nodes[..]);
        store
    }

    /// Returns the position in a row of the subtree over these leaves.
    fn add_nodes(&mut self, leaves: Range<usize>) -> usize {
        if leaves.len() == 1 {
            return leaves.start;
        }
        let middle = leaves.start + leaves.len() / 2;
        let children = [self.add_nodes(leaves.start..middle), self.add_nodes(middle..leaves.end)];
        self.nodes.push(Node { children, pairs: Pairs::default(), index: Index::default() });
        self.width + self.nodes.len()
    }

    /// The width that would suit the states so far.
    pub fn widest(&self) -> usize {
        self.widest
    }

    #[inline]
    pub fn state_count(&self) -> usize {
        self.nodes.last().map_or(0, |root| root.pairs.count())
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes + self.tails.bytes()
    }

    pub fn insert(
        &mut self,
        codes: &Codes,
        codec: &mut dyn Codec,
        memory: usize,
        ids: &mut Vec<StateId>,
    ) -> Result<(), Stop> {
        if self.widest > self.width && self.bytes() < memory / 3 {
            self.widen(codec, memory - self.bytes())?;
        }
        let row_length = 2 * self.width + 1;
        for start in (0..codes.count()).step_by(CLIMBING_TOGETHER) {
            if self.bytes() + self.bytes() / GROWTH_SHARE > memory {
                return Err(Stop::OutOfMemory);
            }
            self.rows.clear();
            codes.iter().skip(start).take(CLIMBING_TOGETHER).for_each(|code| self.start_row(code, codec));
            (0..self.nodes.len()).try_for_each(|node| self.climb(node))?;
            ids.extend(self.rows.chunks_exact(row_length).map(|row| StateId::from_raw(row[row_length - 1])));
            self.last.clear();
            self.last.extend_from_slice(&self.rows[self.rows.len() - row_length..]);
        }
        Ok(())
    }

    /// Stores, in their order, the states whose codes `read` appends. What the semantics collapses for them counts
    /// against the `memory` too.
    pub fn pour(
        &mut self,
        states: Range<usize>,
        read: Reader,
        codec: &mut dyn Codec,
        memory: usize,
    ) -> Result<(), Stop> {
        let (mut codes, mut ids) = (Codes::default(), Vec::new());
        let collapsed_before = codec.bytes();
        for start in states.clone().step_by(CLIMBING_TOGETHER) {
            for state in (start..states.end).take(CLIMBING_TOGETHER) {
                codes.push_with(|code| {
                    read(StateId::new(state), codec, code);
                    Ok(())
                })?;
            }
            let left = memory.saturating_sub(codec.bytes().saturating_sub(collapsed_before));
            self.insert(&codes, codec, left, &mut ids)?;
            codes.clear();
            ids.clear();
        }
        Ok(())
    }

    #[cold]
    fn widen(&mut self, codec: &mut dyn Codec, memory: usize) -> Result<(), Stop> {
        let mut wider = Self::new(self.widest.max(self.width + self.width / 4));
        let states = 0..self.state_count();
        wider.pour(states, &mut |state, codec, code| code.extend(self.code(state, codec)), codec, memory)?;
        *self = wider;
        Ok(())
    }

    #[inline]
    fn start_row(&mut self, code: &[Word], codec: &mut dyn Codec) {
        self.parts.clear();
        codec.split(code, &mut self.parts);
        self.widest = self.widest.max(self.parts.len());
        let (head, tail) = self.parts.split_at(self.width.min(self.parts.len()));
        let start = self.rows.len();
        self.rows.extend_from_slice(head);
        self.rows.resize(start + 2 * self.width + 1, 0);
        if !tail.is_empty() {
            self.code.clear();
            self.code.extend(tail.iter().map(|&part| Word::from(part)));
            self.rows[start + self.width] = self.tails.part(&self.code);
        }
    }

    /// Fills in every row's number at the node.
    #[inline]
    fn climb(&mut self, node: usize) -> Result<(), Stop> {
        let (position, row_length) = (self.width + 1 + node, 2 * self.width + 1);
        let node = &mut self.nodes[node];
        let [left, right] = node.children;
        let last = self.last.get(position).map(|&number| ([self.last[left], self.last[right]], number));
        self.strangers.clear();
        let mut start = 0;
        while start < self.rows.len() {
            let pair = [self.rows[start + left], self.rows[start + right]];
            match last {
                Some((same, number)) if same == pair => self.rows[start + position] = number,
                _ => {
                    let pair_hash = hash_pair(pair);
                    node.index.prefetch(pair_hash);
                    self.strangers.push((start, pair_hash));
                }
            }
            start += row_length;
        }
        for &(_, pair_hash) in &self.strangers {
            node.index
                .distant_candidate(pair_hash)
                .into_iter()
                .for_each(|number| node.pairs.prefetch(number));
        }
        let bytes_before = node.bytes();
        for &(start, pair_hash) in &self.strangers {
            let pair = [self.rows[start + left], self.rows[start + right]];
            self.rows[start + position] = node.number(pair, pair_hash)?;
        }
        self.bytes += node.bytes() - bytes_before;
        Ok(())
    }

    /// Without trailing zeros.
    pub fn code(&mut self, state: StateId, codec: &mut dyn Codec) -> &[Word] {
        self.descend(2 * self.width, state.raw());
        self.parts.clear();
        self.parts.extend_from_slice(&self.last[..self.width]);
        self.code.clear();
        if self.last[self.width] != 0 {
            self.tails.expand(self.last[self.width], &mut self.code);
            self.parts.extend(self.code.drain(..).map(|word| word as Part));
        }
        codec.join(&self.parts, &mut self.code);
        trimmed(&self.code)
    }

    /// Sets a position of the last row, and those below it.
    fn descend(&mut self, position: usize, number: u32) {
        if std::mem::replace(&mut self.last[position], number) != number && position > self.width {
            let node = &self.nodes[position - self.width - 1];
            let ([left, right], pair) = (node.children, node.pairs.get(number as usize));
            self.descend(left, pair[0]);
            self.descend(right, pair[1]);
        }
    }
}
