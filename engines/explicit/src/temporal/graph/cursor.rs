//! A search's place among the edges of one state.

use crate::StateId;

index_vec::define_index_type! {
    /// An edge of a state, by its position among the enabled labels.
    pub struct Choice = u32;
}

#[derive(Clone, Copy)]
pub struct Cursor {
    pub state: StateId,
    pub(super) row: u32,
    pub(super) degree: u32,
    pub(super) position: u32,
    pub(super) stride: u32,
    pub(super) left: u32,
}

impl Cursor {
    #[inline]
    pub fn is_at_deadlock(&self) -> bool {
        self.degree == 0
    }

    /// Starts a round of the edges in which a deadlock leads to itself. No round may be half done.
    #[inline]
    pub fn rewind_stuttering(&mut self) {
        self.left = self.degree.max(1);
    }

    /// Leaves out the edges that have yet to be taken.
    pub fn skip_rest(&mut self) {
        self.left = 0;
    }

    pub fn has_edges_left(&self) -> bool {
        self.left > 0
    }

    /// The edge taken last; none at a deadlock.
    pub fn choice(&self) -> Option<Choice> {
        (self.degree > 0).then_some(Choice::from_raw(self.position))
    }

    #[inline]
    pub(super) fn step(&mut self) -> usize {
        self.position += self.stride;
        if self.position >= self.degree {
            self.position -= self.degree;
        }
        self.position as usize
    }
}
