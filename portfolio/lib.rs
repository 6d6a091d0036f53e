//! A portfolio model checker for Petri nets.
//!
//! A [`Request`] names a net and what to ask about it. Starting it races engines as separate processes,
//! and gives a stream of [`Event`]s with one [`Outcome`] for each question.
//!
//! ```no_run
//! use petrace::{Event, Input, Request, WorkerCommand};
//!
//! let net = Input::open("examples/mutex.pnml")?;
//! let request = Request::check(net, vec![Input::text("formula", "AG !deadlock")]);
//! for event in request.start(WorkerCommand::new("petrace").arg("worker")) {
//!     if let Event::Outcome(outcome) = event {
//!         println!("{}: {}", outcome.name, outcome.verdict);
//!     }
//! }
//! # Ok::<(), petrace::InputError>(())
//! ```

#![warn(missing_docs)]

mod assurance;
mod background;
mod catalogue;
mod checked;
mod cli;
mod coverability;
mod events;
mod explain;
mod graph;
mod health;
mod input;
mod instances;
mod lsp;
mod narrator;
mod outcome;
mod problem;
mod race;
mod recheck;
mod report;
mod request;
mod run_time_errors;
mod saved_trace;
mod system;
mod trace;
mod words;
mod worker;

use checked::Checked;
pub use cli::command_line;
pub use events::{Canceller, Event, Events};
pub use input::{Input, InputError};
pub use outcome::{Outcome, Severity, Verdict};
pub use petrace_formats::Extension;
pub use request::Request;
pub use trace::{Step, Trace};
pub use worker::{WorkerCommand, serve_as_worker};
