//! A set of markings with the markings themselves in its slots, and linear probing.

use petrace_contract::Stop;
use petrace_toolbox::huge_pages;

use super::layout::Packed;
use crate::Word;
use crate::store::fetch_line;

/// The top bit of a word is a guard or unused, so it can tell a stored marking from an empty slot.
const OCCUPIED: Word = 1 << (Word::BITS - 1);
const FIRST_SLOTS: usize = 1 << 10;
const FULLEST_PERCENT: usize = 70;
/// Slots are fetched this many markings before they are needed.
const LOOK_AHEAD: usize = 24;

pub struct WordSet<const WORDS: usize> {
    /// A power of two of them.
    slots: Vec<Packed<WORDS>>,
    len: usize,
}

impl<const WORDS: usize> WordSet<WORDS> {
    pub fn new() -> Self {
        Self { slots: vec![[0; WORDS]; FIRST_SLOTS], len: 0 }
    }

    /// Appends the markings that are new to `new`. It fails rather than take more than `memory` bytes.
    pub fn insert_all(
        &mut self,
        markings: &[Packed<WORDS>],
        new: &mut Vec<Packed<WORDS>>,
        memory: usize,
    ) -> Result<(), Stop> {
        while (self.len + markings.len()) * 100 > self.slots.len() * FULLEST_PERCENT {
            self.grow(memory)?;
        }
        markings.iter().take(LOOK_AHEAD).for_each(|marking| self.prefetch(marking));
        for (position, marking) in markings.iter().enumerate() {
            markings.get(position + LOOK_AHEAD).inspect(|later| self.prefetch(later));
            if self.insert(*marking) {
                self.len += 1;
                new.push(*marking);
            }
        }
        Ok(())
    }

    /// By the hash's top bits, so that the order of the slots survives growth.
    #[inline]
    fn home(&self, marking: &Packed<WORDS>) -> usize {
        let mix = |hash: u64, word: &Word| {
            let product = u128::from(hash ^ (word & !OCCUPIED)) * 0x9e37_79b9_7f4a_7c15;
            ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)
        };
        (marking.iter().fold(0, mix) >> (u64::BITS - self.slots.len().trailing_zeros())) as usize
    }

    #[inline]
    fn prefetch(&self, marking: &Packed<WORDS>) {
        fetch_line(self.slots.as_ptr().wrapping_add(self.home(marking)).addr());
    }

    #[inline]
    fn insert(&mut self, mut marking: Packed<WORDS>) -> bool {
        let mut slot = self.home(&marking);
        marking[0] |= OCCUPIED;
        while self.slots[slot] != marking {
            if self.slots[slot][0] == 0 {
                self.slots[slot] = marking;
                return true;
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        false
    }

    /// The new table's pages are touched in the order in which the old one's are given back, so the two are
    /// never both whole in memory.
    #[cold]
    fn grow(&mut self, memory: usize) -> Result<(), Stop> {
        if 2 * size_of_val(&self.slots[..]) > memory {
            return Err(Stop::OutOfMemory);
        }
        let larger = vec![[0; WORDS]; 2 * self.slots.len()];
        let mut old = std::mem::replace(&mut self.slots, larger);
        huge_pages::advise(&mut self.slots);
        let portion = old.len() / 16;
        while let Some(kept) = old.len().checked_sub(portion) {
            old.drain(kept..).filter(|slot| slot[0] != 0).for_each(|marking| _ = self.insert(marking));
            old.shrink_to_fit();
        }
        Ok(())
    }
}
