//! The `state-equation` engine: each question is a job, and the job that has had the least work goes next.

mod agenda;
mod goal;
mod groups;
mod maximum;
mod survey;
mod tour;

use petrace_contract::{Session, Stop, Task};
use petrace_model::{Claim, Measure, PtNet, Query, Question, QuestionId, Sum, TokenGame, Trace, Witness};
use petrace_toolbox::firing::CompiledNet;

use self::agenda::{Agenda, Patience};
use self::goal::Goal;
use self::groups::{Liveness, Safety};
use self::maximum::{Boundedness, Maximum};
use self::survey::Survey;
use self::tour::Tour;
use crate::prover::{Prover, Refinements};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Continuing,
    /// It has answered, or has done all that it can.
    Finished,
}

trait Job {
    fn step(&mut self, prover: &mut Prover, session: &mut Session) -> Result<Progress, Stop>;
}

struct Entry<'a> {
    question: Option<QuestionId>,
    job: Box<dyn Job + 'a>,
    spent: u64,
}

pub fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    let initial = net.initial_marking();
    for question in &task.questions {
        if let Some((goal, verdict)) = question.query.goal()
            && goal.holds(net, &initial)
        {
            session.answer(question.id, Claim::truth(verdict), Witness::Path(Trace::default()));
        }
    }
    session.poll()?;

    let compiled = CompiledNet::new(net);
    let mut prover = Prover::new(net, &compiled, Refinements::chosen_by(&session.settings.options), session)?;
    let mut entries = Vec::new();
    for question in &task.questions {
        let entry = |job| Entry { question: Some(question.id), job, spent: 0 };
        entries.extend(jobs_for(question, net).into_iter().map(entry));
    }
    let head_start = Patience::FAIR.budget(&prover);
    entries.push(Entry { question: None, job: Box::new(Survey::default()), spent: head_start });
    let mut next_exchange = 0;
    loop {
        entries.retain(|entry| entry.question.is_none_or(|question| session.is_open(question)));
        let is_over = entries.iter().all(|entry| entry.question.is_none());
        if is_over || session.work_done() >= next_exchange {
            prover.exchange_facts(session);
            next_exchange = session.work_done() + 8 * head_start;
        }
        let Some(index) = (0..entries.len()).min_by_key(|&index| entries[index].spent).filter(|_| !is_over)
        else {
            return Ok(());
        };
        let before = session.work_done();
        let progress = entries[index].job.step(&mut prover, session)?;
        entries[index].spent += 1 + session.work_done() - before;
        if progress == Progress::Finished {
            entries.remove(index);
        }
    }
}

fn jobs_for<'a>(Question { id, query }: &'a Question, net: &PtNet) -> Vec<Box<dyn Job + 'a>> {
    let (id, everything) = (*id, || Sum::of(net.places.indices()));
    let job: Box<dyn Job> = match query {
        Query::OneSafe(groups) => Box::new(Safety::new(id, groups)),
        Query::QuasiLive(groups) => Box::new(Tour::for_quasi_liveness(id, groups, net)),
        Query::StableMarking(groups) => Box::new(Tour::for_stable_marking(id, groups, net)),
        Query::Live(groups) if groups.is_empty() => return Vec::new(),
        Query::Live(groups) => {
            return vec![
                Box::new(Tour::for_liveness(id, groups, net)),
                Box::new(Liveness::new(id, groups)),
                Box::new(Goal::deadlock_against_liveness(id)),
            ];
        }
        Query::Bound(sum) => Box::new(Maximum::new(id, vec![sum.clone()])),
        Query::Count(Measure::MaxTokensPerMarking) => Box::new(Maximum::new(id, vec![everything()])),
        Query::Count(Measure::MaxTokensInPlace) => {
            Box::new(Maximum::new(id, net.places.indices().map(|place| Sum::of([place])).collect()))
        }
        Query::Bounded => Box::new(Boundedness::new(id, everything())),
        _ => {
            let Some((condition, verdict)) = query.goal() else { return Vec::new() };
            Box::new(Goal::new(id, condition, verdict))
        }
    };
    vec![job]
}
