//! Markings and transitions as words of bit fields.
//!
//! Above each place's field is a *guard* bit, zero in a marking. With the guards set, subtracting one word from
//! another compares all their fields at once: a guard survives where the first is no smaller. After a firing, a
//! guard that is set shows an overflow. Fields are as wide as any weight, so nothing carries further.

use index_vec::IndexVec;
use petrace_contract::Knowledge;
use petrace_model::{PlaceId, PtNet, Tokens, Transition};
use petrace_toolbox::linear::{place_bounds, place_invariants};

use crate::Word;

const WORK_ON_INVARIANTS: u64 = 1_000_000;

pub type Packed<const WORDS: usize> = [Word; WORDS];

#[derive(Clone, Copy)]
struct Field {
    word: usize,
    shift: u32,
    width: u32,
}

impl Field {
    fn most(self) -> Tokens {
        (1 << self.width) - 1
    }
}

pub struct Layout(IndexVec<PlaceId, Field>);

impl Layout {
    /// A bound only saves restarts: a field that proves too narrow is widened.
    pub fn new(net: &PtNet, knowledge: &Knowledge) -> Self {
        let mut largest = place_bounds(net, &place_invariants(net, WORK_ON_INVARIANTS).unwrap_or_default());
        for (place, largest) in largest.iter_mut_enumerated() {
            *largest = largest
                .iter()
                .copied()
                .chain(knowledge.bound(place))
                .min()
                .max(Some(net.places[place].initial));
        }
        for (_, arc) in net.connections() {
            largest[arc.place] = largest[arc.place].max(Some(arc.need().max(arc.put)));
        }
        Self::of(largest.into_iter().map(|tokens| Tokens::BITS - tokens.unwrap_or(0).leading_zeros()))
    }

    fn of(widths: impl Iterator<Item = u32>) -> Self {
        let (mut word, mut shift) = (0, 0);
        let place = |width: u32| {
            if shift + width >= Word::BITS {
                (word, shift) = (word + 1, 0);
            }
            shift += width + 1;
            Field { word, shift: shift - width - 1, width }
        };
        Self(widths.map(place).collect())
    }

    pub fn widen(&mut self, places: &[PlaceId]) {
        let wider = |(place, field): (PlaceId, &Field)| {
            field.width + if places.contains(&place) { 1 + field.width / 2 } else { 0 }
        };
        *self = Self::of(self.0.iter_enumerated().map(wider));
    }

    /// `None` if a field and its guard do not fit in a word.
    pub fn words(&self) -> Option<usize> {
        self.0
            .iter()
            .all(|field| field.width < Word::BITS)
            .then(|| self.0.last().map_or(1, |field| field.word + 1))
    }

    pub fn counts(&self, marking: &[Word]) -> impl Iterator<Item = Tokens> {
        self.0.iter().map(|field| marking[field.word] >> field.shift & field.most())
    }

    pub fn total(&self, marking: &[Word]) -> u128 {
        self.counts(marking).map(u128::from).sum()
    }

    pub fn overflowing(&self, marking: &[Word]) -> impl Iterator<Item = PlaceId> {
        let overflows = |field: &Field| marking[field.word] >> (field.shift + field.width) & 1 == 1;
        self.0.iter_enumerated().filter(move |each| overflows(each.1)).map(|each| each.0)
    }

    fn pack<const WORDS: usize>(&self, value: impl Fn(PlaceId, Field) -> Tokens) -> Packed<WORDS> {
        let mut words = [0; WORDS];
        self.0
            .iter_enumerated()
            .for_each(|(place, &field)| words[field.word] |= value(place, field) << field.shift);
        words
    }
}

struct PackedTransition<const WORDS: usize> {
    least: Packed<WORDS>,
    most: Packed<WORDS>,
    /// The fields that it does not reset.
    kept: Packed<WORDS>,
    /// What it puts less what it takes, modulo the size of a word.
    change: Packed<WORDS>,
}

pub struct PackedNet<const WORDS: usize> {
    pub initial: Packed<WORDS>,
    guards: Packed<WORDS>,
    transitions: Vec<PackedTransition<WORDS>>,
}

impl<const WORDS: usize> PackedNet<WORDS> {
    pub fn new(net: &PtNet, layout: &Layout) -> Self {
        let pack_transition = |transition: &Transition| {
            let arc = |place| transition.connection(place);
            let take: Packed<WORDS> =
                layout.pack(|place, _| arc(place).filter(|arc| !arc.reset).map_or(0, |arc| arc.take));
            let put: Packed<WORDS> = layout.pack(|place, _| arc(place).map_or(0, |arc| arc.put));
            PackedTransition {
                least: layout.pack(|place, _| arc(place).map_or(0, |arc| arc.need())),
                most: layout.pack(|place, field| {
                    arc(place).map_or(Tokens::MAX, |arc| net.window(arc).most).min(field.most())
                }),
                kept: layout.pack(
                    |place, field| if arc(place).is_some_and(|arc| arc.reset) { 0 } else { field.most() },
                ),
                change: std::array::from_fn(|word| put[word].wrapping_sub(take[word])),
            }
        };
        let can_fire =
            |transition: &&Transition| transition.connections().iter().all(|arc| !net.window(arc).is_empty());
        Self {
            initial: layout.pack(|place, _| net.places[place].initial),
            guards: layout.pack(|_, field| field.most() + 1),
            transitions: net.transitions.iter().filter(can_fire).map(pack_transition).collect(),
        }
    }

    /// This many tokens in every place, or as many as fit.
    pub fn everywhere(&self, layout: &Layout, tokens: Tokens) -> Packed<WORDS> {
        layout.pack(|_, field| tokens.min(field.most()))
    }

    #[inline]
    pub fn is_at_most(&self, lower: &Packed<WORDS>, upper: &Packed<WORDS>) -> bool {
        let failed = |word: usize| !((upper[word] | self.guards[word]) - lower[word]) & self.guards[word];
        (0..WORDS).map(failed).fold(0, |all, more| all | more) == 0
    }

    #[inline]
    pub fn overflows(&self, marking: &Packed<WORDS>) -> bool {
        marking.iter().zip(&self.guards).any(|(word, guards)| word & guards != 0)
    }

    /// Writes a successor for each enabled transition, and returns how many. Which are enabled is hard to
    /// predict, so every one is written, and the disabled are overwritten.
    #[inline]
    pub fn successors(&self, marking: &Packed<WORDS>, out: &mut [Packed<WORDS>]) -> usize {
        let mut enabled = 0;
        for each in &self.transitions {
            out[enabled] =
                std::array::from_fn(|word| (marking[word] & each.kept[word]).wrapping_add(each.change[word]));
            enabled +=
                usize::from(self.is_at_most(&each.least, marking) & self.is_at_most(marking, &each.most));
        }
        enabled
    }
}
