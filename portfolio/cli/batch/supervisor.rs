//! Watching over one run's process, which may crash, hang or be killed without harm to the campaign.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use nix::sys::signal::Signal;
use tracing::Level;

use super::instances::{self, Assignment};
use super::record::{Answer, Fault, FaultKind, Record, VERSION, rounded};
use super::runner::Message;
use super::settings::Terms;
use crate::system::{System, watched};
use crate::{InputError, background};

/// How long a run may stay beyond its limit, which it keeps by itself unless something is wrong.
pub(super) const OVERTIME: Duration = Duration::from_secs(10);
/// How often to look for an interrupt.
pub(super) const GLANCE: Duration = Duration::from_millis(25);
/// How long an interrupted run has to clear its scratch files away.
const FAREWELL: Duration = Duration::from_secs(1);
/// A shutdown or a cancelled job signals every process in turn, and the run's may come before this one.
/// What looks like a fault is believed only if this process lives so much longer.
const SHARED_FATE: Duration = Duration::from_millis(300);
const MOST_REMARKS: usize = 10;

/// Does a run. There is no record if it is interrupted, since it has not had its time.
pub(super) fn supervise(
    assignment: &Assignment,
    terms: &Terms,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<Option<Record>, InputError> {
    if is_interrupted() {
        return Ok(None);
    }
    let failed = |error: io::Error| {
        let help = "check the limits on processes and memory; the same command then goes on";
        InputError::usage(format!("cannot run {}: {error}", assignment.run), help)
    };
    let (started, mut record) = (Instant::now(), blank_record(assignment, terms));
    let (mut child, messages) = spawn(assignment, terms).map_err(failed)?;
    let mut is_overdue = false;
    while !is_overdue {
        match messages.recv_timeout(GLANCE) {
            Ok(message) => note(&mut record, message),
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) if is_interrupted() => {
                dismiss(child, &messages);
                return Ok(None);
            }
            Err(RecvTimeoutError::Timeout) => {
                is_overdue = started.elapsed().saturating_sub(OVERTIME) > terms.settings.limit();
            }
        }
    }
    if is_overdue {
        _ = child.kill();
    }
    record.faults.extend(fault(child.wait().map_err(failed)?, is_overdue));
    record.seconds = rounded(started.elapsed().as_secs_f64());
    if !record.warnings.is_empty() || record.faults.iter().any(|fault| fault.kind != FaultKind::Input) {
        thread::sleep(SHARED_FATE);
        return Ok(Some(record).filter(|_| !is_interrupted()));
    }
    Ok(Some(record))
}

fn blank_record(assignment: &Assignment, terms: &Terms) -> Record {
    Record {
        version: VERSION,
        run: assignment.run.clone(),
        family: instances::family(&assignment.run.instance).to_owned(),
        path: assignment.path.clone(),
        petrace: env!("CARGO_PKG_VERSION").to_owned(),
        settings: terms.settings.clone(),
        started: humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string(),
        seconds: 0.0,
        answers: Vec::new(),
        faults: Vec::new(),
        warnings: Vec::new(),
    }
}

/// In a process group of its own, so that a terminal's Ctrl-C reaches only the campaign.
fn spawn(assignment: &Assignment, terms: &Terms) -> io::Result<(Child, Receiver<Message>)> {
    let order = serde_json::to_string(&(assignment, terms))?;
    let verbosity = [tracing::enabled!(Level::INFO), tracing::enabled!(Level::DEBUG)];
    let mut command = Command::new(System::current().running_image());
    command
        .arg("batch-run")
        .args(verbosity.into_iter().filter_map(|is_on| is_on.then_some("-v")))
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = watched(|| command.spawn())?;
    let (input, output) = child.stdin.as_mut().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    // If the process is dead already, its exit status says why.
    _ = writeln!(input, "{order}");
    let (sender, messages) = mpsc::channel();
    background::detach(move || {
        let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
        lines
            .filter_map(|line| serde_json::from_slice(&line).ok())
            .for_each(|message| _ = sender.send(message));
    });
    Ok((child, messages))
}

fn note(record: &mut Record, message: Message) {
    match message {
        Message::Asked(names) => {
            record.answers =
                names.into_iter().map(|formula| Answer { formula, ..Answer::default() }).collect();
        }
        Message::Answered(position, answer) => {
            if let Some(open) = record.answers.get_mut(position) {
                *open = answer;
            }
        }
        Message::Fault(fault) if fault.kind == FaultKind::Engine && record.faults.len() >= MOST_REMARKS => {}
        Message::Fault(fault) => record.faults.push(fault),
        Message::Warning(_) if record.warnings.len() >= MOST_REMARKS => {}
        Message::Warning(warning) => record.warnings.push(warning),
    }
}

fn dismiss(mut child: Child, messages: &Receiver<Message>) {
    drop(child.stdin.take());
    while messages.recv_timeout(FAREWELL).is_ok() {}
    _ = child.kill();
    _ = child.wait();
}

fn fault(status: ExitStatus, is_overdue: bool) -> Option<Fault> {
    let (kind, message) = match status.signal().and_then(|number| Signal::try_from(number).ok()) {
        _ if status.success() => return None,
        _ if is_overdue => (FaultKind::Killed, format!("killed {OVERTIME:?} after its time was up")),
        Some(
            signal @ (Signal::SIGKILL | Signal::SIGTERM | Signal::SIGINT | Signal::SIGHUP | Signal::SIGXCPU),
        ) => (FaultKind::Killed, format!("killed from outside by {signal}")),
        _ => (FaultKind::Internal, format!("crashed with {status}")),
    };
    Some(Fault { kind, message })
}
