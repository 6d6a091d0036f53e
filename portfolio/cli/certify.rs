//! `petrace certify`.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use petrace_certificate::{Checker, Document};
use petrace_model::Names;
use serde_json::json;

use super::console::Console;
use super::prose::tag;
use super::reading::ReadOptions;
use super::status::Status;
use crate::{Input, InputError, Severity};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The net to check them against
    net: PathBuf,
    /// Certificates, or folders of them
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadOptions,
}

/// What became of one file.
#[derive(Default)]
struct Hearing {
    /// If it could be parsed.
    document: Option<Document>,
    kind: Option<String>,
    objection: Option<String>,
}

pub(super) fn run(console: &mut Console, arguments: &Arguments) -> Result<(), InputError> {
    let model = arguments.reading.reader()?.read(&Input::open(&arguments.net)?.0)?;
    let checker = Checker::new(model.net.clone());
    if !model.assumptions.is_empty() {
        let note = format!("every claim assumes: {}", model.assumptions.join("; "));
        console.say_tagged("note", anstyle::Style::new().bold(), &note);
    }
    let mut results = Vec::new();
    for path in arguments.files.iter().flat_map(|path| files_in(path)) {
        match path.and_then(Input::open) {
            Ok(input) => {
                let hearing = hear(input.0.text(), &checker, &model.names);
                results.push(report(console, input.name(), &hearing));
            }
            Err(error) => console.refuse(&error),
        }
    }
    console.record("assumptions", || model.assumptions.clone().into());
    console.record("certificates", || results.into());
    Ok(())
}

/// The path itself, or the certificates in it.
fn files_in(path: &Path) -> Vec<Result<PathBuf, InputError>> {
    let Ok(entries) = path.read_dir() else { return vec![Ok(path.to_owned())] };
    let files = entries.flatten().map(|entry| entry.path());
    let files = files.filter(|file| file.extension().is_some_and(|it| it == "json")).sorted().collect_vec();
    if files.is_empty() {
        let message = format!("there is no .json file in {}", path.display());
        return vec![Err(InputError::usage(message, "write some with `petrace check --certificates`"))];
    }
    files.into_iter().map(Ok).collect()
}

fn hear(text: &str, checker: &Checker, names: &Names) -> Hearing {
    let document = match Document::parse(text) {
        Ok(document) => document,
        Err(error) => return Hearing { objection: Some(error.to_string()), ..Hearing::default() },
    };
    let certificate = document.read(checker, names);
    let kind = certificate.as_ref().ok().map(|certificate| certificate.kind());
    let refusal = certificate.and_then(|certificate| checker.check(&certificate)).err();
    Hearing { document: Some(document), kind, objection: refusal.map(|refusal| refusal.in_words(names)) }
}

fn report(console: &mut Console, file: &str, hearing: &Hearing) -> serde_json::Value {
    let Hearing { document, kind, objection } = hearing;
    let claim = document.as_ref().map(|document| format!("{} is {}", document.question(), document.verdict));
    let (word, style) = tag(if objection.is_some() { Severity::Failure } else { Severity::Fine });
    if let Some(objection) = objection {
        console.note(Status::Violated);
        console.say_tagged(word, style, &format!("{file} is rejected: {objection}"));
        claim.iter().for_each(|claim| console.say(&format!("      Not proved: {claim}")));
    } else {
        console.say_tagged(word, style, &format!("{file} is accepted  ({})", kind.iter().join("")));
        claim.iter().for_each(|claim| console.say(&format!("      Proved: {claim}")));
    }
    json!({
        "file": file,
        "accepted": objection.is_none(),
        "name": document.as_ref().map(|document| &document.name),
        "claim": claim,
        "verdict": document.as_ref().map(|document| &document.verdict),
        "kind": kind,
        "reason": objection,
    })
}
