//! Workers: this same program, run again, with one engine on one task.

mod process;
mod protocol;
mod serve;

pub use process::WorkerCommand;
pub(crate) use process::{Exit, Process, ProcessEvent};
pub(crate) use protocol::{Assignment, Ending, Frame};
pub use serve::serve_as_worker;
