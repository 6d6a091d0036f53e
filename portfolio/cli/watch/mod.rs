//! `petrace watch`. Checks again whenever a file is saved.

mod changes;
mod feed;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use changes::Changes;
use crossbeam_channel::Receiver;
use feed::Feed;
use itertools::Itertools;
use petrace_formats::Source;

use super::arguments::RaceOptions;
use super::files;
use super::status::Status;
use crate::problem::Problem;
use crate::recheck::{Meaning, News, Racer, Report, Revision, Saves, Suspects, background_request};
use crate::{InputError, Request};

/// A save is often several writes. The files are read once they have been left alone for this long.
const QUIET: Duration = Duration::from_millis(100);
/// A file that is missing or wrong may be in the middle of a save, and has this long to come right.
const GRACE: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The net
    #[arg(value_name = "FILE")]
    net: PathBuf,
    /// Files of properties [default: the net's sibling .props file, whenever there is one]
    #[arg(value_name = "PROPERTIES")]
    properties: Vec<PathBuf>,
    /// A property, such as 'AG !deadlock'; repeatable
    #[arg(short = 'q', long = "query", value_name = "FORMULA", allow_hyphen_values = true)]
    formulas: Vec<String>,
    #[command(flatten)]
    options: RaceOptions,
}

enum Signal {
    Saved,
    Race(Report),
}

impl From<Report> for Signal {
    fn from(report: Report) -> Self {
        Self::Race(report)
    }
}

/// When to read the files next.
#[derive(Clone, Copy)]
struct Appointment {
    at: Instant,
    has_grace: bool,
}

struct Watch<'a> {
    arguments: &'a Arguments,
    terms: Request,
    saves: Saves,
    racer: Racer<Signal>,
    feed: &'a mut Feed,
    /// What is being checked, or was last checked, unless errors have been shown since.
    current: Option<Meaning>,
    /// As the race has read it.
    problem: Option<Arc<Problem>>,
    changes: Changes,
    suspects: Suspects,
}

/// Returns only if it cannot start, or nobody reads its output any more.
pub(super) fn run(arguments: &Arguments, json: bool) -> Status {
    let mut feed = Feed::new(json);
    match Watch::new(arguments, &mut feed).and_then(|(watch, inbox)| watch.run(&inbox)) {
        Ok(()) => Status::Interrupted,
        Err(error) => {
            feed.errors(&[error]);
            Status::BadInput
        }
    }
}

impl Arguments {
    /// They count only if no properties are given, as for `check`.
    fn siblings(&self) -> Vec<PathBuf> {
        let is_wanted = self.properties.is_empty() && self.formulas.is_empty();
        if is_wanted { files::siblings(&self.net) } else { Vec::new() }
    }

    fn named_files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.net].into_iter().chain(&self.properties)
    }
}

impl<'a> Watch<'a> {
    fn new(arguments: &'a Arguments, feed: &'a mut Feed) -> Result<(Self, Receiver<Signal>), InputError> {
        let mut terms = arguments.options.apply(background_request())?;
        terms.also_embedded = !arguments.siblings().is_empty();
        terms.planner()?;
        // Later a missing file is part of a save. At the start it is a slip of the keyboard.
        if let Some(missing) = arguments.named_files().find(|file| !file.is_file()) {
            let message = format!("there is no file {missing:?} to watch");
            return Err(InputError::usage(message, "name the file that your editor saves"));
        }
        let (sender, inbox) = crossbeam_channel::unbounded();
        let racer = Racer::new(sender.clone());
        let saves = Saves::new(move |_| _ = sender.send(Signal::Saved)).map_err(cannot_watch)?;
        let (changes, suspects) = Default::default();
        Ok((
            Self { arguments, terms, saves, racer, feed, current: None, problem: None, changes, suspects },
            inbox,
        ))
    }

    fn run(mut self, inbox: &Receiver<Signal>) -> Result<(), InputError> {
        let mut next = Some(Appointment { at: Instant::now(), has_grace: false });
        while self.feed.is_read() {
            let signal = next.map_or_else(|| inbox.recv().ok(), |next| inbox.recv_deadline(next.at).ok());
            match signal {
                Some(Signal::Saved) => {
                    next = Some(Appointment { at: Instant::now() + QUIET, has_grace: true })
                }
                Some(Signal::Race(report)) => self.hear(report),
                None => next = self.look(next.is_some_and(|next| next.has_grace))?,
            }
        }
        Ok(())
    }

    fn look(&mut self, has_grace: bool) -> Result<Option<Appointment>, InputError> {
        let files = self.arguments.named_files().cloned().chain(self.arguments.siblings());
        self.saves.watch(files).map_err(cannot_watch)?;
        match self.read() {
            Ok(revision) => self.check(&revision),
            Err(_) if has_grace => {
                return Ok(Some(Appointment { at: Instant::now() + GRACE, has_grace: false }));
            }
            Err(errors) => self.refuse(&errors),
        }
        Ok(None)
    }

    fn read(&self) -> Result<Revision, Vec<InputError>> {
        let Arguments { net, properties, formulas, .. } = self.arguments;
        let open = |path: &Path| Source::read(path).map(Arc::new).map_err(|error| vec![error.into()]);
        let siblings = self.arguments.siblings().into_iter().filter(|sibling| sibling.exists()).collect_vec();
        let files = properties.iter().chain(&siblings).map(|path| open(path));
        let formulas = formulas.iter().map(|formula| Ok(Source::from_text("-q", formula).into()));
        let revision =
            Revision::read(&self.terms.reader, open(net)?, None, files.chain(formulas).try_collect()?);
        if revision.errors.is_empty() {
            Ok(revision)
        } else {
            Err(revision.errors.into_iter().map_into().collect())
        }
    }

    fn check(&mut self, revision: &Revision) {
        let meaning = revision.meaning();
        if self.current.as_ref() == Some(&meaning) {
            return self.feed.unchanged();
        }
        self.cancel();
        let mut request = revision.request(&self.terms);
        request.suspects = self.suspects.traces();
        self.feed.started(request.net.name());
        self.racer.start(request);
        self.changes.begin();
        (self.current, self.problem) = (Some(meaning), None);
    }

    fn refuse(&mut self, errors: &[InputError]) {
        self.cancel();
        self.current = None;
        self.feed.errors(errors);
    }

    fn cancel(&mut self) {
        if self.racer.is_racing() {
            self.racer.cancel();
            self.feed.cancelled();
        }
    }

    fn hear(&mut self, report: Report) {
        let Some(news) = self.racer.receive(report) else { return };
        match news {
            News::Asked(problem, _) => self.problem = Some(problem),
            News::Outcome(outcome) => {
                self.suspects.note(&outcome);
                let model = self.problem.as_ref().map(|problem| &problem.model);
                self.feed.result(&outcome, &self.changes.note(&outcome), model);
            }
            News::Refused(error) => self.refuse(&[error]),
            News::Warning(message) => self.feed.warning(&message),
            News::Over(_) => {
                self.changes.end().iter().for_each(|name| self.feed.removed(name));
                self.feed.finished(&self.changes.tally());
            }
        }
    }
}

fn cannot_watch(error: notify::Error) -> InputError {
    let help = "check that you may read its folder, and that the system's limit on watches is not reached";
    InputError::usage(format!("cannot watch the file: {error}"), help)
}
