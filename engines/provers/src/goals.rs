//! The conditions whose being unreachable would settle a question.

use petrace_certificate::{Aim, Argument, Formula, Ground, Refusal};
use petrace_contract::{Session, Stop, Task};
use petrace_model::{Condition, Net, PtNet, Query, QuestionId, TokenGame};

/// A longer argument is not worth its file.
const MOST_BYTES: usize = 64 << 20;

pub struct Goal {
    pub question: QuestionId,
    pub aim: Aim,
    /// On the ground net.
    pub condition: Condition,
}

impl Goal {
    pub fn formula(&self, net: &PtNet) -> Result<Formula, Stop> {
        Ok(Formula::of(net, &self.condition)?)
    }

    pub fn settle(&self, argument: &Argument, session: &mut Session) {
        let encoded = argument.encode();
        if encoded.len() <= MOST_BYTES {
            session.argue(vec![self.question], encoded);
        }
    }
}

pub fn declined(refusal: Refusal) -> Stop {
    Stop::declined(refusal.to_string())
}

/// Leaves out those that hold at first.
pub fn goals(task: &Task, ground: &Ground, session: &mut Session) -> Result<Vec<Goal>, Stop> {
    let (mut goals, initial) = (Vec::new(), ground.net.initial_marking());
    for question in &task.questions {
        for aim in aims(&task.net, &question.query) {
            session.work(initial.len() as u64 / 8 + 1)?;
            let Some((forbidden, _)) = aim.forbidden(&task.net, &question.query) else { continue };
            let condition = ground.condition(&forbidden).ok().filter(|it| !it.holds(&ground.net, &initial));
            goals.extend(condition.map(|condition| Goal { question: question.id, aim, condition }));
        }
    }
    Ok(goals)
}

fn aims(net: &Net, query: &Query) -> Vec<Aim> {
    match query {
        Query::QuasiLive(groups) | Query::Live(groups) => {
            groups.iter().filter_map(|group| group.first()).map(|&each| Aim::Dead(each)).collect()
        }
        Query::StableMarking(groups) => {
            groups.iter().filter_map(|group| group.first()).map(|&each| Aim::Stable(each)).collect()
        }
        Query::Bounded => {
            // Any limit will do. One that is far larger only brings rounding errors.
            let tokens: i128 =
                net.holdings(&net.initial_marking()).iter().map(|each| i128::from(each.tokens)).sum();
            vec![Aim::Limit((1 << 20) + 1024 * tokens)]
        }
        _ => vec![Aim::Goal],
    }
}
