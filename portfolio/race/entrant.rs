//! One engine on one task: waiting for its first turn, running, paused, or out.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use petrace_config::Entry;
use petrace_contract::News;
use petrace_model::QuestionId;

use super::sites::Site;
use super::task::Task;
use crate::worker::{Frame, Process};

index_vec::define_index_type! {
    /// In the order of entry, which breaks ties between turns.
    pub(super) struct EntrantId = u32;
}

pub(super) struct Entrant {
    pub task: Arc<Task>,
    pub entry: Entry,
    /// The open questions that it is to work on.
    pub questions: BTreeSet<QuestionId>,
    /// Those for which it has derived a task, and so need not run again.
    pub derived: BTreeSet<QuestionId>,
    pub state: State,
    /// From its first turn until it has been reaped.
    pub process: Option<Process>,
    /// Where that process runs.
    pub site: Site,
    /// The cores of its current or last turn.
    pub cores: usize,
    /// The time of all its past turns, on all their cores.
    pub used: Duration,
    /// Whether its rule lists it among the first, so that its first turn comes before any other's.
    pub leads: bool,
    /// Rises with each answer, and fades with each turn.
    pub momentum: f64,
    /// A factor on its weight while it asks subquestions, or works on them.
    pub emphasis: f64,
    /// How many questions and facts it was last started with.
    pub started_with: (usize, usize),
    pub progress: Option<String>,
    /// The bytes that its process held when last measured.
    pub resident: u64,
    /// The room that it needs to start again after an eviction.
    pub reserved: u64,
    /// Whether it is a copy of another, for a core that would be idle.
    pub is_spare: bool,
    /// It was caught in a lie, so what it has yet to deliver is not believed either.
    pub is_discredited: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Ready for a turn, with or without a process.
    Waiting,
    Running {
        since: Instant,
        until: Instant,
    },
    /// A simplifier that has finished, or a reinforcement. It may run, when there is news, from this time on.
    Resting {
        until: Instant,
    },
    /// Crowded out of the memory.
    Evicted,
    Out,
}

impl Entrant {
    pub fn new(task: Arc<Task>, entry: Entry, questions: BTreeSet<QuestionId>) -> Self {
        Self {
            task,
            entry,
            questions,
            derived: BTreeSet::new(),
            state: State::Waiting,
            process: None,
            site: Site::Here,
            cores: 1,
            used: Duration::ZERO,
            leads: false,
            momentum: 0.0,
            emphasis: 1.0,
            started_with: (0, 0),
            progress: None,
            resident: 0,
            reserved: 0,
            is_spare: false,
            is_discredited: false,
        }
    }

    pub fn is_on(&self, task: &Arc<Task>) -> bool {
        Arc::ptr_eq(&self.task, task)
    }

    /// Whether it is running, or wants a turn.
    pub fn is_racing(&self) -> bool {
        matches!(self.state, State::Waiting | State::Running { .. })
    }

    /// Its claim to time and memory. A worker on many questions counts for more than one on a single
    /// question, but not in proportion, since small tasks are the likelier to finish.
    pub fn weight(&self) -> f64 {
        self.entry.share * self.emphasis * (1.0 + self.momentum) * (self.questions.len().max(1) as f64).sqrt()
    }

    pub fn time_spent(&self, now: Instant) -> Duration {
        match self.state {
            State::Running { since, .. } => {
                self.used + now.saturating_duration_since(since) * self.cores as u32
            }
            _ => self.used,
        }
    }

    /// Books the turn that is under way, if any, and takes on another state.
    pub fn change_state(&mut self, state: State) {
        self.used = self.time_spent(Instant::now());
        self.state = state;
    }

    /// Its process, if news can still be of use there.
    pub fn listener(&self) -> Option<&Process> {
        self.process.as_ref().filter(|_| self.is_racing())
    }

    pub fn tell(&self, news: &News) {
        if let Some(process) = self.listener() {
            process.send(Frame::of_news(news));
        }
    }

    /// Takes a question away. An entrant with none left is out.
    pub fn release(&mut self, question: QuestionId) {
        if self.questions.remove(&question) {
            self.tell(&News::Closed(question));
            if self.questions.is_empty() {
                self.dismiss();
            }
        }
    }

    pub fn dismiss(&mut self) {
        self.change_state(State::Out);
        self.questions.clear();
        self.process.iter().for_each(Process::kill);
    }
}
