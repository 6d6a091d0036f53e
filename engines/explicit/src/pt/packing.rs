//! Markings as strings of bits.
//!
//! A place's *fields* hold its count, exclusive-or its initial count. It gets a field when it first changes,
//! wide enough for its bound if one is known, and another for the higher bits whenever it outgrows those.
//! New fields go at the end, where older codes read as zero, so no stored code is ever rewritten.

use index_vec::{IndexVec, index_vec};
use petrace_contract::Knowledge;
use petrace_model::{Marking, PlaceId, Tokens, TransitionId};
use petrace_toolbox::firing::Game;

use crate::Word;

/// The bits `low..low + width` of a count, at `shift` in a word.
#[derive(Clone, Copy)]
struct Field {
    /// `width` ones.
    mask: Word,
    word: u32,
    shift: u8,
    low: u8,
}

impl Field {
    const NONE: Self = Self { mask: 0, word: 0, shift: 0, low: 0 };

    #[inline]
    fn flip(self, code: &mut [Word], bits: Tokens) {
        code[self.word as usize] ^= ((bits >> self.low) & self.mask) << self.shift;
    }

    #[inline]
    fn read(self, code: &[Word]) -> Tokens {
        code.get(self.word as usize).map_or(0, |word| (word >> self.shift & self.mask) << self.low)
    }
}

pub(crate) struct Packing {
    lowest: IndexVec<PlaceId, Field>,
    higher: IndexVec<PlaceId, Vec<Field>>,
    first_width: IndexVec<PlaceId, u8>,
    /// The field at each bit of a code.
    owners: Vec<(PlaceId, Field)>,
}

impl Packing {
    pub fn new(initial: &Marking, knowledge: &Knowledge) -> Self {
        // A small net may as well fill its one word, and so avoid split counts.
        let total = initial.iter().fold(0, |total: Tokens, &tokens| total.saturating_add(tokens));
        let generous = width(total).min((Word::BITS as usize / initial.len().max(1)) as u8);
        let first_width = initial.iter_enumerated().map(|(place, &tokens)| match knowledge.bound(place) {
            Some(bound) => width(bound),
            None => width(tokens).max(generous),
        });
        Self::with_widths(first_width.collect())
    }

    /// Takes the width of each place's first field.
    pub fn with_widths(first_width: IndexVec<PlaceId, u8>) -> Self {
        Self {
            lowest: index_vec![Field::NONE; first_width.len()],
            higher: index_vec![Vec::new(); first_width.len()],
            first_width,
            owners: Vec::new(),
        }
    }

    /// Flips `bits` of a place's count in the code at `words[start..]`, which is not empty and may grow.
    #[inline]
    pub fn flip(&mut self, words: &mut Vec<Word>, start: usize, place: PlaceId, bits: Tokens) {
        let field = self.lowest[place];
        match words.get_mut(start + field.word as usize) {
            Some(word) if bits <= field.mask => *word ^= bits << field.shift,
            _ => self.flip_widely(words, start, place, bits),
        }
    }

    /// The short cut for a code of one word: the code after firing, unless a count leaves its lowest field.
    #[inline]
    pub fn patch_word(&self, mut word: Word, game: &Game, transition: TransitionId) -> Option<Word> {
        for effect in &game.net().effects[transition] {
            let (field, tokens) = (self.lowest[effect.place], game.marking()[effect.place]);
            let bits = tokens ^ effect.after(tokens).ok()?;
            word ^= (bits <= field.mask && field.word == 0).then_some(bits << field.shift)?;
        }
        Some(word)
    }

    /// The bits of a place in a code, which may lack its trailing zeros.
    #[inline]
    pub fn read(&self, code: &[Word], place: PlaceId) -> Tokens {
        self.higher[place].iter().fold(self.lowest[place].read(code), |bits, field| bits | field.read(code))
    }

    /// Whether the place has fields for these bits. No code has any others set.
    #[inline]
    pub fn fits(&self, place: PlaceId, bits: Tokens) -> bool {
        bits <= self.lowest[place].mask || width(bits) <= self.bits_of(place)
    }

    /// Whose count a bit of a code belongs to, and which bit of that it is.
    #[inline]
    pub fn meaning(&self, bit: usize) -> (PlaceId, usize) {
        let (place, field) = self.owners[bit];
        (place, usize::from(field.low) + bit % Word::BITS as usize - usize::from(field.shift))
    }

    fn bits_of(&self, place: PlaceId) -> u8 {
        let highest = self.higher[place].last().unwrap_or(&self.lowest[place]);
        highest.low + width(highest.mask)
    }

    fn flip_widely(&mut self, words: &mut Vec<Word>, start: usize, place: PlaceId, bits: Tokens) {
        let (have, need) = (self.bits_of(place), width(bits));
        if have < need {
            self.add_field(place, have, need.max(self.first_width[place]).max(have + have / 2));
        }
        words.resize(start + self.word_count(), 0);
        self.lowest[place].flip(&mut words[start..], bits);
        self.higher[place].iter().for_each(|field| field.flip(&mut words[start..], bits));
    }

    #[cold]
    fn add_field(&mut self, place: PlaceId, low: u8, high: u8) {
        let bits = Word::BITS as usize;
        let width = usize::from(high).min(bits) - usize::from(low);
        if self.owners.len() % bits + width > bits {
            self.owners.resize(self.owners.len().next_multiple_of(bits), (place, Field::NONE));
        }
        let (word, shift) = ((self.owners.len() / bits) as u32, (self.owners.len() % bits) as u8);
        let field = Field { mask: Word::MAX >> (bits - width), word, shift, low };
        self.owners.extend(std::iter::repeat_n((place, field), width));
        if low == 0 {
            self.lowest[place] = field;
        } else {
            self.higher[place].push(field);
        }
    }

    #[inline]
    pub fn word_count(&self) -> usize {
        self.owners.len().div_ceil(Word::BITS as usize).max(1)
    }

    /// Turns `code` into `target`, and tells `flipped` which bits of which counts that flips.
    #[inline]
    pub fn follow(&self, code: &mut Vec<Word>, target: &[Word], mut flipped: impl FnMut(PlaceId, Tokens)) {
        code.resize(self.word_count(), 0);
        for (index, word) in code.iter_mut().enumerate() {
            let wanted = target.get(index).copied().unwrap_or(0);
            let mut difference = std::mem::replace(word, wanted) ^ wanted;
            while difference != 0 {
                let bit = index * Word::BITS as usize + difference.trailing_zeros() as usize;
                let (place, field) = self.owners[bit];
                flipped(place, ((difference >> field.shift) & field.mask) << field.low);
                difference &= !(field.mask << field.shift);
            }
        }
    }
}

pub(super) fn width(tokens: Tokens) -> u8 {
    (Tokens::BITS - tokens.leading_zeros()) as u8
}
