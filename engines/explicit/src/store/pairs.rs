//! Pairs of numbers, in no more bits than the largest of them need.

use petrace_contract::Stop;

use super::{Word, fetch_line, reserve};

pub(super) type Pair = [u32; 2];

const BITS: usize = Word::BITS as usize;

#[derive(Default)]
pub(super) struct Pairs {
    /// With room to spare, since a pair is always read from two words.
    words: Vec<Word>,
    widths: Widths,
    count: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Widths([u32; 2]);

impl Widths {
    #[inline]
    fn of(pair: Pair) -> Self {
        Self(pair.map(|number| u32::BITS - number.leading_zeros()))
    }

    #[inline]
    fn total(self) -> usize {
        (self.0[0] + self.0[1]) as usize
    }

    #[inline]
    fn words_for(self, count: usize) -> usize {
        count * self.total() / BITS + 2
    }

    #[inline]
    fn read(self, words: &[Word], index: usize) -> Pair {
        let at = index * self.total();
        let bits = (window(words, at / BITS) >> (at % BITS)) as Word;
        let [first, second] = self.0;
        [(bits & ((1 << first) - 1)) as u32, (bits >> first & ((1 << second) - 1)) as u32]
    }

    #[inline]
    fn write(self, words: &mut [Word], index: usize, [first, second]: Pair) {
        let at = index * self.total();
        let mask = (1_u128 << self.total()) - 1;
        let bits = u128::from(Word::from(first) | Word::from(second) << self.0[0]);
        let both = window(words, at / BITS) & !(mask << (at % BITS)) | bits << (at % BITS);
        words[at / BITS..][..2].copy_from_slice(&[both as Word, (both >> BITS) as Word]);
    }
}

#[inline]
fn window(words: &[Word], word: usize) -> u128 {
    u128::from(words[word + 1]) << BITS | u128::from(words[word])
}

impl Pairs {
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    #[inline]
    pub fn get(&self, index: usize) -> Pair {
        assert!(index < self.count);
        self.widths.read(&self.words, index)
    }

    #[inline]
    pub fn prefetch(&self, index: usize) {
        fetch_line(self.words.as_ptr().addr() + index * self.widths.total() / 8);
    }

    #[inline]
    pub fn set(&mut self, index: usize, pair: Pair) -> Result<(), Stop> {
        let Widths([first, second]) = self.widths;
        if Word::from(pair[0]) >> first | Word::from(pair[1]) >> second != 0 {
            let Widths(needed) = Widths::of(pair);
            self.widen(Widths([first.max(needed[0]), second.max(needed[1])]))?;
        }
        self.widths.write(&mut self.words, index, pair);
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, pair: Pair) -> Result<(), Stop> {
        self.lengthen(self.widths.words_for(self.count + 1))?;
        self.count += 1;
        self.set(self.count - 1, pair)
    }

    /// Replaces all by `count` pairs of zeros, with room for the `largest`. The old block is extended rather
    /// than replaced, so that the two never exist together.
    pub fn reset(&mut self, count: usize, largest: Pair) -> Result<(), Stop> {
        let (widths, used) = (Widths::of(largest), self.words.len());
        self.lengthen(widths.words_for(count))?;
        self.words[..used].fill(0);
        (self.widths, self.count) = (widths, count);
        Ok(())
    }

    /// Moves the last pair first, so that none is overwritten before it has moved.
    #[cold]
    fn widen(&mut self, widths: Widths) -> Result<(), Stop> {
        self.lengthen(widths.words_for(self.count))?;
        for index in (0..self.count).rev() {
            let pair = self.widths.read(&self.words, index);
            widths.write(&mut self.words, index, pair);
        }
        self.widths = widths;
        Ok(())
    }

    #[inline]
    fn lengthen(&mut self, words: usize) -> Result<(), Stop> {
        if let Some(more @ 1..) = words.checked_sub(self.words.len()) {
            reserve(&mut self.words, more)?;
            self.words.resize(words, 0);
        }
        Ok(())
    }
}
