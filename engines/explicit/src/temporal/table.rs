//! A value for each state, in pages that exist only once written.
//!
//! Many searches share one numbering of states, and each visits only some stretches of it.

use crate::StateId;

const PAGE: usize = 1 << 10;

#[derive(Clone, Default)]
pub struct StateTable<T> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
    pages_written: usize,
}

impl<T: Copy + Default> StateTable<T> {
    #[inline]
    pub fn get(&self, state: StateId) -> T {
        match self.pages.get(state.index() / PAGE) {
            Some(Some(page)) => page[state.index() % PAGE],
            _ => T::default(),
        }
    }

    #[inline]
    pub fn set(&mut self, state: StateId, value: T) {
        match self.pages.get_mut(state.index() / PAGE) {
            Some(Some(page)) => page[state.index() % PAGE] = value,
            _ => self.add_page(state.index() / PAGE)[state.index() % PAGE] = value,
        }
    }

    #[cold]
    fn add_page(&mut self, page: usize) -> &mut [T; PAGE] {
        self.pages.resize(self.pages.len().max(page + 1), None);
        self.pages_written += 1;
        self.pages[page].insert(Box::new([T::default(); PAGE]))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.pages[..]) + self.pages_written * size_of::<[T; PAGE]>()
    }
}
