//! A vector whose operations cost in proportion to its non-zero entries, of which there are mostly few.

/// Anything smaller is taken for a rounding error.
pub const NEGLIGIBLE: f64 = 1e-12;

#[derive(Clone, Default)]
pub struct Scatter {
    values: Vec<f64>,
    /// A bit for each entry that may be non-zero.
    touched: Vec<u64>,
}

impl Scatter {
    pub fn resize(&mut self, length: usize) {
        self.values.resize(length, 0.0);
        self.touched.resize(length.div_ceil(64), 0);
    }

    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        self.values[index]
    }

    #[inline]
    pub fn add(&mut self, index: usize, value: f64) {
        self.values[index] += value;
        self.touched[index / 64] |= 1 << (index % 64);
    }

    /// Divides an entry, and returns it.
    #[inline]
    pub fn divide(&mut self, index: usize, divisor: f64) -> f64 {
        self.values[index] /= divisor;
        self.values[index]
    }

    /// The first touched entry from `start` on.
    #[inline]
    pub fn first_from(&self, start: usize) -> Option<usize> {
        let mut word = start / 64;
        let mut bits = self.touched.get(word)? & (u64::MAX << (start % 64));
        while bits == 0 {
            word += 1;
            bits = *self.touched.get(word)?;
        }
        Some(word * 64 + bits.trailing_zeros() as usize)
    }

    /// The last touched entry before `end`.
    #[inline]
    pub fn last_before(&self, end: usize) -> Option<usize> {
        let last = end.checked_sub(1)?;
        let mut word = last / 64;
        let mut bits = self.touched[word] & (u64::MAX >> (63 - last % 64));
        while bits == 0 {
            word = word.checked_sub(1)?;
            bits = self.touched[word];
        }
        Some(word * 64 + 63 - bits.leading_zeros() as usize)
    }

    /// Replaces the contents of `entries` by the non-zero entries, in order, and leaves this vector zero.
    pub fn drain_into(&mut self, entries: &mut Vec<(usize, f64)>) {
        entries.clear();
        for (word, bits) in self.touched.iter_mut().enumerate() {
            while *bits != 0 {
                let index = word * 64 + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                let value = std::mem::take(&mut self.values[index]);
                if value.abs() > NEGLIGIBLE {
                    entries.push((index, value));
                }
            }
        }
    }
}
