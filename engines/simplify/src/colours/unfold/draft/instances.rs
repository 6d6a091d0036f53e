//! The bindings of one transition, with their arcs.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use petrace_contract::Bindings;
use petrace_model::{Overflow, Tokens};

use super::CellId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Arc {
    pub cell: CellId,
    pub take: Tokens,
    pub put: Tokens,
}

/// What one coloured transition has become.
#[derive(Clone, Default)]
pub struct Instances {
    pub bindings: Bindings,
    /// Those of one binding after another; `ends` divides them.
    arcs: Vec<Arc>,
    ends: Vec<usize>,
    /// Each binding's number with the hash of its arcs, so that growing the table need not read them again.
    distinct: HashTable<(u32, u32)>,
}

impl Instances {
    pub fn push(&mut self, slots: &[u64], arcs: &[Arc]) {
        self.bindings.push(slots);
        self.arcs.extend_from_slice(arcs);
        self.ends.push(self.arcs.len());
    }

    /// Those of each binding, in order.
    pub fn arcs(&self) -> impl Iterator<Item = &[Arc]> {
        (0..self.ends.len()).map(|number| arcs_of(&self.arcs, &self.ends, number))
    }

    /// Whether no binding so far has these arcs. If so, the next one is taken to have them.
    pub fn is_new(&mut self, arcs: &[Arc]) -> bool {
        let next = (self.ends.len() as u32, rustc_hash::FxBuildHasher.hash_one(arcs) as u32);
        let is_same = |&(number, hash): &(u32, u32)| {
            hash == next.1 && arcs_of(&self.arcs, &self.ends, number as usize) == arcs
        };
        let widened = |&(_, hash): &(u32, u32)| u64::from(hash) << 32 | u64::from(hash);
        *self.distinct.entry(widened(&next), is_same, widened).or_insert(next).get() == next
    }
}

fn arcs_of<'a>(arcs: &'a [Arc], ends: &[usize], number: usize) -> &'a [Arc] {
    &arcs[number.checked_sub(1).map_or(0, |previous| ends[previous])..ends[number]]
}

/// Sorts by cell, and adds up the arcs of one cell.
pub fn merge_parallel(arcs: &mut Vec<Arc>) -> Result<(), Overflow> {
    arcs.sort_unstable_by_key(|arc| arc.cell);
    let mut outcome = Ok(());
    arcs.dedup_by(|arc, kept| {
        if arc.cell == kept.cell {
            match kept.take.checked_add(arc.take).zip(kept.put.checked_add(arc.put)) {
                Some(sums) => (kept.take, kept.put) = sums,
                None => outcome = Err(Overflow),
            }
        }
        arc.cell == kept.cell
    });
    outcome
}
