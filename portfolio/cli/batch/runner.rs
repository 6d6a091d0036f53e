//! The process that does one run. It reads its order from the first line of its input, and reports each
//! answer at once, so that a crash loses none. It stops when its input closes.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use nix::sys::signal::{SigSet, Signal};
use petrace_formats::Source;
use serde::{Deserialize, Serialize};

use super::instances::Assignment;
use super::record::{Answer, Fault, FaultKind, rounded};
use super::settings::Terms;
use crate::cli::mcc;
use crate::system::System;
use crate::{Event, Input, InputError, Outcome, Request, Verdict, WorkerCommand};

/// A line of the runner's output.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Asked(Vec<String>),
    /// With its position among those asked.
    Answered(usize, Answer),
    Fault(Fault),
    Warning(String),
}

pub(in crate::cli) fn serve() -> ExitCode {
    let started = Instant::now();
    System::current().on_parents_death(Signal::SIGKILL);
    _ = SigSet::empty().thread_set_mask();
    let line = io::stdin().lines().next().and_then(Result::ok);
    let Some((assignment, terms)) = line.and_then(|line| serde_json::from_str(&line).ok()) else {
        return ExitCode::FAILURE;
    };
    match request(&assignment, &terms) {
        Ok(request) => race(request.time(terms.settings.limit().saturating_sub(started.elapsed())), started),
        Err(error) => send(&bad_input(&error)),
    }
    ExitCode::SUCCESS
}

fn request(assignment: &Assignment, terms: &Terms) -> Result<Request, InputError> {
    let (instance, examination) = (Path::new(&assignment.location), &assignment.run.examination);
    let asking = mcc::asking(examination, |file| Ok(Input(Source::read_member(instance, file)?.into())))?;
    let unknown = || InputError::usage(format!("there is no examination {examination}"), "upgrade petrace");
    terms.apply(Request::new(Input::open(instance)?, asking.ok_or_else(unknown)?).traces(0))
}

fn race(request: Request, started: Instant) {
    let opening = started.elapsed().as_secs_f64();
    let events = request.start(WorkerCommand::this_program().arg("worker"));
    let canceller = events.canceller();
    // Forgotten and not detached, since the thread may be ending already.
    std::mem::forget(std::thread::Builder::new().spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        canceller.cancel();
    }));
    for event in events {
        send(&match event {
            Event::Asked(names) => Message::Asked(names),
            Event::Outcome(outcome) => match answer(&outcome, opening) {
                Some(answer) => Message::Answered(outcome.index, answer),
                None => continue,
            },
            Event::BadInput(error) => bad_input(&error),
            Event::Warning(message) => Message::Warning(message),
            Event::EngineFault(message) => Message::Fault(Fault { kind: FaultKind::Engine, message }),
            Event::InternalFault(message) => Message::Fault(Fault { kind: FaultKind::Internal, message }),
            Event::Progress(_) => continue,
        });
    }
}

/// `opening` is the seconds that went by before the race.
fn answer(outcome: &Outcome, opening: f64) -> Option<Answer> {
    let value = match &outcome.verdict {
        Verdict::Unknown => return None,
        Verdict::Unbounded => "inf".to_owned(),
        other => other.to_string().to_uppercase(),
    };
    Some(Answer {
        formula: outcome.name.clone(),
        value: Some(value),
        engine: outcome.engine.map(str::to_owned),
        seconds: Some(rounded(opening + outcome.seconds)),
        expected: None,
    })
}

fn bad_input(error: &InputError) -> Message {
    let line = error.line().map(|line| format!(":{line}")).unwrap_or_default();
    let place = error.file().map(|file| format!("{file}{line}: ")).unwrap_or_default();
    let message = format!("{place}{} ({})", error.message(), error.help());
    Message::Fault(Fault { kind: FaultKind::Input, message })
}

fn send(message: &Message) {
    if let Ok(line) = serde_json::to_string(message) {
        _ = writeln!(io::stdout(), "{line}");
    }
}
