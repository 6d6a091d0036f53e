//! The worker's side: read a task, run the engine, and pass messages on.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use std::{process, thread};

use nix::sys::signal::SigSet;
use nix::unistd::{Pid, dup2_stdout};
use petrace_contract::{Finding, Link, News, Session, Stop, Task};

use super::protocol::{self, Assignment, Ending, Frame, GREETING, Report};
use crate::catalogue;
use crate::system::System;

/// Decision diagrams recurse once for each level. The pages are only reserved until they are used.
const ENGINE_STACK_BYTES: usize = 1 << 30;
const MEMORY_REPORT_INTERVAL: Duration = Duration::from_millis(25);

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
    system.die_with_parent();
    SigSet::empty().thread_set_mask()?;
    let outbox = Outbox::take_over_stdout()?;
    outbox.write(GREETING.as_bytes());
    if system.hides_memory() {
        let outbox = outbox.clone();
        thread::Builder::new().spawn(move || report_memory(system, &outbox))?;
    }
    let on_panic = outbox.clone();
    std::panic::set_hook(Box::new(move |panic| on_panic.end(Ending::Panicked(panic.to_string()))));

    let input = &mut io::stdin().lock();
    let net = Arc::new(protocol::read(input)?);
    let Assignment { engine, settings, questions, facts } = protocol::read(input)?;
    let known = catalogue::engines().into_iter().find(|each| each.name == engine);
    let engine = known.ok_or_else(|| io::Error::other(format!("there is no engine {engine}")))?;

    let (to_engine, inbox) = mpsc::channel();
    let mut link = ParentLink { outbox: outbox.clone(), inbox };
    let spawned = thread::Builder::new().stack_size(ENGINE_STACK_BYTES).spawn(move || {
        let task = Task { net, questions, facts };
        let result = (engine.run)(&task, &mut Session::new(&engine, &task, settings, &mut link));
        link.outbox.end(Ending::Returned(result));
    });
    if spawned.is_err() {
        outbox.end(Ending::Returned(Err(Stop::OutOfMemory)));
    }
    loop {
        _ = to_engine.send(protocol::read(input)?);
    }
}

fn report_memory(system: System, outbox: &Outbox) {
    while let Some(bytes) = system.resident_memory(Pid::this()) {
        outbox.send(&Report::Memory(bytes));
        thread::sleep(MEMORY_REPORT_INTERVAL);
    }
}

#[derive(Clone)]
struct Outbox(Arc<Mutex<File>>);

impl Outbox {
    /// Moves the frames off descriptor 1, which then leads to stderr: a solver may print.
    fn take_over_stdout() -> io::Result<Self> {
        let frames = io::stdout().as_fd().try_clone_to_owned()?;
        dup2_stdout(io::stderr())?;
        Ok(Self(Arc::new(Mutex::new(frames.into()))))
    }

    fn write(&self, bytes: &[u8]) {
        if !self.0.lock().is_ok_and(|mut stream| stream.write_all(bytes).is_ok()) {
            process::exit(0);
        }
    }

    fn send(&self, report: &Report) {
        self.write(Frame::of(report).bytes());
    }

    fn end(&self, ending: Ending) -> ! {
        self.send(&Report::Ended(ending));
        process::exit(0)
    }
}

struct ParentLink {
    outbox: Outbox,
    inbox: mpsc::Receiver<News>,
}

impl Link for ParentLink {
    fn send(&mut self, finding: Finding) {
        self.outbox.send(&Report::Finding(finding));
    }

    fn receive(&mut self) -> Option<News> {
        self.inbox.try_recv().ok()
    }
}
