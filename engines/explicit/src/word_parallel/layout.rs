//! Markings as words of bit fields, one for each place.

use index_vec::IndexVec;
use petrace_contract::Knowledge;
use petrace_model::{HashSet, Overflow, PlaceId, PtNet, Tokens};
use petrace_toolbox::linear::{place_bounds, place_invariants};

use crate::Word;

const WORK_ON_INVARIANTS: u64 = 1_000_000;

/// The bits of each field: at least one, and enough for the weight of any arc.
pub type Widths = IndexVec<PlaceId, u32>;

/// A bound only saves restarts: a field that proves too narrow is widened.
pub fn first_widths(net: &PtNet, knowledge: &Knowledge) -> Widths {
    let mut largest = place_bounds(net, &place_invariants(net, WORK_ON_INVARIANTS).unwrap_or_default());
    for (place, largest) in largest.iter_mut_enumerated() {
        let bound = largest.iter().copied().chain(knowledge.bound(place)).min();
        *largest = bound.max(Some(net.places[place].initial));
    }
    for (_, arc) in net.connections() {
        largest[arc.place] = largest[arc.place].max(Some(arc.need().max(arc.put)));
    }
    largest.into_iter().map(|tokens| tokens.and_then(Tokens::checked_ilog2).unwrap_or(0) + 1).collect()
}

pub fn widen(widths: &mut Widths, places: &HashSet<PlaceId>) -> Result<(), Overflow> {
    for &place in places {
        if widths[place] == Word::BITS {
            return Err(Overflow);
        }
        widths[place] = Word::BITS.min(widths[place] + 1 + widths[place] / 2);
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Field {
    pub word: usize,
    pub shift: u32,
    /// The most that it holds: all ones.
    pub most: Tokens,
}

impl Field {
    #[inline]
    pub fn read(self, marking: &[Word]) -> Tokens {
        marking[self.word] >> self.shift & self.most
    }
}

pub struct Layout {
    pub fields: IndexVec<PlaceId, Field>,
    pub words: usize,
}

impl Layout {
    pub fn tight(widths: &Widths) -> Self {
        Self::spaced(widths, 0)
    }

    /// With a spare bit above each field; `None` if one has no room for that.
    pub fn guarded(widths: &Widths) -> Option<Self> {
        widths.iter().all(|&width| width < Word::BITS).then(|| Self::spaced(widths, 1))
    }

    fn spaced(widths: &Widths, gap: u32) -> Self {
        let (mut word, mut used) = (0, 0);
        let place = |&width: &u32| {
            if used + width + gap > Word::BITS {
                (word, used) = (word + 1, 0);
            }
            used += width + gap;
            Field { word, shift: used - width - gap, most: Word::MAX >> (Word::BITS - width) }
        };
        Self { fields: widths.iter().map(place).collect(), words: word + 1 }
    }

    /// Into words that are zero.
    pub fn pack(&self, words: &mut [Word], value: impl Fn(PlaceId, Field) -> Tokens) {
        for (place, &field) in self.fields.iter_enumerated() {
            words[field.word] |= value(place, field) << field.shift;
        }
    }
}
