//! Property-directed reachability: Bradley's IC3, as simplified by Eén, Mishchenko and Brayton.
//!
//! It blocks the goal in frame after frame, chasing predecessors backwards. Either the chase arrives at the
//! initial marking, which gives a run, or some frame becomes an inductive invariant that excludes the goal.

mod cube;
mod frames;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cube::Cube;
use frames::{Budget, Entry, Frames, Halt};
use petrace_contract::{Session, Stop};
use petrace_model::{Condition, HashMap, Trace, TransitionId};

use crate::encoding::Encoding;
use crate::rounds::{Finding, Procedure};

pub struct PropertyDirected {
    frames: Frames,
    /// For each condition, the first frame in which it has not been blocked.
    frontiers: HashMap<Condition, usize>,
}

/// A cube from all of which the goal can be reached.
struct Obligation {
    cube: Cube,
    /// The firing that leads on, and the obligation that it leads to; `None` within the goal.
    onward: Option<(TransitionId, usize)>,
}

impl Procedure for PropertyDirected {
    const PROVES: bool = true;

    fn new(encoding: &Encoding, _: &mut Session) -> Result<Self, Stop> {
        Ok(Self { frames: Frames::new(encoding), frontiers: HashMap::default() })
    }

    fn decide(
        &mut self,
        encoding: &Encoding,
        goal: &Condition,
        deadline: u64,
        session: &mut Session,
    ) -> Result<Finding, Stop> {
        match self.advance(encoding, goal, &mut Budget { deadline, session }) {
            Ok(finding) => Ok(finding),
            Err(Halt::OutOfWork) => Ok(Finding::OutOfWork),
            Err(Halt::Stopped(stop)) => Err(stop),
        }
    }
}

impl PropertyDirected {
    /// What has been excluded for good. Within the caps, no firing enters one of these from outside them all.
    pub fn excluded(&self) -> impl Iterator<Item = Condition> {
        self.frames.permanent.iter().map(Cube::condition)
    }

    fn advance(
        &mut self,
        encoding: &Encoding,
        goal: &Condition,
        budget: &mut Budget,
    ) -> Result<Finding, Halt> {
        let Some(in_goal) = self.frames.encode(goal, encoding) else { return Ok(Finding::TooLarge) };
        let frontier = self.frontiers.entry(goal.clone()).or_default();
        while self.frames.find(None, in_goal, budget)?.is_some() {
            while let Some(marking) = self.frames.find(Some(*frontier), in_goal, budget)? {
                if let Some(run) = block(
                    &mut self.frames,
                    Cube::around(&marking, goal, encoding),
                    *frontier,
                    encoding,
                    budget,
                )? {
                    return Ok(Finding::Reached(run));
                }
            }
            self.frames.propagate(*frontier, encoding, budget)?;
            *frontier += 1;
        }
        Ok(Finding::Unreachable)
    }
}

/// Excludes the cube from the frame `top`, or returns a run into it.
fn block(
    frames: &mut Frames,
    cube: Cube,
    top: usize,
    encoding: &Encoding,
    budget: &mut Budget,
) -> Result<Option<Trace>, Halt> {
    let mut obligations = vec![Obligation { cube, onward: None }];
    // The lowest level first, and there the newest. One at level 0 holds initially.
    let mut queue = BinaryHeap::from([(Reverse(top), 0)]);
    while let Some((Reverse(level), index)) = queue.pop() {
        let cube = &obligations[index].cube;
        if level == 0 || cube.holds_initially(encoding) {
            let onward = std::iter::successors(obligations[index].onward, |step| obligations[step.1].onward);
            return Ok(Some(onward.map(|step| step.0).collect()));
        }
        let blocked_at = if frames.is_excluded(cube, level) {
            level
        } else {
            match frames.entry(cube, level, encoding, budget)? {
                Entry::Blocked(core) => frames.learn(core, level, top, encoding, budget)?,
                Entry::Through(transition) => {
                    queue.extend([(Reverse(level), index), (Reverse(level - 1), obligations.len())]);
                    obligations.push(Obligation {
                        cube: cube.before(transition, encoding),
                        onward: Some((transition, index)),
                    });
                    continue;
                }
            }
        };
        // Trying it again in the next frame finds runs longer than there are frames.
        queue.extend((blocked_at < top).then_some((Reverse(blocked_at + 1), index)));
    }
    Ok(None)
}
