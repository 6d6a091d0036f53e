//! Why a worker is gone, from its status and its last words.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use nix::sys::signal::Signal;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStderr;

const LONGEST_LOG_LINE: u64 = 4096;

/// It matters only if the engine neither ended nor was dismissed.
#[derive(Debug)]
pub(crate) enum Exit {
    /// By a signal from outside, such as the one that the system sends when it is short of memory.
    Killed,
    OutOfMemory,
    Crashed(String),
    /// The way to it broke.
    Lost(String),
    /// No worker of this version answered.
    Unreachable(String),
}

/// Passes on what the worker prints, and returns the last line that says something.
pub(super) async fn relay_log(stderr: ChildStderr, engine: &'static str) -> String {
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

/// What Rust and C++ print before they abort for a failed allocation.
fn tells_of_no_memory(line: &str) -> bool {
    line.starts_with("memory allocation of") || line.contains("bad_alloc")
}

pub(super) fn describe(status: ExitStatus, last_words: &str) -> String {
    if last_words.is_empty() { status.to_string() } else { format!("{status}, after \"{last_words}\"") }
}

impl Exit {
    pub(super) fn from_status(status: ExitStatus, last_words: &str) -> Self {
        use Signal::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
        let signal = status.signal().and_then(|number| Signal::try_from(number).ok());
        if tells_of_no_memory(last_words) {
            Self::OutOfMemory
        } else if matches!(signal, Some(SIGKILL | SIGTERM | SIGHUP | SIGINT)) {
            Self::Killed
        } else {
            Self::Crashed(describe(status, last_words))
        }
    }
}
