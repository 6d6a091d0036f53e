//! The faults. Each touches only the processes of its own run.

use std::fs::{self, File};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigHandler, Signal, kill, signal};
use petrace_kit::random::Rng;
use tempfile::TempDir;

use crate::proc::{id, processes};
use crate::support::{Folder, PETRACE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    WorkerKilled,
    WorkerCrashed,
    WorkerStopped,
    WorkerSilent,
    WorkerWritesRubbish,
    ParentKilled,
    ParentInterrupted,
    ClosedPipe,
    FullDisk,
    NoDescriptor,
    NoProcess,
    /// Without `PETRACE_CGROUP` there is no cgroup, and the largest process is killed as the kernel would.
    SmallCgroup,
}

/// No limit on processes binds root, so such a run is made as a user who has no other process.
const STRANGER: u32 = 64_999;
static MAY_BE_A_STRANGER: LazyLock<bool> =
    LazyLock::new(|| Command::new("true").uid(STRANGER).status().is_ok_and(|status| status.success()));

impl Fault {
    pub const ALL: [Self; 12] = [
        Self::WorkerKilled,
        Self::WorkerCrashed,
        Self::WorkerStopped,
        Self::WorkerSilent,
        Self::WorkerWritesRubbish,
        Self::ParentKilled,
        Self::ParentInterrupted,
        Self::ClosedPipe,
        Self::FullDisk,
        Self::NoDescriptor,
        Self::NoProcess,
        Self::SmallCgroup,
    ];

    /// Whether it can hit a command that has no workers.
    pub fn may_hit_a_writer(self) -> bool {
        self >= Self::ParentKilled
    }

    /// An interrupt does if it comes before petrace is ready for it.
    pub fn may_kill_the_parent(self) -> bool {
        matches!(self, Self::ParentKilled | Self::ParentInterrupted | Self::SmallCgroup)
    }

    /// The part of a profile that spoils some workers' output after a random number of bytes.
    pub fn launcher(self, rng: &mut Rng) -> String {
        let rest = match self {
            Self::WorkerSilent => "cat > /dev/null".to_owned(),
            Self::WorkerWritesRubbish => {
                let rubbish: String =
                    (0..rng.usize(1..24)).map(|_| format!("\\{:03o}", rng.u8(..))).collect();
                format!("printf '{rubbish}'; dd bs=1 count={} > /dev/null 2>&1; cat", rng.usize(1..24))
            }
            _ => return String::new(),
        };
        let script = format!("\"$@\" | {{ dd bs=1 count={} 2> /dev/null; {rest}; }}", rng.usize(1..200));
        let engines = ["'explicit'", "'symbolic', 'simplify'", "'saturation', 'walk', 'ctl'"][rng.usize(..3)];
        format!("[[launcher]]\ncommand = ['sh', '-c', {script:?}, 'spoiler']\nengines = [{engines}]")
    }

    pub fn lay(self, rng: &mut Rng) -> Trap {
        let cgroup = (self == Self::SmallCgroup).then(|| small_cgroup(rng)).flatten();
        Trap { fault: self, rng: rng.fork(), program: File::open(PETRACE).unwrap(), cgroup }
    }
}

/// A new cgroup below the one that `PETRACE_CGROUP` names, with whichever limits that one offers.
fn small_cgroup(rng: &mut Rng) -> Option<TempDir> {
    let cgroup = tempfile::Builder::new().prefix("petrace-").tempdir_in(std::env::var_os("PETRACE_CGROUP")?);
    let (cgroup, bytes) = (cgroup.unwrap(), rng.u64(2..24) << 20);
    let limits = [("memory.max", bytes), ("memory.limit_in_bytes", bytes), ("pids.max", rng.u64(1..24))];
    let offered = limits.iter().filter(|limit| cgroup.path().join(limit.0).exists());
    let set = offered.map(|(file, limit)| fs::write(cgroup.path().join(file), limit.to_string()).unwrap());
    assert!(set.count() > 0, "PETRACE_CGROUP limits neither memory nor processes");
    Some(cgroup)
}

pub struct Trap {
    fault: Fault,
    rng: Rng,
    /// Another user may not be able to follow its path.
    program: File,
    cgroup: Option<TempDir>,
}

impl Trap {
    /// petrace, under the fault's limits. Workers come and go, so a limit is met at some moment of its own.
    pub fn command(&mut self) -> Command {
        let mut command = Command::new(format!("/proc/self/fd/{}", self.program.as_raw_fd()));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env("PETRACE_STRICT", if self.fault == Fault::WorkerCrashed { "0" } else { "1" });
        command.env("PETRACE_SYSTEM", if self.rng.u8(..8) == 0 { "posix" } else { "linux" });
        let limit = match self.fault {
            Fault::FullDisk => Some((Resource::RLIMIT_FSIZE, 1 << self.rng.u32(..17))),
            Fault::NoDescriptor => Some((Resource::RLIMIT_NOFILE, self.rng.u64(4..28))),
            Fault::NoProcess => Some((Resource::RLIMIT_NPROC, self.rng.u64(1..20))),
            _ => None,
        };
        if self.fault == Fault::FullDisk && self.rng.u8(..4) == 0 {
            command.stdout(File::options().write(true).open("/dev/full").unwrap());
        }
        let is_root = fs::metadata("/proc/self").unwrap().uid() == 0;
        if self.fault == Fault::NoProcess && is_root && *MAY_BE_A_STRANGER {
            command.uid(STRANGER);
        }
        let members = self.cgroup.as_ref().map(|it| File::create(it.path().join("cgroup.procs")).unwrap());
        let confine = move || {
            // SAFETY: no handler is installed. A write past the limit then fails, as on a full disk.
            unsafe { signal(Signal::SIGXFSZ, SigHandler::SigIgn) }?;
            setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
            limit.map_or(Ok(()), |(resource, most)| setrlimit(resource, most, most))?;
            members.as_ref().map_or(Ok(()), |mut members| members.write_all(b"0"))
        };
        // SAFETY: the closure makes only system calls, and neither allocates nor locks.
        unsafe { command.pre_exec(confine) };
        command
    }

    /// Strikes at a random moment, early ones being the likelier; workers up to three times.
    pub fn spring(&mut self, child: &mut Child, folder: &Folder) {
        let rng = &mut self.rng;
        let wait = |rng: &mut Rng| std::thread::sleep(Duration::from_secs_f64(0.06 * rng.f64().powi(2)));
        wait(rng);
        let blow = match self.fault {
            Fault::ParentKilled => return child.kill().unwrap(),
            Fault::ParentInterrupted => return kill(id(child), Signal::SIGTERM).unwrap(),
            Fault::ClosedPipe => return drop((child.stdout.take(), child.stderr.take_if(|_| rng.bool()))),
            Fault::WorkerKilled => [Signal::SIGKILL, Signal::SIGTERM][rng.usize(..2)],
            Fault::WorkerCrashed => [Signal::SIGILL, Signal::SIGABRT][rng.usize(..2)],
            Fault::WorkerStopped => Signal::SIGSTOP,
            Fault::SmallCgroup if self.cgroup.is_none() => Signal::SIGKILL,
            _ => return,
        };
        let mut blows = rng.usize(1..=3);
        for _look in 0..1000 {
            if blows == 0 || child.try_wait().unwrap().is_some() {
                return;
            }
            let workers = processes(folder).into_iter().map(|each| each.0).filter(|&each| each != id(child));
            let pages = |process: &_| {
                let sizes = fs::read_to_string(format!("/proc/{process}/statm")).ok()?;
                sizes.split(' ').nth(1)?.parse::<u64>().ok()
            };
            let victim = match self.fault {
                Fault::SmallCgroup => workers.max_by_key(pages),
                _ => rng.choice(workers.collect::<Vec<_>>()),
            };
            if victim.is_some_and(|victim| kill(victim, blow).is_ok()) {
                blows -= 1;
                wait(rng);
            }
        }
    }
}

impl Drop for Trap {
    fn drop(&mut self) {
        // A cgroup's files cannot be removed, and its last process may take a moment to leave.
        let Some(cgroup) = self.cgroup.take().map(TempDir::keep) else { return };
        for _attempt in (0..200).take_while(|_| fs::remove_dir(&cgroup).is_err()) {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
