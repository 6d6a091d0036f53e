//! The worker's side: read a task, run the engine, and pass messages on.

use std::io::{self, Read, Write};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{process, thread};

use nix::sys::signal::{SigSet, Signal};
use nix::unistd::Pid;
use petrace_contract::{Finding, Link, News, Session, Stop, Task};

use super::outbox::Outbox;
use super::protocol::{self, Assignment, Duty, Ending, GREETING, Notice, Report};
use super::{host, keeper};
use crate::catalogue;
use crate::system::System;

/// Decision diagrams recurse once for each level. The pages are only reserved until they are used.
const ENGINE_STACK_BYTES: usize = 1 << 30;
const PULSE_INTERVAL: Duration = Duration::from_millis(100);
/// Where the pulses are all that the scheduler knows of a worker's memory.
pub(super) const QUICK_PULSE_INTERVAL: Duration = Duration::from_millis(20);

/// Turns this process into a worker of the race that spawned it. A program that passes itself as the
/// [`crate::WorkerCommand`] calls this first thing when it finds that it was started so.
pub fn serve_as_worker() -> ! {
    let status = match serve() {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
            _ = writeln!(io::stderr(), "the worker cannot go on: {error}");
            1
        }
        _ => 0,
    };
    process::exit(status)
}

/// Returns when the input closes, since the parent is then gone.
fn serve() -> io::Result<()> {
    let system = System::current();
    system.act_as_worker();
    SigSet::empty().thread_set_mask()?;
    let outbox = Outbox::take_over_stdout()?;
    outbox.write(GREETING.as_bytes());
    let on_panic = outbox.clone();
    std::panic::set_hook(Box::new(move |panic| on_panic.end(Ending::Panicked(panic.to_string()))));

    let input = &mut io::stdin().lock();
    match protocol::read(input)? {
        Duty::Run { unseen } => {
            system.on_parents_death(Signal::SIGKILL);
            let interval = if unseen { QUICK_PULSE_INTERVAL } else { PULSE_INTERVAL };
            start_pulse(&outbox, interval, move || system.resident_memory(Pid::this()).unwrap_or(0));
            run_engine(input, &outbox)
        }
        Duty::Keep { outside } => keeper::keep(input, &outbox, outside),
        Duty::Host(folder) => host::host(input, &outbox, folder),
    }
}

fn run_engine(input: &mut impl Read, outbox: &Outbox) -> io::Result<()> {
    let net = Arc::new(protocol::read(input)?);
    let Assignment { engine, settings, questions, facts, .. } = protocol::read(input)?;
    let known =
        catalogue::engines().into_iter().chain(petrace_provers::engines()).find(|each| each.name == engine);
    let engine = known.ok_or_else(|| io::Error::other(format!("there is no engine {engine}")))?;

    let (to_engine, inbox) = mpsc::channel();
    let mut link = ParentLink { outbox: outbox.clone(), inbox, paused: false };
    let spawned = thread::Builder::new().stack_size(ENGINE_STACK_BYTES).spawn(move || {
        let task = Task { net, questions, facts };
        let result = (engine.run)(&task, &mut Session::new(&engine, &task, settings, &mut link));
        link.outbox.end(Ending::Returned(result));
    });
    let _running = spawned.unwrap_or_else(|error| outbox.end(Ending::unstarted(&error)));
    loop {
        _ = to_engine.send(protocol::read(input)?);
    }
}

pub(super) fn start_pulse(outbox: &Outbox, interval: Duration, memory: impl Fn() -> u64 + Send + 'static) {
    let own = outbox.clone();
    let beat = move || {
        loop {
            own.send(&Report::Pulse(memory()));
            thread::sleep(interval);
        }
    };
    if let Err(error) = thread::Builder::new().spawn(beat) {
        outbox.end(Ending::unstarted(&error));
    }
}

impl Ending {
    /// The system had no thread or process to give, which is nobody's fault.
    pub(super) fn unstarted(error: &io::Error) -> Self {
        Self::Returned(Err(Stop::declined(format!("it could not be started: {}", error.kind()))))
    }
}

struct ParentLink {
    outbox: Outbox,
    inbox: mpsc::Receiver<Notice>,
    paused: bool,
}

impl Link for ParentLink {
    fn send(&mut self, finding: Finding) {
        self.outbox.send(&Report::Finding(finding));
    }

    fn receive(&mut self) -> Option<News> {
        loop {
            match if self.paused { self.inbox.recv().ok() } else { self.inbox.try_recv().ok() }? {
                Notice::News(news) => return Some(news),
                Notice::Pause(paused) => self.paused = paused,
            }
        }
    }
}
