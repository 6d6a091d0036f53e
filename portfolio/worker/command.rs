//! The command that starts a worker, here or through a launcher.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Command;

use petrace_config::Launcher;

use crate::system::System;

/// How to start a worker: a program that calls [`crate::serve_as_worker`], as `petrace worker` does.
///
/// The engine's name is appended as a last argument, so that it shows in a list of processes.
#[derive(Clone, Debug)]
pub struct WorkerCommand {
    program: OsString,
    arguments: Vec<OsString>,
    pub(super) low_priority: bool,
}

/// The way to a worker.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub launcher: Option<&'a Launcher>,
    /// Whether it hosts an outside engine.
    pub outside: bool,
}

impl WorkerCommand {
    /// The given program, with no arguments yet.
    pub fn new(program: impl Into<OsString>) -> Self {
        Self { program: program.into(), arguments: Vec::new(), low_priority: false }
    }

    /// The program that this process is running, with no arguments yet.
    pub fn this_program() -> Self {
        Self::new(System::current().running_image())
    }

    /// Adds an argument.
    pub fn arg(mut self, argument: impl Into<OsString>) -> Self {
        self.arguments.push(argument.into());
        self
    }

    pub(crate) fn low_priority(self, low_priority: bool) -> Self {
        Self { low_priority, ..self }
    }

    pub(super) fn build(&self, engine: &str, launcher: Option<&Launcher>) -> io::Result<Command> {
        let Some((launcher, (first, rest))) = launcher.and_then(|it| Some((it, it.command.split_first()?)))
        else {
            let mut command = Command::new(&self.program);
            command.args(&self.arguments).arg(engine);
            return Ok(command);
        };
        let program = launcher.program.as_ref().map_or_else(|| self.path_from_afar(), |it| Ok(it.into()))?;
        let mut command = Command::new(first);
        command.args(rest);
        for word in [program].into_iter().chain(self.arguments.iter().cloned()).chain([engine.into()]) {
            command.arg(if launcher.shell { quoted(&word)? } else { word });
        }
        System::current().tie_to_this_thread(&mut command);
        Ok(command)
    }

    /// A path to the program that another process, in another folder, can follow.
    fn path_from_afar(&self) -> io::Result<OsString> {
        let path = Path::new(&self.program);
        Ok(if path == System::current().running_image() {
            std::env::current_exe()?.into()
        } else if path.components().count() > 1 {
            std::path::absolute(path)?.into()
        } else {
            path.into()
        })
    }
}

fn quoted(word: &OsString) -> io::Result<OsString> {
    let quoted = shlex::bytes::try_quote(word.as_bytes()).map_err(io::Error::other)?;
    Ok(OsString::from_vec(quoted.into_owned()))
}
