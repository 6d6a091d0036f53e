//! The stream of events from a race, which runs on a thread of its own.
//!
//! That thread spawns every worker and outlives them all, as the parent-death signal requires. It only
//! ever queues events, so a slow reader cannot hold up the race.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Instant;

use petrace_model::QuestionId;
use tokio::sync::watch;

use crate::checked::Turn;
use crate::explain::Detail;
use crate::narrator::Narrator;
use crate::problem::Problem;
use crate::race::{self, Bulletin, Cutoff};
use crate::{Checked, InputError, Outcome, Request, WorkerCommand, background};

/// Enough for the recursion over the deepest formula that the readers accept.
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// What happens in a race.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The input was read, and these are the names of its questions. An outcome follows for each.
    Asked(Vec<String>),
    /// The input cannot be checked. Nothing follows.
    BadInput(InputError),
    /// A question is decided, or will stay undecided. If the race ends before its input has been read, there
    /// is a single unknown outcome, named after the file.
    Outcome(Box<Outcome>),
    /// What the running engines are doing, in a line.
    Progress(String),
    /// A worker was lost, or an outside engine failed or was wrong: no fault of petrace's. The race goes on.
    Warning(String),
    /// A worker crashed, or its witness was rejected. The race goes on without it.
    EngineFault(String),
    /// petrace contradicted itself or broke down. Its outcomes are not to be trusted.
    InternalFault(String),
}

/// Yields each event as it happens, and ends when no worker is left. Dropping it cancels the race.
pub struct Events {
    dispatches: mpsc::Receiver<Dispatch>,
    ready: VecDeque<Event>,
    narrator: Option<Narrator>,
    detail: Detail,
    timeline: Vec<Turn>,
    canceller: Canceller,
    thread: Option<JoinHandle<()>>,
}

/// Ends a race early, from any thread. Its open questions become unknown.
#[derive(Clone)]
pub struct Canceller(watch::Sender<bool>);

/// Outcomes are put into words on the reader's thread, since a trace can be long.
enum Dispatch {
    Ready(Event),
    Read(Arc<Problem>),
    Race(Bulletin),
    Over(Vec<Turn>),
}

impl Canceller {
    /// Returns at once; the events end soon after.
    pub fn cancel(&self) {
        self.0.send_replace(true);
    }
}

impl Events {
    pub(crate) fn start(request: Request, worker: WorkerCommand) -> Self {
        let started = Instant::now();
        let (sender, dispatches) = mpsc::channel();
        let (cancel, cancelled) = watch::channel(false);
        let detail = request.detail;
        let send = move |dispatch| _ = sender.send(dispatch);
        let (fail, file) = (send.clone(), request.net.name().to_owned());
        let fail = move |error: io::Error| {
            let reason = format!("the race could not be started: {error}");
            let outcome = Outcome::unknown(&file, &file, reason, started.elapsed());
            fail(Dispatch::Ready(Event::Outcome(outcome.into())))
        };
        let fail_on_thread = fail.clone();

        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || match runtime() {
            Ok(runtime) => {
                if let Err(last) = runtime.block_on(run(request, worker, started, cancelled, &send)) {
                    send(Dispatch::Ready(last));
                }
            }
            Err(error) => fail_on_thread(error),
        });
        Self {
            dispatches,
            ready: VecDeque::new(),
            narrator: None,
            detail,
            timeline: Vec::new(),
            canceller: Canceller(cancel),
            thread: thread.map_err(fail).ok(),
        }
    }

    /// What is being checked, from [`Event::Asked`] on.
    pub(crate) fn problem(&self) -> Option<&Arc<Problem>> {
        Some(&self.narrator.as_ref()?.explainer.problem)
    }

    /// The race as a whole, given the outcomes that it has yielded. `None` if the input was not read.
    pub(crate) fn checked(&self, mut outcomes: Vec<Outcome>) -> Option<Checked> {
        outcomes.sort_by_key(|outcome| outcome.index);
        Some(Checked { problem: self.problem()?.clone(), outcomes, timeline: self.timeline.clone() })
    }

    /// A handle that can end this race.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }
}

fn runtime() -> io::Result<tokio::runtime::Runtime> {
    // Tokio panics if it cannot have the descriptors that it starts with.
    drop([io::pipe()?, io::pipe()?, io::pipe()?]);
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

async fn run(
    request: Request,
    worker: WorkerCommand,
    started: Instant,
    cancelled: watch::Receiver<bool>,
    send: &dyn Fn(Dispatch),
) -> Result<(), Event> {
    let terms = request.terms(worker, started).map_err(Event::BadInput)?;
    let mut cutoff = Cutoff::new(cancelled);
    let file = request.net.name().to_owned();
    let reading = background::run(move || {
        let problem = Arc::new(Problem::read(&request)?);
        Ok((problem.brief(&request.suspects), problem))
    });
    let read = tokio::select! {
        read = reading => read.map_err(|error| Event::InternalFault(format!("the reader broke down: {error}")))?,
        reason = cutoff.reached(terms.deadline) => {
            let outcome = Outcome::unknown(&file, &file, format!("{reason} while reading"), started.elapsed());
            return Err(Event::Outcome(outcome.into()));
        }
    };
    let (brief, problem) = read.map_err(Event::BadInput)?;
    send(Dispatch::Read(problem));
    send(Dispatch::Over(race::run(terms, brief, cutoff, &|bulletin| send(Dispatch::Race(bulletin))).await));
    Ok(())
}

impl Iterator for Events {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        while self.ready.is_empty() {
            let Ok(dispatch) = self.dispatches.recv() else {
                let panicked = self.thread.take()?.join().is_err();
                return panicked.then(|| Event::InternalFault("the scheduler broke down".to_owned()));
            };
            match dispatch {
                Dispatch::Ready(event) => self.ready.push_back(event),
                Dispatch::Read(problem) => {
                    let narrator = self.narrator.insert(Narrator::new(problem, self.detail));
                    self.ready.push_back(Event::Asked(narrator.names()));
                    self.ready.extend(narrator.unreadable().map(|outcome| Event::Outcome(outcome.into())));
                }
                Dispatch::Race(bulletin) => self.narrate(bulletin),
                Dispatch::Over(timeline) => self.timeline = timeline,
            }
        }
        self.ready.pop_front()
    }
}

impl Events {
    fn narrate(&mut self, bulletin: Bulletin) {
        let Some(narrator) = &mut self.narrator else { return };
        let problem = narrator.explainer.problem.clone();
        let name = |question: QuestionId| {
            problem.properties.get(question).map_or("the health check", |each| &each.name)
        };
        let event = match bulletin {
            Bulletin::Closed(closure) => {
                narrator.hear(*closure).map(|outcome| Event::Outcome(outcome.into()))
            }
            Bulletin::Progress(line) => Some(Event::Progress(line)),
            Bulletin::Warning(message) => Some(Event::Warning(message)),
            Bulletin::EngineFault(message) => Some(Event::EngineFault(message)),
            Bulletin::Dissent(question, answers) => {
                Some(Event::Warning(format!("on {}, {answers}", name(question))))
            }
            Bulletin::Contradiction(question, answers) => {
                let name = name(question);
                Some(Event::InternalFault(format!("two confident answers to {name} disagree: {answers}")))
            }
        };
        self.ready.extend(
            event
                .into_iter()
                .chain(narrator.ripe().into_iter().map(|outcome| Event::Outcome(outcome.into()))),
        );
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.canceller.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}
