//! Following only some edges of a state. The others stay unknown, and are there for whoever needs them.

use petrace_contract::{Session, Stop};
use petrace_model::TransitionId;

use super::{Choice, Cursor, Graph, UNKNOWN};
use crate::{Semantics, StateId};

impl<S: Semantics> Graph<S> {
    pub fn has_stubborn_sets(&self) -> bool {
        self.game().is_some() || self.space.semantics().builds_stubborn_sets()
    }

    /// Follows the edges of these sorted transitions from the cursor's state, and appends their choices.
    pub fn follow_only(
        &mut self,
        cursor: &Cursor,
        transitions: &[TransitionId],
        choices: &mut Vec<Choice>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let start = choices.len();
        let is_chosen =
            |(_, transition): &(usize, TransitionId)| transitions.binary_search(transition).is_ok();
        choices.extend(
            self.transitions(cursor.state)?.enumerate().filter(is_chosen).map(|each| Choice::new(each.0)),
        );
        self.follow_choices(cursor, &choices[start..], session)
    }

    pub fn follow_choices(
        &mut self,
        cursor: &Cursor,
        choices: &[Choice],
        session: &mut Session,
    ) -> Result<(), Stop> {
        self.list_labels(cursor.state)?;
        let row = &self.rows[cursor.row as usize..][..cursor.degree as usize];
        self.chosen.clear();
        self.chosen.extend(choices.iter().map(|choice| choice.index()).filter(|&at| row[at] == UNKNOWN));
        self.follow_chosen(cursor, session)
    }

    /// As [`Self::advance`], among edges that have been followed. The cursor counts those that are left.
    #[inline]
    pub fn advance_among(&self, cursor: &mut Cursor, choices: &[Choice]) -> Option<StateId> {
        cursor.left = cursor.left.checked_sub(1)?;
        cursor.position = choices[cursor.left as usize].raw();
        Some(self.rows[(cursor.row + cursor.position) as usize])
    }
}

impl Cursor {
    /// Starts a round of that many chosen edges.
    #[inline]
    pub fn rewind_among(&mut self, chosen: u32) {
        self.left = chosen;
    }
}
