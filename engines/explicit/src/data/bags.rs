//! The contents of places. Each that occurs is kept once, so a marking is one small number for each place.

use index_vec::{IndexVec, index_vec};
use itertools::{EitherOrBoth, Itertools};
use petrace_model::PlaceId;

use super::Failure;
use super::heap::Datum;
use super::interner::Interner;

index_vec::define_index_type! {
    /// The contents of a place. Each place numbers its own.
    pub struct BagId = u32;
}

impl BagId {
    pub const EMPTY: Self = Self::from_raw_unchecked(0);
}

impl Default for BagId {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// An interned colour with a number of tokens, which is not zero. Lists of them are sorted.
pub type Entry = [Datum; 2];

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub total: u32,
    /// The most tokens of one colour.
    pub peak: u32,
}

struct Shelf {
    contents: Interner,
    sizes: IndexVec<BagId, Size>,
}

pub struct Bags {
    /// The current one.
    pub marking: IndexVec<PlaceId, BagId>,
    shelves: IndexVec<PlaceId, Shelf>,
    draft: Vec<Entry>,
    bytes: usize,
}

impl Bags {
    /// Every place is empty.
    pub fn new(places: usize) -> Self {
        let shelf = |_| Shelf { contents: Interner::default(), sizes: index_vec![Size::default()] };
        let shelves = (0..places).map(shelf).collect();
        Self { marking: index_vec![BagId::EMPTY; places], shelves, draft: Vec::new(), bytes: 0 }
    }

    #[inline]
    pub fn entries(&self, place: PlaceId) -> &[Entry] {
        self.shelves[place].contents.get(self.marking[place].raw()).as_chunks().0
    }

    #[inline]
    pub fn count(&self, place: PlaceId, colour: Datum) -> i64 {
        let entries = self.entries(place);
        entries.binary_search_by_key(&colour, |entry| entry[0]).map_or(0, |at| entries[at][1])
    }

    #[inline]
    pub fn size(&self, place: PlaceId) -> Size {
        self.shelves[place].sizes[self.marking[place]]
    }

    /// One word for the current contents of these places, if their numbers are small enough.
    #[inline]
    pub fn key(&self, places: &[PlaceId]) -> Option<u64> {
        let width = u64::BITS / places.len().max(2) as u32;
        let (mut key, mut all_bits) = (0, 0);
        for &place in places {
            let bag = u64::from(self.marking[place].raw());
            (key, all_bits) = (key << width | bag, all_bits | bag);
        }
        (all_bits >> width == 0).then_some(key)
    }

    /// The bag with these changes made, none of which takes more than there is.
    pub fn changed(&mut self, place: PlaceId, bag: BagId, changes: &[Entry]) -> Result<BagId, Failure> {
        self.draft(place, bag, changes, 1);
        let Shelf { contents, sizes } = &mut self.shelves[place];
        let counts = || self.draft.iter().map(|entry| entry[1]);
        let total = u32::try_from(counts().fold(0, i64::saturating_add)).map_err(|_| Failure::Overflow)?;
        let bytes = contents.bytes();
        let changed = BagId::from_raw(contents.intern(self.draft.as_flattened())?);
        if changed == sizes.next_idx() {
            sizes.push(Size { total, peak: counts().max().unwrap_or(0) as u32 });
            self.bytes += contents.bytes() - bytes + size_of::<Size>();
        }
        Ok(changed)
    }

    /// The bag from which these changes lead to this one, if that has ever occurred.
    pub fn unchanged(&mut self, place: PlaceId, bag: BagId, changes: &[Entry]) -> Option<BagId> {
        self.draft(place, bag, changes, -1);
        self.shelves[place].contents.find(self.draft.as_flattened()).map(BagId::from_raw)
    }

    fn draft(&mut self, place: PlaceId, bag: BagId, changes: &[Entry], sign: i64) {
        let entries: &[Entry] = self.shelves[place].contents.get(bag.raw()).as_chunks().0;
        self.draft.clear();
        for pair in entries.iter().merge_join_by(changes, |entry, change| entry[0].cmp(&change[0])) {
            let entry = match pair {
                EitherOrBoth::Left(&entry) => entry,
                EitherOrBoth::Right(&[colour, change]) => [colour, sign * change],
                EitherOrBoth::Both(entry, change) => [entry[0], entry[1].saturating_add(sign * change[1])],
            };
            if entry[1] != 0 {
                self.draft.push(entry);
            }
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

/// Sorts the entries, adds up those of one colour, and drops those that come to zero.
pub fn normalise(entries: &mut Vec<Entry>) -> Result<(), Failure> {
    entries.sort_unstable();
    let mut overflows = false;
    entries.dedup_by(|next, kept| {
        if next[0] == kept[0] {
            overflows |= kept[1].checked_add(next[1]).map(|sum| kept[1] = sum).is_none();
        }
        next[0] == kept[0]
    });
    entries.retain(|entry| entry[1] != 0);
    if overflows { Err(Failure::Overflow) } else { Ok(()) }
}
