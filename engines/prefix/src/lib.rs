//! The complete finite prefix of a safe net's unfolding, and questions decided on it.
//!
//! A prefix keeps concurrent events unordered, so it can be exponentially smaller than the state space. It is
//! built in stages: a partial one already yields witnesses, and a complete one proofs too.

mod adequate_order;
mod configurations;
mod unfolding;

use configurations::Configurations;
use petrace_contract::{Engine, Fact, Proof, Role, Session, Stop, Task, Technique};
use petrace_model::NetFeature;
use petrace_toolbox::goals::{self, Goals};
use unfolding::Prefix;

const FIRST_EVENTS: usize = 2_000;
const FIRST_BUDGET: u64 = 1 << 16;

const PREFIX: Engine = Engine {
    name: "finite-prefix",
    family: "prefix",
    summary: "decides a safe net on the complete finite prefix of its unfolding",
    role: Role::Solver,
    questions: goals::KINDS,
    // Taking a token and putting it back reaches the same markings as reading it.
    accepts: &[NetFeature::ReadArcs],
    requires: &[],
    options: &[],
    cores: 1,
    techniques: &[Technique::NetUnfolding, Technique::SatSmt],
    run,
};

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    vec![PREFIX]
}

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    let mut prefix = Prefix::new(net, session)?;
    let mut goals = Goals::new(task, session)?;
    let mut events = FIRST_EVENTS;
    loop {
        let work_before = session.work_done();
        if prefix.grow(events, session)? {
            break;
        }
        session.progress(format!("{events} events"));
        let budget =
            (session.work_done() - work_before) / 2 / goals.open_questions(session).len().max(1) as u64;
        let mut partial = Configurations::new(&prefix, session)?;
        examine(&mut partial, &mut goals, budget, false, session)?;
        events *= 4;
    }

    session.share_fact(Fact::Safe(true));
    let dead = prefix.transitions_without_event();
    if !dead.is_empty() {
        session.share_fact(Fact::DeadTransitions(dead));
    }
    let mut complete = Configurations::new(&prefix, session)?;
    let mut budget = FIRST_BUDGET;
    while examine(&mut complete, &mut goals, budget, true, session)? {
        budget = budget.saturating_mul(2);
    }
    Ok(())
}

/// Gives each open question this much work, and returns whether more might decide one.
fn examine(
    prefix: &mut Configurations,
    goals: &mut Goals,
    budget: u64,
    is_complete: bool,
    session: &mut Session,
) -> Result<bool, Stop> {
    let mut unfinished = false;
    for question in goals.open_questions(session) {
        let deadline = session.work_done().saturating_add(budget);
        while let Some(goal) = goals.next(question, None, session) {
            let Some(condition) = prefix.encode(&goal.condition) else { break };
            match prefix.solver.solve(&[condition], &[], deadline, session)? {
                Some(true) if goals.reach(&goal, prefix.run(), session)? => continue,
                Some(false) if is_complete => goal.refute(Proof::Exhaustion, session),
                Some(_) => {}
                None => unfinished = true,
            }
            break;
        }
    }
    Ok(unfinished)
}
