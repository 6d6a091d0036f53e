//! Firing by word-parallel arithmetic (Lamport's full-word instructions), for markings of a few words.
//!
//! Above each place's field is a *guard* bit, zero in a marking. With the guards set, subtracting one word from
//! another compares all their fields at once: a guard survives where the first is no smaller. After a firing, a
//! guard that is set shows an overflow. Fields are as wide as any weight, so nothing carries further.

use petrace_model::{PlaceId, PtNet, Tokens, Transition};

use super::layout::{Field, Layout};
use super::sweep::{Findings, PackedNet};
use super::word_set::WordSet;
use crate::Word;

type Packed<const WORDS: usize> = [Word; WORDS];

struct PackedTransition<const WORDS: usize> {
    least: Packed<WORDS>,
    most: Packed<WORDS>,
    /// The fields that it does not reset.
    kept: Packed<WORDS>,
    /// What it puts less what it takes, modulo the size of a word.
    change: Packed<WORDS>,
}

pub struct DenseNet<const WORDS: usize> {
    layout: Layout,
    initial: Packed<WORDS>,
    guards: Packed<WORDS>,
    transitions: Vec<PackedTransition<WORDS>>,
    can_gain_tokens: bool,
}

fn pack<const WORDS: usize>(layout: &Layout, value: impl Fn(PlaceId, Field) -> Tokens) -> Packed<WORDS> {
    let mut words = [0; WORDS];
    layout.pack(&mut words, value);
    words
}

impl<const WORDS: usize> DenseNet<WORDS> {
    pub fn new(net: &PtNet, layout: Layout) -> Self {
        let pack_transition = |transition: &Transition| {
            let arc = |place| transition.connection(place);
            let take: Packed<WORDS> =
                pack(&layout, |place, _| arc(place).filter(|arc| !arc.reset).map_or(0, |arc| arc.take));
            let put: Packed<WORDS> = pack(&layout, |place, _| arc(place).map_or(0, |arc| arc.put));
            let most = |place| arc(place).map_or(Tokens::MAX, |arc| net.window(arc).most);
            let is_reset = |place| arc(place).is_some_and(|arc| arc.reset);
            PackedTransition {
                least: pack(&layout, |place, _| arc(place).map_or(0, |arc| arc.need())),
                most: pack(&layout, |place, field| most(place).min(field.most)),
                kept: pack(&layout, |place, field| if is_reset(place) { 0 } else { field.most }),
                change: std::array::from_fn(|word| put[word].wrapping_sub(take[word])),
            }
        };
        let can_fire =
            |transition: &&Transition| transition.connections().iter().all(|arc| !net.window(arc).is_empty());
        let gains = |each: &Transition| each.connections().iter().map(|arc| arc.effect()).sum::<i128>() > 0;
        Self {
            initial: pack(&layout, |place, _| net.places[place].initial),
            guards: pack(&layout, |_, field| field.most + 1),
            transitions: net.transitions.iter().filter(can_fire).map(pack_transition).collect(),
            can_gain_tokens: net.transitions.iter().any(gains),
            layout,
        }
    }

    /// This many tokens in every place, or as many as fit.
    fn everywhere(&self, tokens: Tokens) -> Packed<WORDS> {
        pack(&self.layout, |_, field| tokens.min(field.most))
    }

    #[inline]
    fn is_at_most(&self, lower: &Packed<WORDS>, upper: &Packed<WORDS>) -> bool {
        let failed = |word: usize| !((upper[word] | self.guards[word]) - lower[word]) & self.guards[word];
        (0..WORDS).map(failed).fold(0, |all, more| all | more) == 0
    }

    /// Writes a successor for each enabled transition, and returns how many. Which are enabled is hard to
    /// predict, so every one is written, and the disabled are overwritten.
    #[inline]
    fn successors(&self, marking: &Packed<WORDS>, out: &mut [Packed<WORDS>]) -> usize {
        let mut enabled = 0;
        for each in &self.transitions {
            out[enabled] =
                std::array::from_fn(|word| (marking[word] & each.kept[word]).wrapping_add(each.change[word]));
            enabled +=
                usize::from(self.is_at_most(&each.least, marking) & self.is_at_most(marking, &each.most));
        }
        enabled
    }

    #[cold]
    fn note_overflows(&self, marking: &Packed<WORDS>, found: &mut Findings) {
        let overflows = |field: &Field| marking[field.word] >> field.shift & (field.most + 1) != 0;
        let fields = self.layout.fields.iter_enumerated();
        found.outgrown.extend(fields.filter(|each| overflows(each.1)).map(|each| each.0));
    }
}

impl<const WORDS: usize> PackedNet for DenseNet<WORDS> {
    type Set = WordSet<WORDS>;

    fn initial(&self) -> &[Word] {
        &self.initial
    }

    fn expand(&self, markings: &[Word], found: &mut Findings, mut emit: impl FnMut(&[Word])) {
        let mut successors = vec![[0; WORDS]; self.transitions.len()];
        let mut ceiling = self.everywhere(found.most_in_a_place);
        for marking in markings.as_chunks::<WORDS>().0 {
            let counts = || self.layout.fields.iter().map(|field| field.read(marking));
            if !self.is_at_most(marking, &ceiling) {
                found.most_in_a_place = counts().max().unwrap_or(0);
                ceiling = self.everywhere(found.most_in_a_place);
            }
            if self.can_gain_tokens || *marking == self.initial {
                found.most_in_a_marking = found.most_in_a_marking.max(counts().map(u128::from).sum());
            }
            let enabled = self.successors(marking, &mut successors);
            found.count_marking(enabled);
            for successor in &successors[..enabled] {
                if successor.iter().zip(&self.guards).all(|(word, guards)| word & guards == 0) {
                    emit(successor);
                } else {
                    self.note_overflows(successor, found);
                }
            }
        }
    }
}
