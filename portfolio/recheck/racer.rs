//! One race at a time, for a loop that must never wait.
//!
//! Each race's events are read, and at last dropped, on a thread of their own, since dropping them waits for
//! the workers. What a cancelled race still reports is discarded.

use std::sync::Arc;
use std::thread::JoinHandle;

use crossbeam_channel::Sender;

use crate::checked::Turn;
use crate::events::STACK_BYTES;
use crate::problem::Problem;
use crate::{Canceller, Event, Events, InputError, Outcome, Request, WorkerCommand};

/// `Signal` is what the owner's loop receives. Dropping the racer waits until no worker is left.
pub(crate) struct Racer<Signal> {
    inbox: Sender<Signal>,
    races_started: u64,
    /// Of the last race, until it is over or cancelled.
    canceller: Option<Canceller>,
    threads: Vec<JoinHandle<()>>,
}

/// To be handed to [`Racer::receive`].
pub(crate) struct Report {
    race: u64,
    news: News,
}

pub(crate) enum News {
    /// What is being checked, and how many outcomes will follow.
    Asked(Arc<Problem>, usize),
    Outcome(Box<Outcome>),
    /// The input is bad, or petrace is at fault. No outcome of this race is to be trusted.
    Refused(InputError),
    /// The race goes on, with a worker fewer.
    Warning(String),
    /// The last news of every race.
    Over(Vec<Turn>),
}

impl<Signal: From<Report> + Send + 'static> Racer<Signal> {
    pub fn new(inbox: Sender<Signal>) -> Self {
        Self { inbox, races_started: 0, canceller: None, threads: Vec::new() }
    }

    /// Cancels the race before it.
    pub fn start(&mut self, request: Request) {
        self.cancel();
        self.threads.retain(|thread| !thread.is_finished());
        self.races_started += 1;
        let (race, inbox) = (self.races_started, self.inbox.clone());
        let tell = move |news| _ = inbox.send(Report { race, news }.into());
        let tell_of_failure = tell.clone();

        let mut events = request.start(WorkerCommand::this_program().arg("worker"));
        self.canceller = Some(events.canceller());
        let relay = move || {
            while let Some(event) = events.next() {
                News::of(event, &events).into_iter().for_each(&tell);
            }
            tell(News::Over(events.checked(Vec::new()).map(|checked| checked.timeline).unwrap_or_default()));
        };
        match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(relay) {
            Ok(thread) => self.threads.push(thread),
            Err(error) => {
                tell_of_failure(News::fault(format!("cannot start the race: {error}")));
                tell_of_failure(News::Over(Vec::new()));
            }
        }
    }

    /// The report's news, unless its race was cancelled.
    pub fn receive(&mut self, report: Report) -> Option<News> {
        if report.race != self.races_started || !self.is_racing() {
            return None;
        }
        if matches!(report.news, News::Over(_)) {
            self.canceller = None;
        }
        Some(report.news)
    }
}

impl<Signal> Racer<Signal> {
    pub fn is_racing(&self) -> bool {
        self.canceller.is_some()
    }

    /// Returns at once.
    pub fn cancel(&mut self) {
        self.canceller.take().iter().for_each(Canceller::cancel);
    }
}

impl<Signal> Drop for Racer<Signal> {
    fn drop(&mut self) {
        self.cancel();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl News {
    fn fault(message: String) -> Self {
        let help = "this is a bug in petrace: please report it";
        Self::Refused(InputError::usage(format!("internal fault: {message}"), help))
    }

    fn of(event: Event, events: &Events) -> Option<Self> {
        Some(match event {
            Event::Asked(names) => Self::Asked(events.problem()?.clone(), names.len()),
            Event::Outcome(outcome) => Self::Outcome(outcome),
            Event::BadInput(error) => Self::Refused(error),
            Event::Warning(message) => Self::Warning(message),
            Event::EngineFault(message) => Self::Warning(format!("internal fault: {message}")),
            Event::InternalFault(message) => Self::fault(message),
            Event::Progress(_) => return None,
        })
    }
}
