//! Fair cycles, by Emerson and Lei's fixed point, with strong fairness as Kesten, Pnueli and Raviv add it.
//!
//! States that cannot go on, or cannot reach what a duty asks for, are removed until none is left to remove.
//! What remains holds every fair cycle, and each of its terminal components is fair.

use petrace_model::{TransitionId, Witness};

use super::laps::STEPS_BEFORE_LAPS;
use super::milestones::{Milestones, Stage};
use super::product::{Direction, Region, Steps, is_empty};
use super::runs::Run;
use crate::clock::Outcome;
use crate::diagram::Set;
use crate::space::StateSpace;

/// Steps that a fair cycle must take, unless it is excused.
pub struct Duty<'a> {
    pub steps: Steps,
    /// The transitions of those steps, if not all.
    pub only: Option<&'a [TransitionId]>,
    pub excuse: Excuse,
}

pub enum Excuse {
    Never,
    /// The cycle passes through one of these markings.
    Visiting(Set),
    /// The cycle lies wholly in these markings.
    Staying(Set),
}

impl StateSpace<'_> {
    /// The part of `region` that holds its fair cycles: empty exactly if it has none.
    pub fn fair_core(
        &mut self,
        steps: &Steps,
        duties: &[Duty],
        region: Region,
        milestones: &mut Milestones,
    ) -> Outcome<Region> {
        let resumed = milestones.recall(Stage::Trimming, &region.raw);
        let mut core = resumed.map_or_else(|| region.clone(), Region::from_vec);
        let (mut laps, mut round) = (None, 0);
        loop {
            let previous = core.clone();
            // A duty without an excuse already makes each state go on.
            if !duties.iter().any(|duty| matches!(duty.excuse, Excuse::Never)) {
                if round == STEPS_BEFORE_LAPS {
                    laps = Some(Steps { transitions: self.lap_steps()?, ..steps.clone() });
                }
                round += 1;
                let going_on = self.before(laps.as_ref().unwrap_or(steps), &core, &core)?;
                core = if laps.is_some() {
                    self.closure(steps, Direction::Backward, going_on, &core)?
                } else {
                    going_on
                };
            }
            for duty in duties {
                let served = self.serving(duty, &core)?;
                let mut kept = self.closure(steps, Direction::Backward, served, &core)?;
                if let Excuse::Staying(markings) = &duty.excuse {
                    let excused = self.restrict(&core, markings)?;
                    kept = self.unite(&kept, &excused)?;
                }
                core = kept;
                milestones.record(Stage::Trimming, &region.raw, &core.raw);
            }
            milestones.record(Stage::Trimming, &region.raw, &core.raw);
            if core == previous || is_empty(&core) {
                return Ok(core);
            }
        }
    }

    /// The states of `region` at which the duty can be done, or a visit excuses it.
    fn serving(&mut self, duty: &Duty, region: &Region) -> Outcome<Region> {
        let stepping = self.before(&duty.steps, region, region)?;
        let Excuse::Visiting(markings) = &duty.excuse else { return Ok(stepping) };
        let excused = self.restrict(region, markings)?;
        self.unite(&stepping, &excused)
    }

    /// Leads a run that ends in a fair core to one of its components, and round a cycle through every duty.
    /// If that cycle only stutters, the run ends in a deadlock, and is whole already.
    pub fn lasso(
        &mut self,
        mut stem: Run,
        steps: &Steps,
        duties: &[Duty],
        core: &Region,
    ) -> Outcome<Option<Witness>> {
        let component = &self.terminal_component(steps, core, stem.end.clone())?;
        self.lead(&mut stem, steps, component.clone(), core)?;
        let home = self.region_of(&stem.end, component.len())?;
        let mut cycle = Run::at(stem.end.state, stem.end.marking);
        for duty in duties {
            let served = self.serving(duty, component)?;
            // Where there is no way or no step, the duty is excused.
            if self.lead(&mut cycle, steps, served, component)? {
                self.step(&mut cycle, &duty.steps, duty.only, component)?;
            }
        }
        let moved = !cycle.trace.steps.is_empty() || self.step(&mut cycle, steps, None, component)?;
        let closed = moved && self.lead(&mut cycle, steps, home, component)?;
        Ok(closed.then(|| match cycle.trace.firing_count() {
            0 => Witness::Path(stem.trace),
            _ => Witness::Lasso { stem: stem.trace, cycle: cycle.trace },
        }))
    }
}
