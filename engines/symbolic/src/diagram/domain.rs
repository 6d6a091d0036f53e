//! Variables and their values. A variable stands for one or more places, and a value for their token counts.
//!
//! Values are numbered as they are met, so no bound need be known, and 64-bit counts cost an edge nothing.
//!
//! Places may also be split over several variables, a binary digit in each. The lowest digit lies at the top,
//! and the last variable holds all that is left of the count, so again no bound need be known.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use index_vec::{IndexVec, index_vec};
use petrace_model::{Marking, PlaceId, Tokens};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

index_vec::define_index_type! {
    /// A value of one variable.
    pub struct Local = u32;
}

impl Local {
    /// Token counts that do not fit in 64 bits.
    pub const OVERFLOW: Self = Self::from_raw_unchecked(u32::MAX);
}

pub type Counts = SmallVec<[Tokens; 8]>;

#[derive(Default)]
pub struct Domain {
    pub places: Vec<PlaceId>,
    /// How many lower digits of its places lie at the levels above.
    pub shift: u32,
    /// The level of the next digit of the same places. If there is one, this level holds a single digit.
    pub higher: Option<usize>,
    /// Value after value, a count for each place.
    counts: Vec<Tokens>,
    values: HashTable<Local>,
}

impl Domain {
    pub fn values(&self) -> impl Iterator<Item = Local> + use<> {
        (0..self.values.len()).map(Local::new)
    }

    pub fn counts(&self, value: Local) -> &[Tokens] {
        row(&self.counts, self.places.len(), value)
    }

    pub fn project(&self, marking: &Marking) -> Counts {
        let mask = if self.higher.is_some() { 1 } else { Tokens::MAX };
        self.places.iter().map(|&place| marking[place] >> self.shift & mask).collect()
    }

    pub fn find(&self, counts: &[Tokens]) -> Option<Local> {
        self.values.find(FxBuildHasher.hash_one(counts), |&value| self.counts(value) == counts).copied()
    }

    pub fn intern(&mut self, counts: &[Tokens]) -> Local {
        self.find(counts).unwrap_or_else(|| {
            // Running out of numbers ends the same way as running out of bits.
            let value = u32::try_from(self.values.len()).map_or(Local::OVERFLOW, Local::from_raw_unchecked);
            self.counts.extend_from_slice(counts);
            let rehash = |&value: &Local| FxBuildHasher.hash_one(row(&self.counts, counts.len(), value));
            self.values.insert_unique(FxBuildHasher.hash_one(counts), value, rehash);
            value
        })
    }

    pub fn bytes(&self) -> usize {
        self.counts.capacity() * size_of::<Tokens>() + self.values.allocation_size()
    }
}

fn row(counts: &[Tokens], width: usize, value: Local) -> &[Tokens] {
    &counts[value.index() * width..][..width]
}

/// Where a place is kept: the level of its topmost variable, and its position among that variable's places.
#[derive(Clone, Copy, Default)]
pub struct Seat {
    pub level: usize,
    pub slot: usize,
}

pub struct Variables {
    /// By level. Level 0 has no places.
    pub domains: Vec<Domain>,
    pub seats: IndexVec<PlaceId, Seat>,
}

impl Variables {
    /// `groups` is listed from the bottom level up. A group that is listed again is split into digits.
    pub fn new(groups: &[Vec<PlaceId>]) -> Self {
        let place_count = groups.iter().flatten().max().map_or(0, |last| last.index() + 1);
        let mut seats = index_vec![Seat::default(); place_count];
        let mut domains = vec![Domain::default()];
        for places in groups {
            let higher = places.first().map(|&place| seats[place].level).filter(|&level| level > 0);
            for (slot, &place) in places.iter().enumerate() {
                seats[place] = Seat { level: domains.len(), slot };
            }
            domains.push(Domain { places: places.clone(), higher, ..Domain::default() });
        }
        for level in (0..domains.len()).rev() {
            if let Some(higher) = domains[level].higher {
                domains[higher].shift = domains[level].shift + 1;
            }
        }
        Self { domains, seats }
    }

    /// The levels that hold a part of the place.
    pub fn levels(&self, place: PlaceId) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.seats[place].level), |&level| self.domains[level].higher)
    }

    pub fn top(&self) -> usize {
        self.domains.len() - 1
    }
}
