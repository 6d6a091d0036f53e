//! Holzmann's collapse compression: each distinct component of a state is kept once, and known by a number.

use hashbrown::HashTable;

use super::{Word, hash, trimmed};
use crate::Part;

/// A part is twice a small component itself, or one more than twice the number of a large one.
#[derive(Default)]
pub(crate) struct Collapse {
    words: Vec<Word>,
    spans: Vec<(usize, usize)>,
    table: HashTable<Part>,
}

impl Collapse {
    /// Equal for equal components, but for trailing zeros; and zero for the empty one.
    #[inline]
    pub fn part(&mut self, component: &[Word]) -> Part {
        match *trimmed(component) {
            [] => 0,
            [word] if word <= Word::from(Part::MAX / 2) => 2 * word as Part,
            ref large => self.intern(large),
        }
    }

    fn intern(&mut self, component: &[Word]) -> Part {
        let component_of = |&part: &Part| {
            let (start, end) = self.spans[part as usize / 2];
            &self.words[start..end]
        };
        if let Some(&part) = self.table.find(hash(component), |part| component_of(part) == component) {
            return part;
        }
        let part = Part::try_from(2 * self.spans.len() + 1).expect("the stores give up before this");
        self.table.insert_unique(hash(component), part, |part| hash(component_of(part)));
        self.spans.push((self.words.len(), self.words.len() + component.len()));
        self.words.extend_from_slice(component);
        part
    }

    /// Appends the component.
    #[inline]
    pub fn expand(&self, part: Part, component: &mut Vec<Word>) {
        if part.is_multiple_of(2) {
            component.push(Word::from(part / 2));
        } else {
            let (start, end) = self.spans[part as usize / 2];
            component.extend_from_slice(&self.words[start..end]);
        }
    }

    /// More than any budget, well before the numbers run out.
    #[inline]
    pub fn bytes(&self) -> usize {
        if self.spans.len() > Part::MAX as usize / 4 {
            return usize::MAX / 8;
        }
        size_of_val(&self.words[..]) + size_of_val(&self.spans[..]) + self.table.allocation_size()
    }
}
