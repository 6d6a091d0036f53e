//! Sets of hashes, which may take a new state for one seen before.
//!
//! They are no [`Store`](super::Store)s: they number nothing, so no state space can be built on them, and none of
//! the procedures that prove or count can use them.

use petrace_toolbox::huge_pages;

use super::fetch_line;

const BITS_PER_STATE: i32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hashing {
    /// Holzmann's: a state sets a few bits, and counts as seen if they all were set.
    BitState,
    /// Wolper and Leroy's, with open addressing as in Stern and Dill: a state leaves 32 bits of its hash.
    Compaction,
}

impl Hashing {
    /// The one that this value of the option `store` stands for.
    pub fn named(store: &str) -> Option<Self> {
        match store {
            "bit-state" => Some(Self::BitState),
            "compaction" => Some(Self::Compaction),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::BitState => "bit-state hashing",
            Self::Compaction => "hash compaction",
        }
    }
}

pub(crate) struct LossySet {
    hashing: Hashing,
    table: Vec<u32>,
    /// The bits that are set, or the slots that are taken.
    filled: usize,
    added: u64,
    /// How many new states are expected to have been taken for old ones.
    mistaken: f64,
}

impl LossySet {
    pub fn new(hashing: Hashing, bytes: usize) -> Self {
        let mut table = vec![0; (bytes / size_of::<u32>()).max(2)];
        huge_pages::advise(&mut table);
        Self { hashing, table, filled: 0, added: 0, mistaken: 0.0 }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.table[..])
    }

    pub fn added(&self) -> u64 {
        self.added
    }

    /// The share of the states offered that were told apart. It is too high as a share of all the reachable
    /// ones, since nothing is known of what lies behind those that were not.
    pub fn coverage(&self) -> f64 {
        self.added as f64 / (self.added as f64 + self.mistaken)
    }

    /// Whether it will soon begin to miss states: when one bit in 32 is set, or three slots in four are taken.
    pub fn is_crowded(&self) -> bool {
        match self.hashing {
            Hashing::BitState => self.filled > self.table.len(),
            Hashing::Compaction => self.filled > self.table.len() / 4 * 3,
        }
    }

    pub fn is_full(&self) -> bool {
        self.hashing == Hashing::Compaction && self.filled >= self.table.len() * 7 / 8
    }

    /// Where the hash leads in the table: each a word, and a bit in it.
    #[inline]
    fn spots(&self, hash: u64) -> impl Iterator<Item = (usize, u32)> + use<> {
        let bits = self.table.len() as u128 * u128::from(u32::BITS);
        let count = if self.hashing == Hashing::BitState { BITS_PER_STATE as u64 } else { 1 };
        (0..count).map(move |round| {
            let mixed = hash.wrapping_add(round.wrapping_mul(hash.rotate_left(u32::BITS)));
            let bit = ((u128::from(mixed) * bits) >> u64::BITS) as usize;
            (bit / u32::BITS as usize, 1 << (bit % u32::BITS as usize))
        })
    }

    #[inline]
    pub fn prefetch(&self, hash: u64) {
        self.spots(hash).for_each(|(word, _)| fetch_line(self.table.as_ptr().wrapping_add(word).addr()));
    }

    /// Returns whether the hash is new. None is, once the set is full.
    pub fn add(&mut self, hash: u64) -> bool {
        let risk = match self.hashing {
            Hashing::BitState => self.set_bits(hash),
            Hashing::Compaction => self.take_slot(hash),
        };
        risk.inspect(|risk| {
            self.added += 1;
            self.mistaken += risk / (1.0 - risk);
        })
        .is_some()
    }

    /// For a new hash, the risk that it ran of being missed.
    fn set_bits(&mut self, hash: u64) -> Option<f64> {
        let before = self.filled;
        for (word, bit) in self.spots(hash) {
            self.filled += usize::from(self.table[word] & bit == 0);
            self.table[word] |= bit;
        }
        (self.filled > before).then(|| (before as f64 / (self.bytes() as f64 * 8.0)).powi(BITS_PER_STATE))
    }

    /// As [`Self::set_bits`].
    fn take_slot(&mut self, hash: u64) -> Option<f64> {
        let (home, _) = self.spots(hash).next().filter(|_| !self.is_full())?;
        let signature = (hash as u32).max(1);
        let mut slots = (home..self.table.len()).chain(0..home).enumerate();
        let (compared, slot) = slots.find(|&(_, slot)| [0, signature].contains(&self.table[slot]))?;
        (std::mem::replace(&mut self.table[slot], signature) == 0).then(|| {
            self.filled += 1;
            compared as f64 / f64::from(u32::MAX)
        })
    }
}
