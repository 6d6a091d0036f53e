#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]

mod background;
mod catalogue;
mod checked;
mod cli;
mod events;
mod explain;
mod graph;
mod health;
mod input;
mod lsp;
mod narrator;
mod outcome;
mod output;
mod problem;
mod race;
mod recheck;
mod report;
mod request;
mod system;
mod trace;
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
