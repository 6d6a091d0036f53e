//! Workers: this same program, run again, with one engine on one task.

mod command;
mod exit;
mod host;
mod keeper;
mod outbox;
mod process;
mod protocol;
mod reports;
mod serve;

pub(crate) use command::Route;
pub use command::WorkerCommand;
pub(crate) use exit::Exit;
pub(crate) use process::{Process, ProcessEvent};
pub(crate) use protocol::{Assignment, Commission, Ending, Frame};
pub use serve::serve_as_worker;
