//! `petrace simulate`. Fires transitions by hand, at random, or from a saved trace.

mod choice;
mod commands;
mod saved;
mod session;

use std::path::PathBuf;

use saved::Saved;
use session::Session;

use super::console::Console;
use super::ends::EndOptions;
use super::reading::ReadOptions;
use crate::{Input, InputError};

#[derive(clap::Args)]
pub(super) struct Arguments {
    net: PathBuf,
    /// Fire a saved trace: the output of `check --json`, or what `simulate` saved
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// The result in that output whose trace to fire [default: the first failure]
    #[arg(long, value_name = "NAME", requires = "trace")]
    result: Option<String>,
    /// Fire up to this many transitions at random
    #[arg(long, value_name = "N")]
    random: Option<usize>,
    /// Seed the random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Read commands after --trace or --random too
    #[arg(short, long)]
    interactive: bool,
    /// Save the steps at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    ends: EndOptions,
    #[command(flatten)]
    reading: ReadOptions,
}

/// Something that the user asked for and cannot have, with the next step.
struct Mistake {
    message: String,
    help: String,
}

impl Mistake {
    fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }
}

impl From<Mistake> for InputError {
    fn from(Mistake { message, help }: Mistake) -> Self {
        Self::usage(super::prose::harmless(&message), super::prose::harmless(&help))
    }
}

pub(super) fn run(console: &mut Console, arguments: &Arguments) -> Result<(), InputError> {
    let Arguments { net, trace, result, ends, reading, .. } = arguments;
    let (input, reader) = (Input::open(net)?, reading.reader()?);
    let mut problem = ends.read(net, input.clone(), reader.clone())?;
    let saved = trace.as_deref().map(|path| Saved::read(path, result.as_deref())).transpose()?;
    if let Some(saved) = saved.as_ref().filter(|saved| !saved.fits(&problem.model)) {
        // A check of properties starts from the file's own marking, which the health check may have changed.
        let plain = reader.read(&input.0)?;
        if saved.fits(&plain) {
            (problem.model, problem.proper_end) = (plain, None);
        }
    }

    let assumptions = &problem.model.assumptions;
    assumptions.iter().for_each(|assumption| console.say(&format!("Assumes: {assumption}.")));
    let mut session = Session::new(&problem, arguments.seed);
    let played = play(console, &mut session, saved, arguments);
    if console.wants_json() {
        saved::members(&session).into_iter().for_each(|(key, value)| console.record(&key, || value));
    }
    if let Some(Err(error)) = arguments.save.as_deref().map(|path| saved::write(&session, path)) {
        console.refuse(&error);
    }
    played
}

fn play(
    console: &mut Console,
    session: &mut Session,
    saved: Option<Saved>,
    arguments: &Arguments,
) -> Result<(), InputError> {
    if let Some(saved) = &saved {
        saved.play(console, session)?;
    }
    if let Some(steps) = arguments.random {
        session.walk(console, steps)?;
    }
    session.show(console, session::MOST_LISTED);
    if arguments.interactive || saved.is_none() && arguments.random.is_none() {
        commands::read(console, session)?;
    }
    Ok(())
}
