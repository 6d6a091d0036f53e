//! What all commands share: results to stdout, progress and trouble to stderr, signals, and the exit status.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use nix::sys::signal::{SigSet, Signal};
use serde_json::{Map, Value};

use super::json;
use super::prose::harmless;
use super::status::Status;
use crate::{Canceller, Checked, Event, InputError, Outcome, Request, WorkerCommand};

/// A quick run shows no progress line at all.
const QUIET_START: Duration = Duration::from_millis(200);

pub(super) struct Console {
    /// The object to print at the end, under `--json`.
    json: Option<Map<String, Value>>,
    errors: Vec<InputError>,
    status: Status,
    /// Whether an engine's fault is the run's.
    strict: bool,
    shows_progress: bool,
    shows_colour: bool,
    progress: ProgressBar,
    race: Arc<Mutex<RaceInHand>>,
}

/// Shared with the thread that waits for signals.
#[derive(Default)]
struct RaceInHand {
    canceller: Option<Canceller>,
    /// Whether the command looks out for an interrupt between races too.
    watchful: bool,
    interrupted: bool,
}

impl Console {
    /// To be made before any other thread, so that all of them inherit the blocked signals.
    pub fn new(json: bool, logging: bool) -> Self {
        let race = Arc::default();
        catch_interrupts(Arc::clone(&race));
        Self {
            json: json.then(|| Map::from_iter([("version".to_owned(), json::FORMAT_VERSION.into())])),
            errors: Vec::new(),
            status: Status::AllHolds,
            strict: std::env::var_os("PETRACE_STRICT").is_some_and(|value| value == "1"),
            shows_progress: !logging && io::stderr().is_terminal(),
            shows_colour: io::stdout().is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                && std::env::var_os("TERM").is_none_or(|name| name != "dumb"),
            progress: ProgressBar::hidden(),
            race,
        }
    }

    /// Runs a race to its end, passing on each outcome as it comes.
    pub fn race(
        &mut self,
        request: Request,
        report: impl FnMut(&mut Self, Outcome),
    ) -> Result<(), InputError> {
        self.race_whole(request, report).map(drop)
    }

    /// Gives the race as a whole too, but for its outcomes, if its input was read in time.
    pub fn race_whole(
        &mut self,
        request: Request,
        mut report: impl FnMut(&mut Self, Outcome),
    ) -> Result<Option<Checked>, InputError> {
        let mut events = request.start(WorkerCommand::this_program().arg("worker"));
        self.in_hand().canceller = Some(events.canceller());
        let (started, mut asked, mut decided) = (Instant::now(), 0, 0);
        let mut ending = Ok(());
        for event in events.by_ref() {
            match event {
                Event::Asked(names) => asked = names.len(),
                Event::BadInput(error) => ending = Err(error),
                Event::Outcome(outcome) => {
                    decided += 1;
                    report(self, *outcome);
                }
                Event::Progress(running) => self.show_progress(started.elapsed(), decided, asked, &running),
                Event::Warning(message) => self.warn("warning", &message),
                Event::EngineFault(message) if !self.strict => self.warn("warning", &message),
                Event::EngineFault(message) | Event::InternalFault(message) => {
                    self.warn(
                        "internal fault",
                        &format!("{message}. This is a bug in petrace: please report it."),
                    );
                    self.note(Status::Fault);
                }
            }
        }
        std::mem::replace(&mut self.progress, ProgressBar::hidden()).finish_and_clear();
        self.in_hand().canceller = None;
        ending.map(|()| events.checked(Vec::new()))
    }

    fn show_progress(&mut self, elapsed: Duration, decided: usize, asked: usize, running: &str) {
        if !self.shows_progress || elapsed < QUIET_START {
            return;
        }
        if let Some(style) =
            ProgressStyle::with_template("{wide_msg}").ok().filter(|_| self.progress.is_hidden())
        {
            self.progress = ProgressBar::no_length().with_style(style);
        }
        self.progress
            .set_message(format!("{:.1} s, {decided} of {asked} decided: {running}", elapsed.as_secs_f64()));
    }

    fn in_hand(&self) -> std::sync::MutexGuard<'_, RaceInHand> {
        self.race.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the user, or a closed stdout, has ended the run.
    pub fn is_interrupted(&self) -> bool {
        self.in_hand().interrupted
    }

    /// From now on the first signal only sets [`Self::is_interrupted`], so that the command can tidy up.
    pub fn defer_interrupts(&self) {
        self.in_hand().watchful = true;
    }

    /// Shows a bar, on a terminal, under all that is printed until it is finished.
    pub fn progress_bar(&mut self, done: usize, total: usize) -> ProgressBar {
        let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {elapsed} {wide_msg}");
        if let Some(style) = style.ok().filter(|_| self.shows_progress) {
            self.progress = ProgressBar::new(total as u64).with_position(done as u64).with_style(style);
            self.progress.enable_steady_tick(QUIET_START);
        }
        self.progress.clone()
    }

    pub fn is_strict(&self) -> bool {
        self.strict
    }

    pub fn note(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    /// Prints a line of results at once, unless they go out as JSON.
    pub fn say(&mut self, line: &str) {
        if self.json.is_none() {
            self.write(&harmless(line));
        }
    }

    /// As [`Self::say`], after a word of up to four letters that stands out on a terminal.
    pub fn say_tagged(&mut self, tag: &str, style: anstyle::Style, line: &str) {
        let style = if self.shows_colour { style } else { anstyle::Style::new() };
        if self.json.is_none() {
            self.write(&format!("{style}{tag:4}{style:#}  {}", harmless(line)));
        }
    }

    pub fn wants_json(&self) -> bool {
        self.json.is_some()
    }

    /// All that has been refused.
    pub fn errors(&self) -> &[InputError] {
        &self.errors
    }

    /// Sets a member of the JSON object, if one is wanted.
    pub fn record(&mut self, key: &str, value: impl FnOnce() -> Value) {
        if let Some(object) = &mut self.json {
            object.insert(key.to_owned(), value());
        }
    }

    pub fn refuse(&mut self, error: &InputError) {
        self.progress.suspend(|| _ = writeln!(io::stderr(), "{error}"));
        self.errors.push(error.clone());
        self.note(Status::BadInput);
    }

    pub fn warn(&self, heading: &str, message: &str) {
        self.progress.suspend(|| _ = writeln!(io::stderr(), "{heading}: {}", harmless(message)));
    }

    /// Prints the text as it is, whatever the format.
    pub fn write(&mut self, text: &str) {
        let Err(error) = self.progress.suspend(|| writeln!(io::stdout(), "{text}")) else { return };
        if error.kind() != io::ErrorKind::BrokenPipe && !self.is_interrupted() {
            self.warn("error", &format!("cannot write the results: {error}"));
        }
        self.in_hand().interrupt();
    }

    pub fn finish(mut self) -> Status {
        let errors: Vec<_> = self.errors.iter().map(json::error).collect();
        if let Some(first) = errors.first().cloned() {
            self.record("error", || first);
            self.record("errors", || errors.into());
        }
        if let Some(object) = self.json.take() {
            self.write(&json::to_text(&object.into()));
        }
        if self.is_interrupted() { self.status.max(Status::Interrupted) } else { self.status }
    }
}

impl RaceInHand {
    fn interrupt(&mut self) {
        self.interrupted = true;
        self.canceller.iter().for_each(Canceller::cancel);
    }
}

/// The first signal ends the race in order, so that what was decided is still printed. A second one, or
/// one outside a race, exits at once; any workers then die with their parent.
fn catch_interrupts(race: Arc<Mutex<RaceInHand>>) {
    let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM]);
    let wait = move || {
        while signals.wait().is_ok() {
            let mut race = race.lock().unwrap_or_else(PoisonError::into_inner);
            if race.interrupted || (race.canceller.is_none() && !race.watchful) {
                std::process::exit(130);
            }
            race.interrupt();
        }
    };
    if signals.thread_block().is_ok() && std::thread::Builder::new().spawn(wait).is_err() {
        _ = signals.thread_unblock();
    }
}
