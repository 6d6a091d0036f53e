//! Groups of transitions, looked up by their members.

use petrace_model::{HashMap, TransitionId};

/// Groups go by their positions.
#[derive(Default)]
pub struct Groups(HashMap<TransitionId, Vec<usize>>);

impl Groups {
    pub fn new<'a>(groups: impl IntoIterator<Item = &'a Vec<TransitionId>>) -> Self {
        let mut by_member = Self::default();
        for (position, group) in groups.into_iter().enumerate() {
            group.iter().for_each(|&member| by_member.0.entry(member).or_default().push(position));
        }
        by_member
    }

    pub fn of(&self, transition: TransitionId) -> impl Iterator<Item = usize> {
        self.0.get(&transition).into_iter().flatten().copied()
    }
}
