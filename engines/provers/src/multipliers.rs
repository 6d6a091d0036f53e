//! Refutes each goal as it stands, or else each firing that would enter it, with budgets that grow by rounds.

use petrace_certificate::{Arcs, Argument, Ground};
use petrace_contract::{Session, Stop, Task};

use crate::goals::{Goal, declined, goals};
use crate::induction;
use crate::refuter::{Budget, Halt, Refuter};

#[derive(Clone, Copy, Debug)]
enum Way {
    Directly,
    ByInduction,
}

pub fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let ground = Ground::of(&task.net).map_err(declined)?;
    let (goals, arcs) = (goals(task, &ground, session)?, Arcs::of(&ground.net));
    let mut refuter = Refuter::new(&arcs, session)?;
    let ways = [Way::Directly, Way::ByInduction].into_iter();
    let mut attempts: Vec<(Way, &Goal)> =
        ways.flat_map(|way| goals.iter().map(move |it| (way, it))).collect();
    let mut work = refuter.first_budget();
    while !attempts.is_empty() {
        for (way, goal) in std::mem::take(&mut attempts) {
            if !session.is_open(goal.question) {
                continue;
            }
            let formula = goal.formula(&ground.net)?;
            let found = match way {
                Way::Directly => (refuter.start_from(&[]))
                    .and_then(|()| refuter.refute(&formula, &mut Budget::of(work, session)))
                    .map(|found| Argument::Multipliers(goal.aim, found.steps)),
                Way::ByInduction => {
                    let budget = &mut Budget::of(work / 2, session);
                    induction::prove(&mut refuter, std::slice::from_ref(&formula), &formula, budget)
                        .map(|invariant| Argument::Invariant(goal.aim, invariant))
                }
            };
            tracing::debug!("{:?} {way:?} within {work}: {:?}", goal.question, found.as_ref().err());
            match found {
                Ok(argument) => goal.settle(&argument, session),
                Err(Halt::OutOfWork) => attempts.push((way, goal)),
                Err(Halt::Stuck) => {}
                Err(Halt::Stopped(stop)) => return Err(stop),
            }
        }
        work = work.saturating_mul(4);
    }
    Ok(())
}
