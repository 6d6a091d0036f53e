//! Has property-directed reachability propose an invariant, and then proves it in the checker's own terms.

use itertools::Itertools;
use petrace_certificate::{Arcs, Argument, Formula, Ground};
use petrace_contract::{Session, Stop, Task};
use petrace_sat::{InvariantSearch, Separation};

use crate::goals::{declined, goals};
use crate::induction;
use crate::refuter::{Budget, Halt, Refuter};

/// A proof that runs out of work starts again, where the search goes on. So it gets this many times as much.
const WORK_OF_A_PROOF: u64 = 16;

pub fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let ground = Ground::of(&task.net).map_err(declined)?;
    let (net, mut goals) = (&ground.net, goals(task, &ground, session)?);
    let (mut search, arcs) = (InvariantSearch::new(net, session)?, Arcs::of(net));
    let mut refuter = Refuter::new(&arcs, session)?;
    let mut work = refuter.first_budget();
    while !goals.is_empty() {
        for goal in std::mem::take(&mut goals) {
            if !session.is_open(goal.question) {
                continue;
            }
            let deadline = session.work_done().saturating_add(work);
            let found = match search.separate(&goal.condition, deadline, session)? {
                Separation::Found(sets) => {
                    tracing::debug!("{:?} is within {} excluded sets", goal.question, sets.len());
                    let sets: Vec<_> = sets.iter().map(|set| Formula::of(net, set)).try_collect()?;
                    let budget = &mut Budget::of(work.saturating_mul(WORK_OF_A_PROOF), session);
                    induction::prove(&mut refuter, &sets, &goal.formula(net)?, budget)
                }
                Separation::OutOfWork => Err(Halt::OutOfWork),
                Separation::Failed => Err(Halt::Stuck),
            };
            match found {
                Ok(invariant) => goal.settle(&Argument::Invariant(goal.aim, invariant), session),
                Err(Halt::OutOfWork) => goals.push(goal),
                Err(Halt::Stuck) => {}
                Err(Halt::Stopped(stop)) => return Err(stop),
            }
        }
        work = work.saturating_mul(2);
    }
    Ok(())
}
