//! Many short lists in one allocation.

use std::marker::PhantomData;
use std::ops::{Index, Range};

use index_vec::Idx;

/// A list of `T` for each `I`.
#[derive(Clone, Debug)]
pub struct Rows<I, T> {
    starts: Vec<usize>,
    items: Vec<T>,
    row: PhantomData<I>,
}

impl<I: Idx, T> Rows<I, T> {
    /// Sorts items into `rows` lists, keeping their order within each.
    pub fn new(rows: usize, entries: impl IntoIterator<Item = (I, T)>) -> Self {
        let mut entries: Vec<(I, T)> = entries.into_iter().collect();
        entries.sort_by_key(|entry| entry.0);
        let mut starts = vec![0; rows + 1];
        entries.iter().for_each(|(row, _)| starts[row.index() + 1] += 1);
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        Self { starts, items: entries.into_iter().map(|(_, item)| item).collect(), row: PhantomData }
    }

    /// Where the row lies among [`Self::items`].
    #[inline]
    pub fn span(&self, row: I) -> Range<usize> {
        self.starts[row.index()]..self.starts[row.index() + 1]
    }

    /// Every row, one after another.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<I: Idx, T> Index<I> for Rows<I, T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: I) -> &[T] {
        &self.items[self.span(row)]
    }
}
