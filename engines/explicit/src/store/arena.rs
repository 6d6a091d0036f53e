//! Codes side by side in one allocation.

use petrace_contract::Stop;

use super::{StateId, Word, reserve, trimmed};

/// Up to this length, codes are padded to the longest, which saves a table of where each starts.
const LONGEST_PADDED: usize = 4;

#[derive(Default)]
pub(crate) struct Arena {
    words: Vec<Word>,
    count: usize,
    /// The length to which codes are padded, while `bounds` is empty.
    stride: usize,
    /// Where each code starts, and the last one ends.
    bounds: Vec<usize>,
}

impl Arena {
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.bounds[..])
    }

    #[inline]
    pub fn code(&self, state: StateId) -> &[Word] {
        let index = state.index();
        if self.bounds.is_empty() {
            trimmed(&self.words[index * self.stride..][..self.stride])
        } else {
            &self.words[self.bounds[index]..self.bounds[index + 1]]
        }
    }

    /// The first address that reading the state's code will touch.
    #[inline]
    pub fn address(&self, state: StateId) -> usize {
        if self.bounds.is_empty() {
            self.words.as_ptr().wrapping_add(state.index() * self.stride).addr()
        } else {
            self.bounds.as_ptr().wrapping_add(state.index()).addr()
        }
    }

    #[inline]
    pub fn has_code(&self, state: StateId, code: &[Word]) -> bool {
        match *code {
            [word] if self.stride == 1 && self.bounds.is_empty() => self.words[state.index()] == word,
            _ => self.code(state) == code,
        }
    }

    /// Adds a code without trailing zeros, within `memory` bytes in all.
    #[inline]
    pub fn push(&mut self, code: &[Word], memory: usize) -> Result<StateId, Stop> {
        if self.bounds.is_empty() && code.len() > self.stride {
            self.lengthen(code.len(), memory)?;
        }
        if self.bytes() + size_of_val(code) > memory || self.count >= StateId::MAX_INDEX {
            return Err(Stop::OutOfMemory);
        }
        reserve(&mut self.words, code.len().max(self.stride))?;
        self.words.extend_from_slice(code);
        self.count += 1;
        if self.bounds.is_empty() {
            self.words.resize(self.count * self.stride, 0);
        } else {
            reserve(&mut self.bounds, 1)?;
            self.bounds.push(self.words.len());
        }
        Ok(StateId::new(self.count - 1))
    }

    /// Frees the first codes, and numbers the others from zero.
    pub fn remove_first(&mut self, count: usize) {
        let end = self.bounds.get(count).copied().unwrap_or(count * self.stride);
        self.words.drain(..end);
        self.words.shrink_to_fit();
        self.bounds.drain(..count.min(self.bounds.len()));
        self.bounds.iter_mut().for_each(|bound| *bound -= end);
        self.bounds.shrink_to_fit();
        self.count -= count;
    }

    /// Lays the padded codes out again, so that one of `length` words can follow.
    #[cold]
    fn lengthen(&mut self, length: usize, memory: usize) -> Result<(), Stop> {
        let old = self.stride;
        if self.count * length.min(LONGEST_PADDED + 1) * size_of::<Word>() > memory {
            return Err(Stop::OutOfMemory);
        }
        if length <= LONGEST_PADDED {
            reserve(&mut self.words, self.count * (length - old))?;
            self.words.resize(self.count * length, 0);
            for index in (0..self.count).rev() {
                self.words.copy_within(index * old..(index + 1) * old, index * length);
                self.words[index * length + old..(index + 1) * length].fill(0);
            }
            self.stride = length;
        } else {
            reserve(&mut self.bounds, self.count + 1)?;
            let mut end = 0;
            self.bounds.push(end);
            for start in (0..self.count).map(|index| index * old) {
                let kept = trimmed(&self.words[start..start + old]).len();
                self.words.copy_within(start..start + kept, end);
                end += kept;
                self.bounds.push(end);
            }
            self.words.truncate(end);
        }
        Ok(())
    }
}
