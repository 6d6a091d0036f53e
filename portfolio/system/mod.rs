//! What differs between operating systems.

#[cfg(target_os = "linux")]
mod linux;
mod posix;
mod tree;
mod watchdog;

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use nix::sys::signal::{SigSet, Signal};
use nix::unistd::Pid;
pub(crate) use posix::{is_running, lower_priority};
pub(crate) use tree::Tree;
pub(crate) use watchdog::watched;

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

    /// Takes petrace's name in the list of processes, and offers to be the first that the system kills when it
    /// is short of memory.
    pub fn act_as_worker(self) {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => linux::act_as_worker(),
            Self::Posix => {}
        }
    }

    /// Without that, a worker that is stopped just as its parent dies would stay for ever: the hang-up for an
    /// orphaned process group comes only if it has stopped already.
    pub fn signals_parents_death(self) -> bool {
        self != Self::Posix
    }

    /// Asks for a signal when the parent dies. Elsewhere a worker only notices that its input has closed.
    pub fn on_parents_death(self, signal: Signal) {
        match (self, signal) {
            #[cfg(target_os = "linux")]
            (Self::Linux, signal) => linux::on_parents_death(signal),
            (Self::Posix, _) => {}
        }
    }

    /// Has another's program start with no signal blocked, and be asked to end when this thread does.
    pub fn tie_to_this_thread(self, command: &mut Command) {
        let prepare = move || {
            self.on_parents_death(Signal::SIGTERM);
            Ok(SigSet::empty().thread_set_mask()?)
        };
        // SAFETY: the closure makes two system calls, and neither allocates nor locks.
        unsafe { command.pre_exec(prepare) };
    }

    fn adopt_orphans(self) {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => linux::adopt_orphans(),
            Self::Posix => {}
        }
    }

    /// Those of this process, each after its parent, where the system tells.
    fn descendants(self) -> Vec<Pid> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => linux::descendants(),
            Self::Posix => Vec::new(),
        }
    }

    pub fn is_stopped(self, process: Pid) -> bool {
        match (self, process) {
            #[cfg(target_os = "linux")]
            (Self::Linux, process) => linux::is_stopped(process),
            (Self::Posix, _) => false,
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

    /// The resident bytes of this process and of all below it, as far as the system tells.
    pub fn resident_memory_with_descendants(self) -> u64 {
        let all = self.descendants().into_iter().chain([Pid::this()]);
        all.filter_map(|process| self.resident_memory(process)).sum()
    }

    /// Whether a worker must report its own memory, because its parent cannot see it.
    pub fn hides_memory(self) -> bool {
        self == Self::Posix
    }
}
