//! Bounded model checking (Biere, Cimatti, Clarke and Zhu) with Heljanko's step semantics.
//!
//! Independent transitions fire in one step, so a witness is only as deep as its longest causal chain. It
//! finds witnesses and proves nothing.

use petrace_contract::{Session, Stop};
use petrace_model::{Condition, HashMap};

use crate::encoding::Encoding;
use crate::rounds::{Finding, Procedure};
use crate::unrolling::Unrolling;

pub struct BoundedModelChecking {
    unrolling: Unrolling,
    /// For each condition, the next depth to try.
    depths: HashMap<Condition, usize>,
    /// Where the last witness was found. The goal that follows it is seldom nearer.
    last_depth: usize,
}

impl BoundedModelChecking {
    /// `Unreachable` means only within this many steps.
    pub fn within(
        &mut self,
        depth: usize,
        encoding: &Encoding,
        goal: &Condition,
        deadline: u64,
        session: &mut Session,
    ) -> Result<Finding, Stop> {
        let Some(reached) = self.unrolling.holds_after(depth, goal, encoding, session)? else {
            return Ok(Finding::TooLarge);
        };
        Ok(match self.unrolling.solver.solve(&[reached], &[], deadline, session)? {
            Some(true) => Finding::Reached(self.unrolling.run(depth)),
            Some(false) => Finding::Unreachable,
            None => Finding::OutOfWork,
        })
    }
}

impl Procedure for BoundedModelChecking {
    const PROVES: bool = false;

    fn new(encoding: &Encoding, _: &mut Session) -> Result<Self, Stop> {
        Ok(Self { unrolling: Unrolling::from_the_start(encoding), depths: HashMap::default(), last_depth: 0 })
    }

    fn decide(
        &mut self,
        encoding: &Encoding,
        goal: &Condition,
        deadline: u64,
        session: &mut Session,
    ) -> Result<Finding, Stop> {
        let mut depth = self.depths.remove(goal).unwrap_or(self.last_depth);
        loop {
            match self.within(depth, encoding, goal, deadline, session)? {
                Finding::Unreachable => depth += 1 + depth / 3,
                Finding::OutOfWork => {
                    self.depths.insert(goal.clone(), depth);
                    return Ok(Finding::OutOfWork);
                }
                finding => {
                    self.last_depth = depth;
                    return Ok(finding);
                }
            }
        }
    }
}
