//! A marking as its difference from the initial one, and the code made of that.
//!
//! The code lists the cells that differ, as the gaps between them and the bits of their counts that flip, each
//! in Elias's gamma code. Its length depends on what has changed, never on how many colours there are.

use super::compile::Cell;
use crate::Word;

/// The journal is settled when it outgrows both this and the settled changes.
const LONGEST_JOURNAL: usize = 1 << 20;

/// Bits of one cell's count that flip. Making a change twice undoes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub cell: Cell,
    pub bits: u64,
}

/// A walk only appends to a journal, which is sorted when a code is wanted.
#[derive(Default)]
pub struct Difference {
    /// Sorted, each cell once.
    settled: Vec<Change>,
    journal: Vec<Change>,
    spare: Vec<Change>,
}

impl Difference {
    #[inline]
    pub fn record(&mut self, change: Change) {
        self.journal.push(change);
        if self.journal.len() > LONGEST_JOURNAL.max(self.settled.len()) {
            self.changes();
        }
    }

    /// Sorted, each cell once.
    #[inline]
    pub fn changes(&mut self) -> &mut Vec<Change> {
        if !self.journal.is_empty() {
            self.journal.sort_unstable_by_key(|change| change.cell);
            self.journal.dedup_by(|next, kept| {
                let repeats = next.cell == kept.cell;
                kept.bits ^= if repeats { next.bits } else { 0 };
                repeats
            });
            self.journal.retain(|change| change.bits != 0);
            compose(&self.settled, &self.journal, &mut self.spare);
            std::mem::swap(&mut self.settled, &mut self.spare);
            self.journal.clear();
        }
        &mut self.settled
    }

    /// Removes a change, so that making it returns its cell to a count that it has had.
    #[inline]
    pub fn pop(&mut self) -> Option<Change> {
        self.journal.pop().or_else(|| self.settled.pop())
    }
}

/// Replaces `both` by the effect of two sorted lists of changes.
#[inline]
pub fn compose(mut many: &[Change], others: &[Change], both: &mut Vec<Change>) {
    both.clear();
    for &Change { cell, mut bits } in others {
        while let [next, rest @ ..] = many
            && next.cell <= cell
        {
            if next.cell == cell {
                bits ^= next.bits;
            } else {
                both.push(*next);
            }
            many = rest;
        }
        if bits != 0 {
            both.push(Change { cell, bits });
        }
    }
    both.extend_from_slice(many);
}

/// Appends the code of sorted changes.
#[inline]
pub fn encode(changes: &[Change], code: &mut Vec<Word>) {
    let (mut pending, mut filled, mut next_cell) = (0_u128, 0, 0);
    let mut write = |bits: u64, width: u32| {
        pending |= u128::from(bits) << filled;
        filled += width;
        if filled >= Word::BITS {
            code.push(pending as Word);
            (pending, filled) = (pending >> Word::BITS, filled - Word::BITS);
        }
    };
    for change in changes {
        for number in [change.cell - next_cell + 1, change.bits] {
            let width = number.ilog2();
            write(1 << width, width + 1);
            write(number ^ 1 << width, width);
        }
        next_cell = change.cell + 1;
    }
    code.push(pending as Word);
}

/// Replaces `changes` by those of the code.
#[inline]
pub fn decode(code: &[Word], changes: &mut Vec<Change>) {
    let peek = |at: usize| {
        let word = |offset| u128::from(code.get(at / Word::BITS as usize + offset).copied().unwrap_or(0));
        ((word(0) | word(1) << Word::BITS) >> (at % Word::BITS as usize)) as u64
    };
    let mut at = 0;
    let mut read = || {
        let width = peek(at).trailing_zeros();
        let leading = 1_u64.checked_shl(width)?;
        let number = leading | peek(at + width as usize + 1) & (leading - 1);
        at += 2 * width as usize + 1;
        Some(number)
    };
    changes.clear();
    let mut next_cell = 0;
    while let (Some(gap), Some(bits)) = (read(), read()) {
        next_cell += gap;
        changes.push(Change { cell: next_cell - 1, bits });
    }
}
