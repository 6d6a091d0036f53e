//! Variables and their values. A variable stands for one or more places, and a value for their token counts.
//!
//! Values are numbered as they are met, so no bound need be known, and 64-bit counts cost an edge nothing.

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
        self.places.iter().map(|&place| marking[place]).collect()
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

/// Where a place is kept: the level of its variable, and its position among that variable's places.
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
    /// `groups` holds each place once, and is listed from the bottom level up.
    pub fn new(groups: &[Vec<PlaceId>]) -> Self {
        let mut seats = index_vec![Seat::default(); groups.iter().map(Vec::len).sum()];
        let mut domains = vec![Domain::default()];
        for places in groups {
            for (slot, &place) in places.iter().enumerate() {
                seats[place] = Seat { level: domains.len(), slot };
            }
            domains.push(Domain { places: places.clone(), ..Domain::default() });
        }
        Self { domains, seats }
    }

    pub fn top(&self) -> usize {
        self.domains.len() - 1
    }
}
