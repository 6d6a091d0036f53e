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
    /// The bindings by their arcs, to find one that does the same as another.
    distinct: HashTable<u32>,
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
        let known = |number: &u32| arcs_of(&self.arcs, &self.ends, *number as usize);
        let hash = |arcs: &[Arc]| rustc_hash::FxBuildHasher.hash_one(arcs);
        let entry = self.distinct.entry(hash(arcs), |each| known(each) == arcs, |each| hash(known(each)));
        let next = self.ends.len() as u32;
        *entry.or_insert(next).get() == next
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
