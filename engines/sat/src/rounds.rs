//! One procedure on all open questions, with budgets that double from round to round.
//!
//! The encoding caps each place, and forbids any firing that would pass a cap. Runs of the capped net are
//! runs of the net, so a witness always stands. A proof is held back until the same procedure has shown that
//! no run of the capped net is about to pass a cap, for then the two nets are the same. If one is, the caps
//! are raised.

use petrace_contract::{Proof, Session, Stop, Task};
use petrace_model::{Condition, Trace};
use petrace_toolbox::goals::{Goal, Goals};

use crate::encoding::Encoding;

const FIRST_BUDGET: u64 = 1 << 14;

pub enum Finding {
    Reached(Trace),
    Unreachable,
    OutOfWork,
    /// The condition cannot be encoded.
    TooLarge,
}

/// Decides reachability in the capped net. It keeps its progress on each condition from call to call.
pub trait Procedure: Sized {
    const PROVES: bool;

    fn new(encoding: &Encoding, session: &mut Session) -> Result<Self, Stop>;

    /// Works until the session's work passes `deadline`.
    fn decide(
        &mut self,
        encoding: &Encoding,
        goal: &Condition,
        deadline: u64,
        session: &mut Session,
    ) -> Result<Finding, Stop>;
}

enum Caps {
    Hold,
    /// Unless this condition is reachable.
    MayHold(Condition),
    /// They are too low, and cannot be raised.
    Fail,
}

pub fn run<P: Procedure>(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let mut goals = Goals::new(task, session)?;
    session.poll()?;
    let mut encoding = Encoding::new(task.pt_net()?, session)?;
    while race_under_caps::<P>(&encoding, &mut goals, session)? {
        encoding.raise_caps();
    }
    Ok(())
}

/// Returns whether to go on with higher caps.
fn race_under_caps<P: Procedure>(
    encoding: &Encoding,
    goals: &mut Goals,
    session: &mut Session,
) -> Result<bool, Stop> {
    let mut procedure = P::new(encoding, session)?;
    let mut caps = encoding.about_to_overflow().map_or(Caps::Hold, Caps::MayHold);
    let mut questions = goals.open_questions(session);
    let mut held_back: Vec<Goal> = Vec::new();
    let (mut budget, mut round) = (FIRST_BUDGET, 0);

    while !questions.is_empty() || !held_back.is_empty() {
        let mut too_low = false;
        for question in std::mem::take(&mut questions) {
            let deadline = session.work_done().saturating_add(budget);
            while let Some(goal) = goals.next(question, P::PROVES.then_some(round), session) {
                match procedure.decide(encoding, &goal.condition, deadline, session)? {
                    Finding::Reached(run) => {
                        if goals.reach(&goal, run, session)? {
                            continue;
                        }
                        too_low = true;
                    }
                    Finding::Unreachable if matches!(caps, Caps::Hold) => {
                        goal.refute(Proof::Exhaustion, session)
                    }
                    Finding::Unreachable => held_back.push(goal),
                    Finding::OutOfWork => questions.push(question),
                    Finding::TooLarge => {}
                }
                break;
            }
        }

        if let Caps::MayHold(overflow) = &caps {
            let deadline =
                session.work_done().saturating_add(budget.saturating_mul(1 + held_back.len() as u64));
            match procedure.decide(encoding, overflow, deadline, session)? {
                Finding::Unreachable => caps = Caps::Hold,
                Finding::Reached(_) | Finding::TooLarge => too_low = true,
                Finding::OutOfWork => {}
            }
        }
        match caps {
            _ if too_low && encoding.can_raise_caps() => return Ok(true),
            _ if too_low && P::PROVES => return Err(Encoding::too_many_tokens()),
            _ if too_low => caps = Caps::Fail,
            Caps::Hold => held_back.drain(..).for_each(|goal| goal.refute(Proof::Exhaustion, session)),
            _ => {}
        }
        (budget, round) = (budget.saturating_mul(2), round + 1);
    }
    Ok(false)
}
