//! Launchers: commands such as `srun` and `ssh`, which put workers on other machines.

use std::num::NonZeroUsize;
use std::path::Path;

use petrace_contract::Engine;
use petrace_formats::Diagnostic;
use serde::Deserialize;
use toml::Spanned;

use crate::reader::Reader;
use crate::{selectors, selects};

#[derive(Clone, Debug)]
pub struct Launcher {
    /// The words before the worker's own command. With none, the worker runs on this machine.
    pub command: Vec<String>,
    /// The path to petrace there, if it is not the same as here.
    pub program: Option<String>,
    /// Whether the launcher hands the worker's command to a shell, so that its words must be quoted.
    pub shell: bool,
    /// The engines and families that it takes; `None` for all.
    engines: Option<Vec<String>>,
    /// What it has of its own. Otherwise its workers share the race's.
    pub cores: Option<usize>,
    pub memory: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WrittenLauncher {
    command: Vec<String>,
    program: Option<String>,
    shell: Option<bool>,
    engines: Option<Vec<Spanned<String>>>,
    cores: Option<NonZeroUsize>,
    memory: Option<Spanned<String>>,
}

impl Launcher {
    pub fn takes(&self, engine: &Engine) -> bool {
        self.engines.as_ref().is_none_or(|words| words.iter().any(|word| selects(word, engine)))
    }
}

impl Reader<'_> {
    pub(crate) fn launcher(&self, written: WrittenLauncher) -> Result<Launcher, Diagnostic> {
        let WrittenLauncher { command, program, shell, engines, cores, memory } = written;
        let known = selectors(self.catalogue);
        if let Some(word) = engines.iter().flatten().find(|word| !known.contains(&word.get_ref().as_str())) {
            return Err(self.unknown("engine or family", word, known));
        }
        Ok(Launcher {
            shell: shell.unwrap_or_else(|| command.iter().any(|word| Path::new(word).ends_with("ssh"))),
            command,
            program,
            engines: engines.map(|words| words.into_iter().map(Spanned::into_inner).collect()),
            cores: cores.map(NonZeroUsize::get),
            memory: memory.map(|text| self.memory(&text)).transpose()?,
        })
    }
}
