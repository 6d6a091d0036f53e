//! The language server.
//!
//! One loop owns all state. It takes every signal that waits, and only then reads the edited texts, deals with
//! the race and publishes: a burst of edits is read once, and nothing is published for any but its last.

mod actions;
mod check;
mod client;
mod completion;
mod diagnostics;
mod document;
mod frames;
mod hints;
mod hover;
mod markup;
mod navigation;
mod project;
mod published;
mod rename;
mod requests;
mod schedule;
mod server;

mod transport;
mod wording;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use crate::Request;
use crate::events::STACK_BYTES;
use crate::recheck::Report;

/// What wakes the loop.
enum Signal {
    Message(lsp_server::Message),
    /// What the client sent is no message. With the id to answer, which may be null.
    Malformed(serde_json::Value, lsp_server::ResponseError),
    ClientGone,
    Saved(PathBuf),
    Race(Report),
}

impl From<Report> for Signal {
    fn from(report: Report) -> Self {
        Self::Race(report)
    }
}

/// Serves the client on the standard streams until it leaves. Every race is run on these terms.
pub(crate) fn serve(terms: Request, longer_pass: Duration) -> ExitCode {
    let serve = move || server::Server::new(terms, longer_pass).run();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(serve);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}
