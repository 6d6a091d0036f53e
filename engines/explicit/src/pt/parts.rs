//! Codes as parts for tree compression: one for each few neighbouring places.
//!
//! Fields lie in a code in the order in which they were needed, which scatters each process. A part has the lowest
//! bit of each of its places' counts, then the next bit of each, and so on. So it stays small while the counts do,
//! and does not depend on which fields exist.

use petrace_contract::Knowledge;
use petrace_model::PlaceId;

use super::packing::{Packing, width};
use crate::store::Collapse;
use crate::{Part, Word};

const BITS: usize = Word::BITS as usize;
/// A small net is cut into at least this many parts.
const FEWEST_PARTS: usize = 8;
/// Parts are sized for counts of up to so many bits. Larger ones are collapsed.
const USUAL_WIDTH: u8 = 3;

pub(super) struct Parts {
    /// A part has two to this power of places.
    shift: u32,
    count: usize,
    pub collapse: Collapse,
    /// The first word of each component, then the second of each, and so on.
    layers: Vec<Word>,
    component: Vec<Word>,
}

impl Parts {
    pub fn new(places: usize, knowledge: &Knowledge) -> Self {
        let widths = (0..places).map(|place| knowledge.bound(PlaceId::new(place)).map_or(USUAL_WIDTH, width));
        let widest = usize::from(widths.max().unwrap_or(0).clamp(1, USUAL_WIDTH));
        let shift = (places / FEWEST_PARTS).clamp(1, (Part::BITS as usize - 1) / widest).ilog2();
        let count = places.div_ceil(1 << shift).max(1);
        Self { shift, count, collapse: Collapse::default(), layers: Vec::new(), component: Vec::new() }
    }

    pub fn split(&mut self, packing: &Packing, code: &[Word], parts: &mut Vec<Part>) {
        self.layers.clear();
        self.layers.resize(self.count, 0);
        for bit in ones(code) {
            let (place, power) = packing.meaning(bit);
            let position = power << self.shift | place.index() & ((1 << self.shift) - 1);
            let layer = position / BITS * self.count;
            if layer >= self.layers.len() {
                self.layers.resize(layer + self.count, 0);
            }
            self.layers[layer + (place.index() >> self.shift)] |= 1 << (position % BITS);
        }
        if self.layers.len() == self.count {
            return parts.extend(self.layers.iter().map(|&word| self.collapse.part(&[word])));
        }
        for part in 0..self.count {
            self.component.clear();
            self.component.extend(self.layers[part..].iter().step_by(self.count));
            parts.push(self.collapse.part(&self.component));
        }
    }

    pub fn join(&mut self, packing: &mut Packing, parts: &[Part], code: &mut Vec<Word>) {
        for (index, &part) in parts.iter().enumerate().filter(|(_, part)| **part != 0) {
            self.component.clear();
            self.collapse.expand(part, &mut self.component);
            for position in ones(&self.component) {
                let place = PlaceId::new(index << self.shift | position & ((1 << self.shift) - 1));
                packing.flip(code, 0, place, 1 << (position >> self.shift));
            }
        }
    }
}

/// The positions of the bits that are set.
#[inline]
fn ones(words: &[Word]) -> impl Iterator<Item = usize> {
    let (mut words, mut start, mut rest) = (words.iter().enumerate(), 0, 0);
    std::iter::from_fn(move || {
        while rest == 0 {
            (start, rest) = words.next().map(|(index, &word)| (index * BITS, word))?;
        }
        let bit = start + Word::trailing_zeros(rest) as usize;
        rest &= rest - 1;
        Some(bit)
    })
}
