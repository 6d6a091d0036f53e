//! The keeper: the scheduler's hand where its own signals do not reach.
//!
//! A stopped process cannot see its input close. So a worker on another machine, or one with an outside engine
//! below it, is the child of a keeper that never stops. The keeper passes frames on, stops and continues its
//! whole tree by message, and kills that tree when its input closes.

use std::fs::Permissions;
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use nix::sys::signal::{SigSet, Signal, killpg};
use nix::unistd::Pid;
use tempfile::TempDir;

use super::outbox::Outbox;
use super::protocol::{Duty, Ending, Frame, GREETING, Notice, Report};
use crate::system::{System, Tree, watched};

/// The worker that is kept, and all below it.
struct Ward {
    child: Child,
    tree: Tree,
    /// The folder of an outside engine.
    scratch: Option<TempDir>,
    /// Until then it is not stopped, since it could outlive a keeper that is killed.
    is_tied: bool,
    paused: bool,
}

#[derive(Clone)]
struct Keeper {
    ward: Arc<Mutex<Ward>>,
    outbox: Outbox,
}

pub(super) fn keep(input: &mut impl Read, outbox: &Outbox, outside: bool) -> ! {
    _ = farewells().thread_block();
    // Should somebody else have stopped it, it must wake to see that its input has closed.
    System::current().on_parents_death(Signal::SIGCONT);
    let scratch = outside.then(scratch_folder).transpose().unwrap_or_else(|error| {
        let base = std::env::temp_dir();
        outbox.end(Ending::Failed(format!("cannot make a folder for it in {base:?}: {}", error.kind())))
    });
    let duty = scratch.as_ref().map_or(Duty::Run { unseen: true }, |it| Duty::Host(it.path().into()));
    let (keeper, stdin, stdout) =
        Keeper::new(outbox, scratch).unwrap_or_else(|error| outbox.end(Ending::unstarted(&error)));
    match keeper.start_threads(stdin, stdout) {
        Ok(to_ward) => {
            _ = to_ward.send(Frame::of(&duty));
            _ = keeper.pass_down(input, &to_ward);
        }
        Err(error) => outbox.send(&Report::Ended(Ending::unstarted(&error))),
    }
    keeper.finish(|_| ())
}

fn scratch_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("petrace-").permissions(Permissions::from_mode(0o700)).tempdir()
}

/// The signals that ask a process to end.
pub(super) fn farewells() -> SigSet {
    SigSet::from_iter([Signal::SIGTERM, Signal::SIGHUP, Signal::SIGINT])
}

impl Keeper {
    fn new(outbox: &Outbox, scratch: Option<TempDir>) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let system = System::current();
        let tree = Tree::below_this_process(system);
        let mut command = Command::new(system.running_image());
        command.args(std::env::args_os().skip(1)).process_group(0);
        let mut child = watched(|| command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let ward = Mutex::new(Ward { child, tree, scratch, is_tied: false, paused: false }).into();
        Ok((Self { ward, outbox: outbox.clone() }, stdin, stdout))
    }

    fn ward(&self) -> MutexGuard<'_, Ward> {
        self.ward.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the queue to the ward, which reads nothing while it is paused.
    fn start_threads(&self, mut stdin: ChildStdin, stdout: ChildStdout) -> io::Result<mpsc::Sender<Frame>> {
        let (to_ward, queue) = mpsc::channel::<Frame>();
        thread::Builder::new()
            .spawn(move || queue.iter().for_each(|frame| _ = stdin.write_all(frame.bytes())))?;
        let keeper = self.clone();
        thread::Builder::new().spawn(move || {
            _ = farewells().wait();
            keeper.finish(|_| ());
        })?;
        let keeper = self.clone();
        thread::Builder::new().spawn(move || {
            _ = keeper.pass_up(io::BufReader::new(stdout));
            keeper.finish(|status| keeper.outbox.send(&Report::Gone(status)));
        })?;
        Ok(to_ward)
    }

    fn pass_down(&self, input: &mut impl Read, to_ward: &mpsc::Sender<Frame>) -> io::Result<()> {
        for _net_and_assignment in 0..2 {
            _ = to_ward.send(Frame::read(input)?);
        }
        // Only a signal pauses an outside engine.
        let stops_its_ward = System::current().signals_parents_death() || self.ward().scratch.is_some();
        loop {
            let frame = Frame::read(input)?;
            match frame.decode::<Notice>()? {
                Notice::Pause(paused) if stops_its_ward => {
                    let mut ward = self.ward();
                    ward.paused = paused;
                    ward.apply_pause();
                }
                _ => _ = to_ward.send(frame),
            }
        }
    }

    fn pass_up(&self, mut stdout: impl Read) -> io::Result<()> {
        stdout.read_exact(&mut [0; GREETING.len()])?;
        loop {
            self.outbox.write(Frame::read(&mut stdout)?.bytes());
            let mut ward = self.ward();
            if !std::mem::replace(&mut ward.is_tied, true) {
                ward.apply_pause();
            }
        }
    }

    /// Leaves nothing behind. The first thread to get here keeps the lock, and ends the process.
    fn finish(&self, tell: impl FnOnce(i32)) -> ! {
        let mut ward = self.ward();
        _ = killpg(ward.group(), Signal::SIGKILL);
        let status = ward.child.wait();
        ward.tree.kill();
        ward.scratch = None;
        if let Ok(status) = status {
            tell(status.into_raw());
        }
        process::exit(0)
    }
}

impl Ward {
    fn group(&self) -> Pid {
        Pid::from_raw(self.child.id().cast_signed())
    }

    fn apply_pause(&mut self) {
        let group = self.group();
        if !self.paused {
            self.tree.resume(group);
        } else if self.is_tied {
            self.tree.pause(group);
        }
    }
}
