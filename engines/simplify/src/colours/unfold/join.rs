//! Runs a plan, and hands each binding that it finds to the draft.

use std::ops::Range;

use petrace_contract::{Blocks, Session, Stop};
use petrace_model::TransitionId;

use super::FlatNet;
use super::draft::Draft;
use super::plan::{Match, Pattern, Step};
use super::tables::{Row, Tables};

/// Once a join has added this many bytes, it is judged by how far it has got.
const SAMPLE_BYTES: usize = 1 << 25;
/// By what factor a join must seem to overshoot the budget: bindings are not evenly spread.
const HOPELESS: f64 = 16.0;

pub struct Join<'a, 'draft, 'session> {
    pub net: &'a FlatNet<'a>,
    pub transition: TransitionId,
    pub patterns: &'a [Pattern<'a>],
    /// For each pattern, the colours of its place that it may match.
    pub rows: &'a [Range<Row>],
    pub tables: &'a Tables,
    /// For each slot, the values that need not be told apart.
    pub blocks: &'a [Blocks],
    pub slots: Vec<u64>,
    pub bytes_at_start: usize,
    pub draft: &'a mut Draft<'draft>,
    pub session: &'a mut Session<'session>,
}

/// The part of the whole search that a branch stands for, if all its siblings were as large (after Knuth).
#[derive(Clone, Copy)]
pub struct Share {
    before: f64,
    size: f64,
}

impl Share {
    pub const WHOLE: Self = Self { before: 0.0, size: 1.0 };

    fn part(self, number: u64, of: u64) -> Self {
        let size = self.size / of as f64;
        Self { before: self.before + number as f64 * size, size }
    }
}

impl Join<'_, '_, '_> {
    pub fn run(&mut self, steps: &[Step], share: Share) -> Result<(), Stop> {
        let Some((step, later)) = steps.split_first() else { return self.found(share) };
        let transition = &self.net.transitions[self.transition];
        match step {
            Step::Test(test) if transition.passes(test, &self.slots)? => self.run(later, share),
            Step::Test(_) => Ok(()),
            Step::Solve(unknown, known) => {
                unknown.solve(known.value(&self.slots), &mut self.slots);
                self.run(later, share)
            }
            Step::Match(step) => self.run_match(step, later, share),
            &Step::Enumerate(slot) => {
                let blocks = &self.blocks[slot];
                let values = if *blocks == Blocks::Whole { 1 } else { transition.sizes[slot] };
                (0..values).filter(|&value| blocks.representative(value) == value).try_for_each(|value| {
                    self.session.work(1)?;
                    self.slots[slot] = value;
                    self.run(later, share.part(value, values))
                })
            }
        }
    }

    fn run_match(&mut self, step: &Match, later: &[Step], share: Share) -> Result<(), Stop> {
        let Pattern { place, components: scalars } = self.patterns[step.pattern];
        let (components, tables) = (&self.net.layouts[place].components, self.tables);
        let key = step.known.iter().map(|&at| scalars[at].value(&self.slots) * components[at].stride).sum();
        let rows = tables.indices[step.index].rows(key, &self.rows[step.pattern]);
        for (number, &row) in rows.iter().enumerate() {
            self.session.work(1)?;
            let position = |at: usize| components[at].position(tables.codes[place][row as usize]);
            step.binding.iter().for_each(|&at| scalars[at].solve(position(at), &mut self.slots));
            if step.repeated.iter().all(|&at| scalars[at].value(&self.slots) == position(at)) {
                self.run(later, share.part(number as u64, rows.len() as u64))?;
            }
        }
        Ok(())
    }

    fn found(&mut self, share: Share) -> Result<(), Stop> {
        self.draft.add(self.transition, &self.slots, self.session)?;
        let added = self.draft.bytes.saturating_sub(self.bytes_at_start);
        let foreseen = added as f64 / (share.before + share.size);
        if added > SAMPLE_BYTES && foreseen > HOPELESS * self.draft.budget as f64 {
            return Err(Stop::OutOfMemory);
        }
        Ok(())
    }
}
