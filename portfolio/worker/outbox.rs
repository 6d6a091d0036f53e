//! A worker's way to its parent.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::process;
use std::sync::{Arc, Mutex, PoisonError};

use nix::unistd::dup2_stdout;

use super::protocol::{Ending, Frame, Report};

#[derive(Clone)]
pub(super) struct Outbox(Arc<Mutex<File>>);

impl Outbox {
    /// Moves the frames off descriptor 1, which then leads to stderr: a solver may print.
    pub fn take_over_stdout() -> io::Result<Self> {
        let frames = io::stdout().as_fd().try_clone_to_owned()?;
        dup2_stdout(io::stderr())?;
        Ok(Self(Arc::new(Mutex::new(frames.into()))))
    }

    /// If nobody listens any more, the input is about to close, which ends the worker.
    pub fn write(&self, bytes: &[u8]) {
        _ = self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(bytes);
    }

    pub fn send(&self, report: &Report) {
        self.write(Frame::of(report).bytes());
    }

    pub fn end(&self, ending: Ending) -> ! {
        self.send(&Report::Ended(ending));
        process::exit(0)
    }
}
