//! The output of `watch`: what changed, in prose, or every event as a line of JSON.

use std::io::{self, Write};

use itertools::Itertools;
use petrace_formats::Model;
use serde_json::{Value, json};

use super::changes::{Change, Tally};
use crate::cli::{json, prose};
use crate::{InputError, Outcome, Severity};

/// Of the stream that docs/editors.md describes.
const STREAM_VERSION: u32 = 1;

pub(super) struct Feed {
    json: bool,
    /// How many checks have started.
    checks: u64,
    is_read: bool,
}

impl Feed {
    pub fn new(json: bool) -> Self {
        Self { json, checks: 0, is_read: true }
    }

    /// Whether the output still goes anywhere.
    pub fn is_read(&self) -> bool {
        self.is_read
    }

    pub fn started(&mut self, file: &str) {
        self.checks += 1;
        let gap = (self.checks > 1).then(String::new);
        self.emit("started", json!({ "file": file }), gap.into_iter().chain([format!("Checking {file}")]));
    }

    pub fn result(&mut self, outcome: &Outcome, change: &Change, model: Option<&Model>) {
        let (word, previous) = match change {
            Change::New => ("new", None),
            Change::Same => ("same", None),
            Change::Changed(verdict, _) => ("changed", Some(verdict.to_string())),
        };
        let fields =
            json!({ "change": word, "previous": previous, "result": json::outcome(outcome, model, false) });

        let heading = match (change, outcome.severity) {
            (Change::Same, _) => return self.emit("result", fields, []),
            _ if self.checks == 1 => "",
            (Change::Changed(_, Severity::Failure), Severity::Fine) => "fixed: ",
            (Change::New, _) | (Change::Changed(_, Severity::Fine), Severity::Failure) => "new: ",
            (Change::Changed(..), _) => "changed: ",
        };
        let headline = format!("{:6}{heading}{}", prose::tag(outcome.severity).0, outcome.summary);
        // Only what asks for attention is explained, so that it does not scroll away.
        let details = prose::details(outcome)
            .into_iter()
            .filter(|_| outcome.severity <= Severity::Undecided || !outcome.is_finding);
        self.emit(
            "result",
            fields,
            [headline].into_iter().chain(details.map(|line| format!("      {line}"))),
        );
    }

    pub fn removed(&mut self, name: &str) {
        self.emit("removed", json!({ "name": name }), [format!("no longer asked: {name}")]);
    }

    pub fn finished(&mut self, &Tally { failures, undecided, changed }: &Tally) {
        let news = if changed == 0 { "No result changed. " } else { "" };
        let line = format!("{news}{failures} failing, {undecided} undecided. Waiting for the next save.");
        self.emit("finished", json!({ "failures": failures, "undecided": undecided }), [line]);
    }

    pub fn cancelled(&mut self) {
        self.emit("cancelled", json!({}), []);
    }

    pub fn unchanged(&mut self) {
        self.emit("unchanged", json!({}), ["Saved, with the same net and properties.".to_owned()]);
    }

    pub fn warning(&mut self, message: &str) {
        _ = writeln!(io::stderr(), "warning: {}", prose::harmless(message));
        self.emit("warning", json!({ "message": message }), []);
    }

    pub fn errors(&mut self, errors: &[InputError]) {
        errors.iter().for_each(|error| _ = writeln!(io::stderr(), "{error}"));
        self.emit("errors", json!({ "errors": errors.iter().map(json::error).collect_vec() }), []);
    }

    fn emit(&mut self, event: &str, mut fields: Value, lines: impl IntoIterator<Item = String>) {
        let text: String = if self.json {
            let mut object = json!({ "version": STREAM_VERSION, "event": event, "check": self.checks });
            object
                .as_object_mut()
                .zip(fields.as_object_mut())
                .into_iter()
                .for_each(|(all, own)| all.append(own));
            json::to_line(&object) + "\n"
        } else {
            lines.into_iter().map(|line| prose::harmless(&line) + "\n").collect()
        };
        self.is_read &= io::stdout().write_all(text.as_bytes()).is_ok();
    }
}
