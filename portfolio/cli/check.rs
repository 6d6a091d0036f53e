//! `petrace check`.

use super::arguments::{Files, RaceOptions};
use super::console::Console;
use super::status::Status;
use super::{files, json, prose};
use crate::InputError;

pub(super) fn run(console: &mut Console, files: &Files, options: &RaceOptions) -> Result<(), InputError> {
    let requests = files::requests(console, files, options)?;
    let several = requests.len() > 1;
    let mut results = Vec::new();
    for request in requests {
        if console.is_interrupted() {
            break;
        }
        if several {
            console.say(&format!("{}:", request.net.name()));
        }
        let mut outcomes = Vec::new();
        let raced = console.race(request, |console, outcome| {
            console.note(Status::of(&outcome.verdict));
            prose::outcome(&outcome).iter().for_each(|line| console.say(line));
            outcomes.push(outcome);
        });
        if let Err(error) = raced {
            console.refuse(&error);
        }
        outcomes.sort_by_key(|outcome| outcome.index);
        results.extend(outcomes);
    }
    console.record("results", || results.iter().map(json::outcome).collect());
    Ok(())
}
