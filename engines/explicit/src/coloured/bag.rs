//! The tokens of one place.
//!
//! The colours present stand in a list, in no order, so that one can be drawn, added or removed in constant
//! time. The tables behind it hold only how they differ from "every colour has the usual count, and stands at
//! its own rank", so a place that starts with all of 10^10 colours costs no more than an empty one.

use index_vec::IndexVec;
use petrace_model::{HashMap, PlaceId, Tokens};

use super::compile::{Colour, Spread};

/// A sort with more colours than this gets hash tables instead of arrays.
const LARGEST_ARRAY: u64 = 1 << 18;

pub type Marking = IndexVec<PlaceId, Bag>;

/// A number for each key, at first zero.
#[derive(Clone)]
enum Table {
    Array(Vec<u64>),
    Hashed(HashMap<u64, u64>),
}

/// Each table's entries are exclusive-ored with their defaults.
pub struct Bag {
    usual: Tokens,
    counts: Table,
    list: Table,
    positions: Table,
    distinct: u64,
    total: i128,
}

impl Table {
    fn new(size: u64) -> Self {
        if size <= LARGEST_ARRAY {
            Self::Array(vec![0; size as usize])
        } else {
            Self::Hashed(HashMap::default())
        }
    }

    #[inline]
    fn get(&self, key: u64) -> u64 {
        match self {
            Self::Array(entries) => entries[key as usize],
            Self::Hashed(entries) => entries.get(&key).copied().unwrap_or(0),
        }
    }

    #[inline]
    fn set(&mut self, key: u64, value: u64) {
        match self {
            Self::Array(entries) => entries[key as usize] = value,
            Self::Hashed(entries) if value == 0 => drop(entries.remove(&key)),
            Self::Hashed(entries) => drop(entries.insert(key, value)),
        }
    }
}

impl Bag {
    /// The tokens of a spread over a sort of `size` colours.
    pub fn new(&Spread { usual, ref exceptions }: &Spread, size: u64) -> Self {
        let [counts, list, positions] = [size; 3].map(Table::new);
        let distinct = if usual == 0 { 0 } else { size };
        let total = i128::from(usual).saturating_mul(size.into());
        let mut bag = Self { usual, counts, list, positions, distinct, total };
        exceptions.iter().for_each(|&(colour, count)| bag.replace(colour, usual, count));
        bag
    }

    #[inline]
    pub fn count(&self, colour: Colour) -> Tokens {
        self.counts.get(colour) ^ self.usual
    }

    #[inline]
    pub fn total(&self) -> i128 {
        self.total
    }

    /// How many colours are present.
    #[inline]
    pub fn distinct(&self) -> u64 {
        self.distinct
    }

    /// The colour at a position below [`Self::distinct`].
    #[inline]
    pub fn colour_at(&self, position: u64) -> Colour {
        self.list.get(position) ^ position
    }

    /// Changes a colour's count from `before`, which it must be, to another.
    #[inline]
    pub fn replace(&mut self, colour: Colour, before: Tokens, after: Tokens) {
        self.counts.set(colour, after ^ self.usual);
        self.total += i128::from(after) - i128::from(before);
        if before == 0 {
            self.put(colour, self.distinct);
            self.distinct += 1;
        } else if after == 0 {
            self.distinct -= 1;
            self.put(self.colour_at(self.distinct), self.positions.get(colour) ^ colour);
            self.list.set(self.distinct, 0);
            self.positions.set(colour, 0);
        }
    }

    #[inline]
    fn put(&mut self, colour: Colour, position: u64) {
        self.list.set(position, colour ^ position);
        self.positions.set(colour, colour ^ position);
    }
}
