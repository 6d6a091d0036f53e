//! What the two kinds of hash set share: batches of markings, hashing, and one budget of memory.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use petrace_contract::Stop;
use petrace_toolbox::huge_pages;

use crate::Word;

pub const SHARDS: usize = 32;
/// Slots are fetched this many markings before they are needed.
pub const LOOK_AHEAD: usize = 24;
const FIRST_SLOTS: usize = 1 << 6;
const FULLEST_PERCENT: usize = 70;

/// The markings whose hashes begin with the same few bits.
pub trait Shard: Default + Send {
    /// Appends the markings that are new to `new`.
    fn insert_all(&mut self, batch: &Batch, new: &mut Vec<Word>, budget: &Budget) -> Result<(), Stop>;
}

/// Markings that are looked up together, so that their cache misses overlap.
#[derive(Clone, Default)]
pub struct Batch {
    pub hashes: Vec<u64>,
    pub words: Vec<Word>,
}

#[inline]
pub fn hash(marking: &[Word]) -> u64 {
    let mix = |hash: u64, word: &Word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        ((product >> 64) as u64 ^ product as u64).wrapping_add(0x2545_f491_4f6c_dd1d)
    };
    marking.iter().fold(0, mix).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

#[inline]
pub fn shard_of(hash: u64) -> usize {
    (hash >> (u64::BITS - SHARDS.ilog2())) as usize
}

/// The rest of the hash, as a fraction of the table. Growth keeps the order of the slots.
#[inline]
pub fn home(hash: u64, slots: usize) -> usize {
    ((u128::from(hash << SHARDS.ilog2()) * slots as u128) >> 64) as usize
}

pub struct Budget {
    limit: usize,
    used: AtomicUsize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: AtomicUsize::new(0) }
    }

    pub fn take(&self, bytes: usize) -> Result<(), Stop> {
        if self.used.fetch_add(bytes, Relaxed) + bytes > self.limit { Err(Stop::OutOfMemory) } else { Ok(()) }
    }

    pub fn give_back(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }

    /// Makes a table with linear probing large enough for so many entries. It grows by less once memory is short.
    pub fn reserve<Slot: Copy + PartialEq>(
        &self,
        slots: &mut Vec<Slot>,
        entries: usize,
        vacant: Slot,
        hash_of: impl Fn(&Slot) -> u64,
    ) -> Result<(), Stop> {
        let needed = entries * 100 / FULLEST_PERCENT + 1;
        if needed <= slots.len() {
            return Ok(());
        }
        let step = if self.used.load(Relaxed) < self.limit / 3 { slots.len() } else { slots.len() / 4 };
        let length = needed.max(slots.len() + step).max(FIRST_SLOTS);
        self.take(length * size_of::<Slot>())?;
        let mut larger = Vec::with_capacity(length);
        huge_pages::advise(&mut larger);
        larger.resize(length, vacant);
        for slot in slots.iter().filter(|&&slot| slot != vacant) {
            let mut at = home(hash_of(slot), length);
            while larger[at] != vacant {
                at = next(at, length);
            }
            larger[at] = *slot;
        }
        self.give_back(size_of_val(&slots[..]));
        *slots = larger;
        Ok(())
    }
}

#[inline]
pub fn next(slot: usize, slots: usize) -> usize {
    if slot + 1 == slots { 0 } else { slot + 1 }
}
