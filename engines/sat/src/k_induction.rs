//! k-induction (Sheeran, Singh and Stålmarck), strengthened by invariants and the race's facts.
//!
//! A goal is unreachable if no run of `k` firings reaches it, and no `k` firings from any marking lead through
//! markings outside the goal into it. The last `k` firings of a shortest run to the goal would be such.

use petrace_contract::{Session, Stop};
use petrace_model::{Condition, HashMap};

use crate::bounded_model_checking::BoundedModelChecking;
use crate::encoding::Encoding;
use crate::rounds::{Finding, Procedure};
use crate::unrolling::Unrolling;

pub struct Induction {
    /// Its concurrent steps cover every run of as many single firings.
    base: BoundedModelChecking,
    step: Unrolling,
    /// For each condition, the next `k` to try.
    depths: HashMap<Condition, usize>,
}

impl Procedure for Induction {
    const PROVES: bool = true;

    fn new(encoding: &Encoding, session: &mut Session) -> Result<Self, Stop> {
        let base = BoundedModelChecking::new(encoding, session)?;
        Ok(Self { base, step: Unrolling::from_anywhere(encoding), depths: HashMap::default() })
    }

    fn decide(
        &mut self,
        encoding: &Encoding,
        goal: &Condition,
        deadline: u64,
        session: &mut Session,
    ) -> Result<Finding, Stop> {
        let depth = self.depths.entry(goal.clone()).or_default();
        loop {
            match self.base.within(*depth, encoding, goal, deadline, session)? {
                Finding::Unreachable => {}
                finding => return Ok(finding),
            }
            let mut assumptions = Vec::new();
            for position in 0..=*depth {
                let Some(in_goal) = self.step.holds_after(position, goal, encoding, session)? else {
                    return Ok(Finding::TooLarge);
                };
                assumptions.push(if position == *depth { in_goal } else { !in_goal });
            }
            assumptions.extend(&self.step.moves[..*depth]);
            match self.step.solver.solve(&assumptions, &[], deadline, session)? {
                Some(true) => *depth += 1 + *depth / 3,
                Some(false) => return Ok(Finding::Unreachable),
                None => return Ok(Finding::OutOfWork),
            }
        }
    }
}
