//! What the work on one question keeps from turn to turn: the sets that took long to find.
//!
//! The kernel's caches would give most of them back, but they are lossy, and the other questions' turns push
//! them out. With milestones a turn goes on where the last one ended, so turns can be short.

use crate::clock::Outcome;
use crate::diagram::Set;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Forward,
    Backward,
    /// A greatest fixed point, which may be only part of the way down.
    Trimming,
}

#[derive(Default)]
pub struct Milestones(Vec<(Stage, Vec<Set>, Vec<Set>)>);

impl Milestones {
    /// How far the stage has come from these sets.
    pub fn recall(&self, stage: Stage, from: &[Set]) -> Option<Vec<Set>> {
        self.0.iter().find(|each| each.0 == stage && each.1 == from).map(|each| each.2.clone())
    }

    pub fn record(&mut self, stage: Stage, from: &[Set], reached: &[Set]) {
        self.0.retain(|each| each.0 != stage || each.1 != from);
        self.0.push((stage, from.to_vec(), reached.to_vec()));
    }

    pub fn once(
        &mut self,
        stage: Stage,
        from: &[Set],
        find: impl FnOnce() -> Outcome<Vec<Set>>,
    ) -> Outcome<Vec<Set>> {
        let reached = self.recall(stage, from).map_or_else(find, Ok)?;
        self.record(stage, from, &reached);
        Ok(reached)
    }
}
