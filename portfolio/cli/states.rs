//! `petrace states`.

use std::path::PathBuf;

use serde_json::Value;

use super::arguments::RaceOptions;
use super::console::Console;
use super::status::Status;
use crate::request::COUNT_NAMES;
use crate::{Input, InputError, Request, Verdict};

#[derive(clap::Args)]
pub(super) struct Arguments {
    net: PathBuf,
    #[command(flatten)]
    options: RaceOptions,
}

pub(super) fn run(console: &mut Console, arguments: &Arguments) -> Result<(), InputError> {
    let Arguments { net, options } = arguments;
    let request = options.apply(Request::states(Input::open(net)?))?;
    let mut counts = COUNT_NAMES.map(|_| Value::Null);
    let mut growing = Vec::new();
    console.race(request, |console, outcome| {
        console.note(Status::of(&outcome.verdict));
        let heading = format!("{}:", outcome.name.replace('_', " "));
        if outcome.verdict == Verdict::Unknown {
            console.say(&format!("{heading:23} unknown: {}", outcome.reason));
        } else {
            console.say(&format!("{heading:23} {}", outcome.verdict));
            counts[outcome.index] = outcome.verdict.to_string().into();
        }
        if growing.is_empty() {
            growing = outcome.unbounded_places;
        }
    })?;

    COUNT_NAMES.into_iter().zip(counts).for_each(|(name, count)| console.record(name, || count));
    if !growing.is_empty() {
        console.say(&format!("{:24}{}", "grows without limit:", growing.join(", ")));
        console.record("unbounded_places", || growing.into());
    }
    Ok(())
}
