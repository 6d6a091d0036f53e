//! The stream of events from a race, which runs on a thread of its own.
//!
//! That thread spawns every worker and outlives them all, as the parent-death signal requires. It only
//! ever queues events, so a slow reader cannot hold up the race.

use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Instant;

use tokio::sync::watch;

use crate::problem::Problem;
use crate::race::{self, Bulletin, Cutoff};
use crate::{Checked, InputError, Outcome, Request, WorkerCommand};

/// Enough for the recursion over the deepest formula that the readers accept.
const STACK_BYTES: usize = 64 << 20;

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
    /// A worker was lost through no fault of petrace's. The race goes on.
    Warning(String),
    /// A worker crashed, or its witness was rejected. The race goes on without it.
    EngineFault(String),
    /// petrace contradicted itself or broke down. Its outcomes are not to be trusted.
    InternalFault(String),
}

/// Yields each event as it happens, and ends when no worker is left. Dropping it cancels the race.
pub struct Events {
    dispatches: mpsc::Receiver<Dispatch>,
    problem: Option<Arc<Problem>>,
    wants_traces: bool,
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
        let wants_traces = request.wants_traces();
        let send = move |dispatch| _ = sender.send(dispatch);
        let fail = send.clone();
        let fail = move |error| {
            fail(Dispatch::Ready(Event::InternalFault(format!("cannot start the race: {error}"))))
        };
        let fail_on_thread = fail.clone();

        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let mut builder = tokio::runtime::Builder::new_current_thread();
            match builder.enable_all().thread_stack_size(STACK_BYTES).build() {
                Ok(runtime) => {
                    if let Err(last) = runtime.block_on(run(request, worker, started, cancelled, &send)) {
                        send(Dispatch::Ready(last));
                    }
                    // A parse or a replay may still be running, and the deadline covers those too.
                    runtime.shutdown_background();
                }
                Err(error) => fail_on_thread(error),
            }
        });
        Self {
            dispatches,
            problem: None,
            wants_traces,
            canceller: Canceller(cancel),
            thread: thread.map_err(fail).ok(),
        }
    }

    /// What is being checked, from [`Event::Asked`] on.
    pub(crate) fn problem(&self) -> Option<&Arc<Problem>> {
        self.problem.as_ref()
    }

    /// The race as a whole, given the outcomes that it has yielded. `None` if the input was not read.
    pub(crate) fn checked(&self, mut outcomes: Vec<Outcome>) -> Option<Checked> {
        outcomes.sort_by_key(|outcome| outcome.index);
        Some(Checked { problem: self.problem.clone()?, outcomes, timeline: Vec::new() })
    }

    /// A handle that can end this race.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }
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
    let reading = tokio::task::spawn_blocking(move || Problem::read(&request));
    let read = tokio::select! {
        read = reading => read.map_err(|error| Event::InternalFault(format!("the reader broke down: {error}")))?,
        reason = cutoff.reached(terms.deadline) => {
            let outcome = Outcome::unknown(&file, &file, format!("{reason} while reading"), started.elapsed());
            return Err(Event::Outcome(outcome.into()));
        }
    };
    let problem = Arc::new(read.map_err(Event::BadInput)?);
    send(Dispatch::Read(problem.clone()));
    race::run(terms, problem.model.net.clone(), problem.questions(), cutoff, &|bulletin| {
        send(Dispatch::Race(bulletin))
    })
    .await;
    Ok(())
}

impl Iterator for Events {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        let Ok(dispatch) = self.dispatches.recv() else {
            let panicked = self.thread.take()?.join().is_err();
            return panicked.then(|| Event::InternalFault("the scheduler broke down".to_owned()));
        };
        Some(match dispatch {
            Dispatch::Ready(event) => event,
            Dispatch::Read(problem) => Event::Asked(
                self.problem.insert(problem).properties.iter().map(|each| each.name.clone()).collect(),
            ),
            Dispatch::Race(Bulletin::Closed(closure)) => {
                Event::Outcome(Outcome::new(self.problem.as_ref()?, *closure, self.wants_traces).into())
            }
            Dispatch::Race(Bulletin::Progress(line)) => Event::Progress(line),
            Dispatch::Race(Bulletin::Warning(message)) => Event::Warning(message),
            Dispatch::Race(Bulletin::EngineFault(message)) => Event::EngineFault(message),
            Dispatch::Race(Bulletin::Contradiction(question, answers)) => {
                let name = &self.problem.as_ref()?.properties[question].name;
                Event::InternalFault(format!("two confident answers to {name} disagree: {answers}"))
            }
        })
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.canceller.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}
