//! `check --certificates` and `--cross-check`: the folder of files, and the count at the end.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::console::Console;
use crate::narrator::assurance::Assured;
use crate::output;
use crate::{InputError, Outcome};

/// Of each half of a file's name.
const MOST_LETTERS: usize = 80;

pub(super) struct Folder {
    path: PathBuf,
    /// The names given so far, in lower case, since some file systems tell no cases apart.
    taken: BTreeSet<String>,
}

impl Folder {
    pub fn create(path: &Path) -> Result<Self, InputError> {
        std::fs::create_dir_all(path).map_err(|error| {
            let message = format!("cannot make the folder {}: {}", path.display(), error.kind());
            InputError::usage(message, "name a folder that you may write to, or a new one")
        })?;
        Ok(Self { path: path.to_owned(), taken: BTreeSet::new() })
    }

    /// Writes the outcome's certificate, if it has one, and notes there what became of it.
    pub fn keep(&mut self, console: &mut Console, outcome: &mut Outcome) {
        let Some(Ok(certified)) = &mut outcome.assured.certificate else { return };
        let net = Path::new(&outcome.file).file_name().unwrap_or_default().to_string_lossy();
        let net = net.split('.').next().unwrap_or_default();
        // The position, and not the order of the answers, tells apart names that come out the same.
        let stem = format!("{}-{:02}-{}", plain(net), outcome.index + 1, plain(&outcome.name));
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|copy| format!("{stem}-{copy}")));
        let name = names.find(|name| self.taken.insert(name.to_lowercase())).unwrap_or_default();
        let path = self.path.join(format!("{name}.json"));
        certified.path = path.display().to_string();
        if let Err(error) = output::replace(&path, std::mem::take(&mut certified.text).as_bytes()) {
            outcome.assured.certificate = Some(Err(error.message().to_owned()));
            console.refuse(&error);
        }
    }
}

/// Only what means nothing to a file system or a shell.
fn plain(text: &str) -> String {
    let words = text.split(|each: char| !each.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut plain = words.collect::<Vec<_>>().join("_");
    plain.truncate(MOST_LETTERS);
    if plain.is_empty() { "_".to_owned() } else { plain }
}

/// A line for each thing that was wished for, with the verdicts that lack it.
pub(super) fn tallies(outcomes: &[Outcome]) -> Vec<String> {
    let tally = |what: &str, has: fn(&Assured) -> Option<bool>| {
        let verdicts = outcomes.iter().filter_map(|outcome| Some((&outcome.name, has(&outcome.assured)?)));
        let (with, without): (Vec<_>, Vec<_>) = verdicts.partition(|verdict| verdict.1);
        let all = with.len() + without.len();
        let lacking = match crate::narrator::words::listed(without.iter().map(|verdict| verdict.0)) {
            none if none.is_empty() => none,
            names => format!("; not {names}"),
        };
        (all > 0).then(|| format!("verdicts {what}: {} of {all}{lacking}", with.len()))
    };
    let certified = tally("certified", |assured| Some(assured.certificate.as_ref()?.is_ok()));
    let confirmed = tally("confirmed", |assured| Some(assured.confirmation.as_ref()?.is_ok()));
    certified.into_iter().chain(confirmed).collect()
}

/// Adds the members for what was wished for.
pub(super) fn add_to_json(result: &mut Value, assured: &Assured) {
    match &assured.certificate {
        Some(Ok(it)) => result["certificate"] = json!({ "file": it.path, "kind": it.kind, "reason": null }),
        Some(Err(why)) => result["certificate"] = json!({ "file": null, "kind": null, "reason": why }),
        None => {}
    }
    if let Some(confirmation) = &assured.confirmation {
        let engine = confirmation.as_ref().ok().filter(|engine| !engine.is_empty());
        let reason = confirmation.as_ref().err();
        result["cross_check"] = json!({ "confirmed": reason.is_none(), "engine": engine, "reason": reason });
    }
}
