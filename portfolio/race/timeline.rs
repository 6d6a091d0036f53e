//! Who had the cores when, for the report.

use std::collections::BTreeMap;

use super::Race;
use super::entrant::{EntrantId, State};
use crate::checked::Turn;

/// A long race is recorded only this far.
const MOST_TURNS: usize = 20_000;

#[derive(Default)]
pub(super) struct Timeline {
    pub turns: Vec<Turn>,
    /// Each running entrant, with its position among the turns.
    running: BTreeMap<EntrantId, usize>,
}

impl Race<'_> {
    pub(super) fn record_turns(&mut self) {
        let now = self.terms.started.elapsed();
        let Timeline { turns, running } = &mut self.timeline;
        let is_running = |id: &EntrantId| {
            self.entrants.get(id).is_some_and(|each| matches!(each.state, State::Running { .. }))
        };
        running.retain(|id, &mut turn| {
            turns[turn].to = now;
            is_running(id)
        });
        for (id, entrant) in self.entrants.iter().filter(|(id, _)| is_running(id)) {
            if turns.len() < MOST_TURNS && !running.contains_key(id) {
                running.insert(*id, turns.len());
                turns.push(Turn {
                    worker: id.index(),
                    engine: entrant.entry.engine.name,
                    from: now,
                    to: now,
                });
            }
        }
    }
}
