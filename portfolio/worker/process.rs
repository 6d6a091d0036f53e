//! The parent's side of a worker: spawn it, talk to it, pause it, and kill it.
//!
//! No method waits. Writes go through a queue, since a paused worker reads nothing.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use petrace_contract::Finding;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::{Notify, mpsc};

use super::protocol::{self, Ending, Frame, GREETING, Report};
use crate::system::{System, lower_priority};

/// Larger frames are decoded off the scheduler's thread.
const LARGE_FRAME: usize = 1 << 16;
const LONGEST_LOG_LINE: u64 = 4096;
const LOG_DRAIN: Duration = Duration::from_millis(100);

/// How to start a worker: a program that calls [`crate::serve_as_worker`], as `petrace worker` does.
///
/// The engine's name is appended as a last argument, so that it shows in a list of processes.
#[derive(Clone, Debug)]
pub struct WorkerCommand {
    program: OsString,
    arguments: Vec<OsString>,
    low_priority: bool,
}

impl WorkerCommand {
    /// The given program, with no arguments yet.
    pub fn new(program: impl Into<OsString>) -> Self {
        Self { program: program.into(), arguments: Vec::new(), low_priority: false }
    }

    /// The program that this process is running, with no arguments yet.
    pub fn this_program() -> Self {
        Self::new(System::current().running_image())
    }

    /// Adds an argument.
    pub fn arg(mut self, argument: impl Into<OsString>) -> Self {
        self.arguments.push(argument.into());
        self
    }

    pub(crate) fn low_priority(self, low_priority: bool) -> Self {
        Self { low_priority, ..self }
    }
}

pub(crate) enum ProcessEvent {
    Finding(Finding),
    Ended(Ending),
    /// The last event: the process has been reaped.
    Exited(Exit),
}

/// Why a process is gone. It matters only if the engine neither ended nor was dismissed.
#[derive(Debug)]
pub(crate) enum Exit {
    /// By SIGKILL, which the system sends when it is short of memory.
    Killed,
    OutOfMemory,
    Crashed(String),
}

/// Dropping it kills the worker.
pub(crate) struct Process {
    group: Arc<Group>,
    outbox: mpsc::UnboundedSender<Frame>,
}

/// A worker's process group. It is only ever touched on the scheduler's thread.
struct Group {
    leader: Pid,
    /// Until its greeting a worker may not be tied to its parent, and paused it could outlive it.
    greeted: AtomicBool,
    paused: AtomicBool,
    /// From then on the id may be another process's.
    reaped: AtomicBool,
    reported_memory: AtomicU64,
    /// Its reports no longer matter.
    killed: Notify,
}

impl Group {
    fn signal(&self, signal: Signal) {
        if !self.reaped.load(Relaxed) {
            _ = killpg(self.leader, signal);
        }
    }

    fn apply_pause(&self) {
        if self.greeted.load(Relaxed) {
            self.signal(if self.paused.load(Relaxed) { Signal::SIGSTOP } else { Signal::SIGCONT });
        }
    }
}

impl Process {
    pub fn spawn(
        command: &WorkerCommand,
        engine: &'static str,
        notify: impl Fn(ProcessEvent) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let mut child = Command::new(&command.program)
            .args(&command.arguments)
            .arg(engine)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let id = child.id().and_then(|id| i32::try_from(id).ok());
        let (Some(id), Some(stdin), Some(stdout), Some(stderr)) =
            (id, child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let group = Arc::new(Group {
            leader: Pid::from_raw(id),
            greeted: false.into(),
            paused: false.into(),
            reaped: false.into(),
            reported_memory: 0.into(),
            killed: Notify::new(),
        });
        if command.low_priority {
            lower_priority(group.leader);
        }
        let (outbox, queue) = mpsc::unbounded_channel();
        tokio::spawn(write_frames(stdin, queue));
        tokio::spawn(supervise(child, stdout, relay_log(stderr, engine), group.clone(), notify));
        Ok(Self { group, outbox })
    }

    pub fn send(&self, frame: Frame) {
        _ = self.outbox.send(frame);
    }

    pub fn set_paused(&self, paused: bool) {
        if self.group.paused.swap(paused, Relaxed) != paused {
            self.group.apply_pause();
        }
    }

    pub fn kill(&self) {
        self.group.signal(Signal::SIGKILL);
        self.group.killed.notify_one();
    }

    pub fn resident_memory(&self, system: System) -> u64 {
        system.resident_memory(self.group.leader).unwrap_or_else(|| self.group.reported_memory.load(Relaxed))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

async fn write_frames(mut stdin: ChildStdin, mut queue: mpsc::UnboundedReceiver<Frame>) -> io::Result<()> {
    while let Some(frame) = queue.recv().await {
        stdin.write_all(frame.bytes()).await?;
    }
    Ok(())
}

/// Passes on what the worker prints, and returns the last line that says something.
async fn relay_log(stderr: ChildStderr, engine: &'static str) -> String {
    let mut stderr = BufReader::new(stderr);
    let (mut line, mut last) = (Vec::new(), String::new());
    while (&mut stderr)
        .take(LONGEST_LOG_LINE)
        .read_until(b'\n', &mut line)
        .await
        .is_ok_and(|length| length > 0)
    {
        let text = String::from_utf8_lossy(line.trim_ascii());
        tracing::debug!("{engine}: {text}");
        if !text.is_empty() && !text.starts_with("note:") && !tells_of_no_memory(&last) {
            last = text.into_owned();
        }
        line.clear();
    }
    last
}

async fn supervise(
    mut child: Child,
    stdout: ChildStdout,
    log: impl Future<Output = String> + Send + 'static,
    group: Arc<Group>,
    notify: impl Fn(ProcessEvent) + Sync,
) {
    let log = tokio::spawn(log);
    let Err(silence) = relay_reports(stdout, &group, &notify).await;
    // Whatever else the group holds goes too.
    group.signal(Signal::SIGKILL);
    let status = child.wait().await;
    group.reaped.store(true, Relaxed);
    let last_words = tokio::time::timeout(LOG_DRAIN, log).await.ok().and_then(Result::ok).unwrap_or_default();
    notify(ProcessEvent::Exited(match status {
        _ if silence.kind() == io::ErrorKind::InvalidData => {
            Exit::Crashed(format!("it wrote nonsense: {silence}"))
        }
        Ok(status) => Exit::from_status(status, &last_words),
        Err(error) => Exit::Crashed(error.to_string()),
    }));
}

async fn relay_reports(
    stdout: ChildStdout,
    group: &Group,
    notify: &(impl Fn(ProcessEvent) + Sync),
) -> io::Result<std::convert::Infallible> {
    let stdout = &mut BufReader::new(stdout);
    let mut greeting = [0; GREETING.len()];
    stdout.read_exact(&mut greeting).await?;
    if greeting != GREETING.as_bytes() {
        return Err(io::Error::new(
            io::ErrorKind::InvalidData,
            "it is not a worker of this version of petrace",
        ));
    }
    group.greeted.store(true, Relaxed);
    group.apply_pause();
    loop {
        let payload = protocol::read_payload(stdout).await?;
        let report = if payload.len() < LARGE_FRAME {
            protocol::decode(&payload)?
        } else {
            // A large net takes seconds to decode, and the end of the race waits for this worker's exit.
            tokio::select! {
                biased;
                () = group.killed.notified() => return Err(io::ErrorKind::Interrupted.into()),
                decoded = tokio::task::spawn_blocking(move || protocol::decode(&payload)) => decoded??,
            }
        };
        match report {
            Report::Finding(finding) => notify(ProcessEvent::Finding(finding)),
            Report::Memory(bytes) => group.reported_memory.store(bytes, Relaxed),
            Report::Ended(ending) => notify(ProcessEvent::Ended(ending)),
        }
    }
}

/// What Rust and C++ print before they abort for a failed allocation.
fn tells_of_no_memory(line: &str) -> bool {
    line.starts_with("memory allocation of") || line.contains("bad_alloc")
}

impl Exit {
    fn from_status(status: ExitStatus, last_words: &str) -> Self {
        if tells_of_no_memory(last_words) {
            Self::OutOfMemory
        } else if status.signal() == Some(Signal::SIGKILL as i32) {
            Self::Killed
        } else {
            Self::Crashed(format!("{status} {last_words}").trim_end().to_owned())
        }
    }
}
