//! The parent's side of a worker: spawn it, talk to it, pause it, and kill it.
//!
//! No method waits. Writes go through a queue, since a paused worker reads nothing.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use petrace_contract::Finding;
use petrace_model::{QuestionId, Verdict};
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, Command};
use tokio::sync::{mpsc, watch};
use tokio::task::AbortHandle;

use super::exit::{Exit, relay_log};
use super::protocol::{Duty, Ending, Frame, Notice};
use super::reports::supervise;
use super::{Route, WorkerCommand};
use crate::system::{System, lower_priority, watched};

/// A worker with this many bytes waiting for it gets no more advice.
const LONGEST_BACKLOG: usize = 1 << 22;

pub(crate) enum ProcessEvent {
    Finding(Finding),
    Opinion(QuestionId, Verdict),
    Ended(Ending),
    /// The last event: the process has been reaped.
    Exited(Exit),
}

/// Dropping it kills the worker.
pub(crate) struct Process {
    group: Arc<Group>,
    outbox: mpsc::UnboundedSender<Frame>,
    writer: AbortHandle,
}

/// The process group of a worker, or of its keeper or launcher.
pub(super) struct Group {
    leader: Pid,
    /// Whether a keeper stands in between, so that messages must do the work of signals.
    pub is_kept: bool,
    /// Otherwise it is asked to pause, and can still see its input close.
    may_be_stopped: bool,
    pub dismissed: watch::Sender<bool>,
    vitals: Mutex<Vitals>,
}

/// They are only ever touched on the scheduler's thread.
#[derive(Default)]
pub(super) struct Vitals {
    pub greeted: bool,
    /// Until a worker is tied to its parent it is not paused, since it could then outlive it.
    pub is_tied: bool,
    pub paused: bool,
    /// From then on the id may be another process's.
    pub reaped: bool,
    pub reported_memory: u64,
    /// How long it has had a core since it was last heard; `None` while nobody is listening.
    pub silence: Option<Duration>,
    /// The bytes of advice that have been queued since the queue was last empty.
    backlog: usize,
}

impl Group {
    pub fn vitals(&self) -> MutexGuard<'_, Vitals> {
        self.vitals.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn signal(&self, signal: Signal) {
        if !self.vitals().reaped {
            _ = killpg(self.leader, signal);
        }
    }

    pub fn apply_pause(&self) {
        let Vitals { paused, is_tied, .. } = *self.vitals();
        if !paused {
            // Any signal makes a waiting `srun` give up its place in the queue, and submit another job.
            if !self.is_kept || System::current().is_stopped(self.leader) {
                self.signal(Signal::SIGCONT);
            }
        } else if is_tied && self.may_be_stopped {
            self.signal(Signal::SIGSTOP);
        }
    }
}

impl Process {
    pub fn spawn(
        worker: &WorkerCommand,
        route: Route,
        engine: &'static str,
        notify: impl Fn(ProcessEvent) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let mut command = worker.build(engine, route.launcher)?;
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = watched(|| Command::from(command).spawn())?;
        let (Some(id), Some(stdin), Some(stdout), Some(stderr)) =
            (child.id(), child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let is_kept = route.outside || route.launcher.is_some_and(|launcher| !launcher.command.is_empty());
        let group = Arc::new(Group {
            leader: Pid::from_raw(id.cast_signed()),
            is_kept,
            may_be_stopped: !is_kept && System::current().signals_parents_death(),
            dismissed: watch::Sender::new(false),
            vitals: Vitals { silence: Some(Duration::ZERO), ..Vitals::default() }.into(),
        });
        if worker.low_priority {
            lower_priority(group.leader);
        }
        let duty = if group.is_kept {
            Duty::Keep { outside: route.outside }
        } else {
            Duty::Run { unseen: System::current().hides_memory() }
        };
        let (outbox, queue) = mpsc::unbounded_channel();
        _ = outbox.send(Frame::of(&duty));
        let writer = tokio::spawn(write_frames(stdin, queue, group.clone())).abort_handle();
        tokio::spawn(supervise(child, stdout, relay_log(stderr, engine), group.clone(), notify));
        Ok(Self { group, outbox, writer })
    }

    pub fn send(&self, frame: Frame) {
        _ = self.outbox.send(frame);
    }

    /// Sends what the worker can do without, unless that would pile up behind a long pause.
    pub fn advise(&self, frame: Frame) {
        let backlog = &mut self.group.vitals().backlog;
        if *backlog < LONGEST_BACKLOG {
            *backlog += frame.bytes().len();
            self.send(frame);
        }
    }

    pub fn pause(&self) {
        if !self.group.vitals().paused {
            self.set_paused(true);
        }
    }

    /// Also continues a worker that somebody else has stopped.
    pub fn resume(&self) {
        self.set_paused(false);
    }

    fn set_paused(&self, paused: bool) {
        self.group.vitals().paused = paused;
        self.group.apply_pause();
        if !self.group.may_be_stopped {
            self.send(Frame::of(&<Notice>::Pause(paused)));
        }
    }

    /// A keeper is not killed but left without input, so that it can clear up.
    pub fn kill(&self) {
        self.writer.abort();
        self.group.dismissed.send_replace(true);
        if !self.group.is_kept {
            return self.group.signal(Signal::SIGKILL);
        }
        if !self.group.vitals().greeted {
            // The launcher may still be waiting for a machine.
            self.group.signal(Signal::SIGTERM);
        }
        self.group.signal(Signal::SIGCONT);
    }

    pub fn resident_memory(&self, system: System) -> u64 {
        let seen = (!self.group.is_kept).then(|| system.resident_memory(self.group.leader)).flatten();
        seen.unwrap_or_else(|| self.group.vitals().reported_memory)
    }

    /// Notes that it has had a core for this long, and gives the time for which it has said nothing.
    pub fn silence_after(&self, time: Duration) -> Duration {
        let silence = &mut self.group.vitals().silence;
        *silence = silence.map(|silence| silence + time);
        silence.unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

async fn write_frames(
    mut stdin: ChildStdin,
    mut queue: mpsc::UnboundedReceiver<Frame>,
    group: Arc<Group>,
) -> io::Result<()> {
    while let Some(frame) = queue.recv().await {
        stdin.write_all(frame.bytes()).await?;
        if queue.is_empty() {
            group.vitals().backlog = 0;
        }
    }
    Ok(())
}
