//! Esparza, Römer and Vogler's order on configurations: by size, then by how often each transition occurs,
//! then by their Foata normal forms.
//!
//! It is total on the configurations of a safe net, and adding the same event to two of them keeps their
//! order. So of the events that lead to one marking, only the first need be continued.

use petrace_model::TransitionId;

/// The derived order compares the fields in turn. Sorted lists of equal length compare like their vectors of
/// counts, in reverse, and adding the same element to both leaves that alone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    size: usize,
    transitions: Box<[TransitionId]>,
    by_depth: Box<[(u32, TransitionId)]>,
}

impl Rank {
    /// Takes each event's transition, with the length of the longest causal chain that ends in it.
    pub fn of(mut events: Vec<(u32, TransitionId)>) -> Self {
        let mut transitions: Box<[TransitionId]> = events.iter().map(|event| event.1).collect();
        transitions.sort_unstable();
        events.sort_unstable();
        Self { size: events.len(), transitions, by_depth: events.into() }
    }

    pub fn transitions(&self) -> &[TransitionId] {
        &self.transitions
    }

    pub fn depth(&self) -> u32 {
        self.by_depth.last().map_or(0, |event| event.0)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.transitions) + size_of_val(&*self.by_depth)
    }
}
