//! Listening to a worker, from its greeting until it has been reaped.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use nix::sys::signal::Signal;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStdout};
use tokio::time::{sleep, timeout};

use super::exit::{Exit, describe};
use super::process::{Group, ProcessEvent};
use super::protocol::{Header, Report, SALUTATION, VERSION};
use crate::background;

/// Larger frames are decoded off the scheduler's thread.
const LARGE_FRAME: usize = 1 << 16;
/// What may come before the greeting, such as a login banner.
const MOST_NOISE: u64 = 1 << 16;
const LOG_DRAIN: Duration = Duration::from_millis(100);
/// The time that a keeper or a launcher gets to clear up and exit.
const GRACE: Duration = Duration::from_secs(2);

type Stream = BufReader<ChildStdout>;

/// Why the reports came to an end.
enum Break {
    Closed,
    Garbled(String),
    OtherVersion(String),
    /// The keeper saw its worker end so.
    Gone(ExitStatus),
}

impl From<io::Error> for Break {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::InvalidData {
            Self::Garbled(error.to_string())
        } else {
            Self::Closed
        }
    }
}

pub(super) async fn supervise(
    mut child: Child,
    stdout: ChildStdout,
    log: impl Future<Output = String> + Send + 'static,
    group: Arc<Group>,
    notify: impl Fn(ProcessEvent) + Sync,
) {
    let (mut log, mut stdout) = (tokio::spawn(log), BufReader::new(stdout));
    let mut dismissed = group.dismissed.subscribe();
    let end = tokio::select! {
        biased;
        Err(end) = relay_reports(&mut stdout, &group, &notify) => end,
        _ = dismissed.wait_for(|&dismissed| dismissed) => Break::Closed,
    };
    if group.is_kept {
        if matches!(end, Break::Garbled(_) | Break::OtherVersion(_)) {
            group.signal(Signal::SIGTERM);
        }
        let drain = async {
            _ = tokio::io::copy(&mut stdout, &mut tokio::io::sink()).await;
            std::future::pending().await
        };
        tokio::select! {
            _ = child.wait() => {}
            () = sleep(GRACE) => {}
            () = drain => {}
        }
    }
    // Whatever else the group holds goes too.
    group.signal(Signal::SIGKILL);
    let status = child.wait().await.unwrap_or_default();
    group.vitals().reaped = true;
    let last_words = timeout(LOG_DRAIN, &mut log).await.ok().and_then(Result::ok).unwrap_or_default();
    log.abort();
    notify(ProcessEvent::Exited(end.explain(&group, status, &last_words)));
}

impl Break {
    fn explain(self, group: &Group, status: ExitStatus, last_words: &str) -> Exit {
        let far = |how| if group.vitals().greeted { Exit::Lost(how) } else { Exit::Unreachable(how) };
        match self {
            Self::OtherVersion(version) => Exit::Unreachable(format!(
                "it runs petrace {version}, and this is {VERSION}. Install the same version on both sides"
            )),
            Self::Gone(status) => Exit::from_status(status, last_words),
            Self::Garbled(how) if group.is_kept => far(how),
            Self::Garbled(how) => Exit::Crashed(format!("it wrote nonsense: {how}")),
            Self::Closed if group.is_kept => far(describe(status, last_words)),
            Self::Closed => Exit::from_status(status, last_words),
        }
    }
}

async fn relay_reports(
    stdout: &mut Stream,
    group: &Group,
    notify: &(impl Fn(ProcessEvent) + Sync),
) -> Result<std::convert::Infallible, Break> {
    read_greeting(stdout).await?;
    group.vitals().greeted = true;
    loop {
        match read_report(stdout, group).await? {
            Report::Finding(finding) => notify(ProcessEvent::Finding(finding)),
            Report::Opinion(question, verdict) => notify(ProcessEvent::Opinion(question, verdict)),
            Report::Ended(ending) => notify(ProcessEvent::Ended(ending)),
            Report::Gone(status) => return Err(Break::Gone(ExitStatus::from_raw(status))),
            Report::Pulse(bytes) => {
                group.vitals().reported_memory = bytes;
                if !std::mem::replace(&mut group.vitals().is_tied, true) {
                    group.apply_pause();
                }
                continue;
            }
        }
        // A talkative worker must wait for the scheduler, not fill its memory.
        tokio::task::yield_now().await;
    }
}

async fn read_greeting(stdout: &mut Stream) -> Result<(), Break> {
    let (mut noise, mut line) = (stdout.take(MOST_NOISE), Vec::new());
    while noise.read_until(b'\n', &mut line).await? > 0 && line.ends_with(b"\n") {
        let text = String::from_utf8_lossy(&line);
        let version = text.rsplit_once(SALUTATION).map(|(_, version)| version.trim_end());
        match version.filter(|version| version.starts_with(char::is_numeric) && !version.contains(' ')) {
            Some(VERSION) if text.ends_with("\r\n") => {
                let advice = "a terminal alters its messages. Have the launcher open none, as `ssh -T` does";
                return Err(Break::Garbled(advice.to_owned()));
            }
            Some(VERSION) => return Ok(()),
            Some(other) => return Err(Break::OtherVersion(other.to_owned())),
            None => tracing::debug!("before the greeting: {}", text.trim_end()),
        }
        line.clear();
    }
    Err(if noise.limit() == 0 { Break::Garbled("no greeting came".to_owned()) } else { Break::Closed })
}

async fn read_report(stdout: &mut Stream, group: &Group) -> io::Result<Report> {
    let (mut header, mut payload) = (Header::default(), Vec::new());
    group.vitals().silence = Some(Duration::ZERO);
    stdout.read_exact(&mut header.0).await?;
    let mut rest = stdout.take(header.length()?);
    while rest.limit() > 0 {
        if rest.read_buf(&mut payload).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        group.vitals().silence = Some(Duration::ZERO);
    }
    if payload.len() < LARGE_FRAME {
        return header.decode(&payload);
    }
    group.vitals().silence = None;
    background::run(move || header.decode(&payload)).await.map_err(io::Error::other)?
}
