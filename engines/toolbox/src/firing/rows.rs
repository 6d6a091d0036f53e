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
    pub fn new(rows: usize, entries: impl IntoIterator<Item = (I, T)>) -> Self
    where
        T: Copy,
    {
        let entries: Vec<(I, T)> = entries.into_iter().collect();
        let mut starts = vec![0; rows + 1];
        entries.iter().for_each(|(row, _)| starts[row.index() + 1] += 1);
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        let mut items: Vec<T> = entries.iter().map(|entry| entry.1).collect();
        let mut free = starts.clone();
        for (row, item) in entries {
            items[free[row.index()]] = item;
            free[row.index()] += 1;
        }
        Self { starts, items, row: PhantomData }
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
