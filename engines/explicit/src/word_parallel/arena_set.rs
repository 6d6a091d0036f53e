//! A set of long markings. They lie end to end, and a slot has only a marking's number and most of its hash.

use petrace_contract::Stop;
use petrace_toolbox::huge_pages;

use super::shard::{Batch, Budget, LOOK_AHEAD, Shard, home, next};
use crate::Word;
use crate::store::fetch_line;

/// The bits of a slot that hold the number. The others are the hash's.
const NUMBER: u64 = (1 << 28) - 1;
const VACANT: u64 = u64::MAX;

#[derive(Default)]
pub struct ArenaSet {
    slots: Vec<u64>,
    words: Vec<Word>,
}

impl ArenaSet {
    /// From this slot on, the first that is vacant or agrees with the hash.
    #[inline]
    fn probe(&self, mut at: usize, hash: u64) -> usize {
        while self.slots[at] != VACANT && self.slots[at] ^ hash > NUMBER {
            at = next(at, self.slots.len());
        }
        at
    }
}

impl Shard for ArenaSet {
    fn insert_all(&mut self, batch: &Batch, new: &mut Vec<Word>, budget: &Budget) -> Result<(), Stop> {
        let Batch { hashes, words } = batch;
        let Some(width) = words.len().checked_div(hashes.len()) else { return Ok(()) };
        let (before, entries) = (self.words.len(), self.words.len() / width + hashes.len());
        if entries as u64 >= NUMBER {
            return Err(Stop::OutOfMemory);
        }
        budget.reserve(&mut self.slots, entries, VACANT, |slot| slot & !NUMBER)?;
        if before + words.len() > self.words.capacity() {
            self.words.try_reserve(words.len()).map_err(|_| Stop::OutOfMemory)?;
            huge_pages::advise(&mut self.words);
        }

        // Three stages, each some markings ahead of the next: fetch the slot, fetch the marking, compare.
        let slots = self.slots.len();
        let first_slot = |hash: u64| home(hash & !NUMBER, slots);
        for step in 0..hashes.len() + LOOK_AHEAD {
            let behind = |lag: usize| step.checked_sub(lag).and_then(|at| Some((at, *hashes.get(at)?)));
            if let Some((_, hash)) = behind(0) {
                fetch_line(self.slots.as_ptr().wrapping_add(first_slot(hash)).addr());
            }
            if let Some((_, hash)) = behind(LOOK_AHEAD / 2) {
                let number = (self.slots[self.probe(first_slot(hash), hash)] & NUMBER) as usize;
                let known = self.words.get(number * width..(number + 1) * width).unwrap_or_default();
                let lines = known.iter().step_by(8).take(4).chain(known.last());
                lines.for_each(|word| fetch_line(std::ptr::from_ref(word).addr()));
            }
            let Some((position, hash)) = behind(LOOK_AHEAD) else { continue };
            let marking = &words[position * width..][..width];
            let mut at = self.probe(first_slot(hash), hash);
            while self.slots[at] != VACANT
                && self.words[(self.slots[at] & NUMBER) as usize * width..][..width] != *marking
            {
                at = self.probe(next(at, slots), hash);
            }
            if self.slots[at] == VACANT {
                self.slots[at] = hash & !NUMBER | (self.words.len() / width) as u64;
                self.words.extend_from_slice(marking);
            }
        }
        new.extend_from_slice(&self.words[before..]);
        budget.take(size_of_val(&self.words[before..]))
    }
}
