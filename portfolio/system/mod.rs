//! What differs between operating systems.

#[cfg(target_os = "linux")]
mod linux;
mod posix;

use std::path::PathBuf;

use nix::unistd::Pid;
pub(crate) use posix::{is_running, lower_priority};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    #[cfg(target_os = "linux")]
    Linux,
    Posix,
}

impl System {
    /// `PETRACE_SYSTEM=posix` makes Linux take the path that other systems take, so that it can be tested.
    pub fn current() -> Self {
        #[cfg(target_os = "linux")]
        if std::env::var_os("PETRACE_SYSTEM").is_none_or(|name| name != "posix") {
            return Self::Linux;
        }
        Self::Posix
    }

    /// The program that this process runs. On Linux it stays the same if the file is replaced.
    pub fn running_image(self) -> PathBuf {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => linux::RUNNING_IMAGE.into(),
            Self::Posix => posix::running_image(),
        }
    }

    /// Asks to be killed when the parent dies. Elsewhere a worker only notices that its input has closed;
    /// a paused one is then hung up on, as a member of an orphaned process group.
    pub fn die_with_parent(self) {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => linux::die_with_parent(),
            Self::Posix => {}
        }
    }

    /// The bytes that this process and its children could take.
    pub fn available_memory(self) -> u64 {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => linux::available_memory().unwrap_or_else(posix::physical_memory),
            Self::Posix => posix::physical_memory(),
        }
    }

    /// The resident bytes of a process, where the system tells.
    pub fn resident_memory(self, process: Pid) -> Option<u64> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => linux::resident_memory(process),
            Self::Posix => (process == Pid::this()).then(posix::peak_memory),
        }
    }

    /// Whether a worker must report its own memory, because its parent cannot see it.
    pub fn hides_memory(self) -> bool {
        self == Self::Posix
    }
}
