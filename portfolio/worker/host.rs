//! The host: a worker that runs an outside engine as the Model Checking Contest would.
//!
//! It writes its task into a scratch folder, starts the program there, and passes its answers on. The program
//! shares the host's process group and pauses. Its output goes no further, so a flood costs only its own turns.
//! Host and keeper each clear everything away, so that either may be killed.

use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use nix::errno::Errno;
use nix::sys::signal::Signal;
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::Pid;
use petrace_contract::{Knowledge, Stop};
use petrace_formats::Examination;
use petrace_formats::write::{AnswerKey, Instance};
use petrace_model::Net;

use super::keeper::farewells;
use super::outbox::Outbox;
use super::protocol::{self, Assignment, Commission, Ending, Frame, Report};
use super::serve::{QUICK_PULSE_INTERVAL, start_pulse};
use crate::events::STACK_BYTES;
use crate::system::{System, Tree, watched};

/// Several times the longest count in the contest.
const LONGEST_LINE: u64 = 1 << 17;
const MOST_LINES_LOGGED: usize = 200;
/// In characters.
const LONGEST_QUOTATION: usize = 200;

/// What the program may leave behind.
struct Premises {
    folder: PathBuf,
    tree: Tree,
}

#[derive(Clone)]
struct Host {
    premises: Arc<Mutex<Premises>>,
    outbox: Outbox,
}

pub(super) fn host(input: &mut impl Read, outbox: &Outbox, folder: PathBuf) -> ! {
    let system = System::current();
    // A script that ends with `kill 0` means its own processes.
    _ = farewells().thread_block();
    // A paused host must wake to see that its input has closed.
    system.on_parents_death(Signal::SIGCONT);
    let premises = Mutex::new(Premises { folder, tree: Tree::below_this_process(system) }).into();
    let host = Host { premises, outbox: outbox.clone() };
    start_pulse(outbox, QUICK_PULSE_INTERVAL, move || system.resident_memory_with_descendants());
    _ = host.serve(input);
    host.leave(None)
}

impl Host {
    fn premises(&self) -> MutexGuard<'_, Premises> {
        self.premises.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, input: &mut impl Read) -> io::Result<()> {
        let (net, assignment) = (protocol::read(input)?, protocol::read(input)?);
        let host = self.clone();
        let run = move || {
            let ending = host.run(net, assignment).unwrap_or_else(|error| Ending::Failed(error.to_string()));
            host.leave(Some(ending))
        };
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
        let _running = spawned.unwrap_or_else(|error| self.leave(Some(Ending::unstarted(&error))));
        loop {
            // The contest's protocol has no way to pass news on.
            Frame::read(input)?;
        }
    }

    fn run(&self, net: Net, assignment: Assignment) -> io::Result<Ending> {
        let Assignment { engine, settings, questions, facts, commission } = assignment;
        let commission = commission.ok_or(io::ErrorKind::InvalidInput)?;
        let is_unit_safe = Knowledge::from_iter(&facts).unit_safe;
        let written = questions.first().and_then(|first| {
            let examination = Examination::of(&first.query, &net)?;
            Some((examination, Instance::new(&net, is_unit_safe, examination, &questions)?))
        });
        let Some((examination, Instance { name, files, key })) = written else {
            return Ok(Ending::Returned(Err(Stop::declined("the contest's files cannot say this"))));
        };
        drop(net);

        let mut command = Command::new(&commission.program.path);
        command.env("BK_TOOL", engine).env("BK_INPUT", name).env("BK_EXAMINATION", examination.name());
        command.env("BK_MEMORY_CONFINEMENT", (settings.memory >> 20).max(1).to_string());
        let mut child = self.start(command, commission, files)?;
        let (stdout, stderr) =
            child.stdout.take().zip(child.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let outbox = self.outbox.clone();
        let answers = thread::Builder::new().spawn(move || relay_answers(stdout, key, &outbox))?;
        let log = thread::Builder::new().spawn(move || read_lines(stderr, |_| ()))?;

        let failure = wait_for(&child);
        // The run is over, even if something in the background holds its output open.
        self.premises().tree.kill();
        let (declined, last_words) = (answers.join().unwrap_or_default(), log.join().unwrap_or_default());
        Ok(match failure {
            _ if declined => Ending::Returned(Err(Stop::declined("it does not compete in this"))),
            Some(how) if last_words.is_empty() => Ending::Failed(how),
            Some(how) => Ending::Failed(format!("{how}, after \"{last_words}\"")),
            None => Ending::Returned(Ok(())),
        })
    }

    /// It holds the lock, so that nothing is made after the clearing up.
    fn start(
        &self,
        mut command: Command,
        Commission { program, time }: Commission,
        files: Vec<(String, String)>,
    ) -> io::Result<Child> {
        let premises = self.premises();
        let (folder, path) = (&premises.folder, Path::new(&program.path));
        for (name, text) in files {
            let failed = |error| io::Error::other(format!("cannot write its {name} in {folder:?}: {error}"));
            fs::write(folder.join(&name), text).map_err(failed)?;
        }
        command.args(program.arguments).current_dir(folder).env("PWD", folder).env("TMPDIR", folder);
        command.env("BK_TIME_CONFINEMENT", (time.as_secs() + 1).to_string());
        command.env("BK_BIN_PATH", path.with_file_name("bin/")).envs(program.environment);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        System::current().tie_to_this_thread(&mut command);
        watched(|| command.spawn())
            .map_err(|error| io::Error::other(format!("cannot start {path:?}: {error}")))
    }

    /// The first thread to get here keeps the lock, and ends the process.
    fn leave(&self, ending: Option<Ending>) -> ! {
        let premises = self.premises();
        premises.tree.kill();
        _ = fs::remove_dir_all(&premises.folder);
        ending.into_iter().for_each(|ending| self.outbox.send(&Report::Ended(ending)));
        process::exit(0)
    }
}

/// Says how the program failed, if it did. Orphans that it leaves to the host are reaped on the way.
fn wait_for(program: &Child) -> Option<String> {
    let program = Pid::from_raw(program.id().cast_signed());
    loop {
        match waitpid(None, None) {
            Ok(WaitStatus::Exited(id, status)) if id == program => {
                return (status != 0).then(|| format!("it exited with status {status}"));
            }
            Ok(WaitStatus::Signaled(id, signal, _)) if id == program => {
                return Some(format!("it was ended by {signal}"));
            }
            Err(Errno::ECHILD) => return None,
            _ => {}
        }
    }
}

/// Returns whether the program declined the examination.
fn relay_answers(stdout: impl Read, mut key: AnswerKey, outbox: &Outbox) -> bool {
    let mut declined = false;
    read_lines(stdout, |line| {
        declined |= line.trim() == "DO_NOT_COMPETE";
        key.take(line).into_iter().for_each(|(id, verdict)| outbox.send(&Report::Opinion(id, verdict)));
    });
    declined
}

/// Logs the first lines, skips those that are too long, and returns the start of the last that says something.
fn read_lines(stream: impl Read, mut take: impl FnMut(&str)) -> String {
    let (mut stream, mut line, mut last) = (BufReader::new(stream), Vec::new(), String::new());
    for number in 0.. {
        line.clear();
        match (&mut stream).take(LONGEST_LINE).read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => break,
            Ok(length) if length as u64 == LONGEST_LINE && !line.ends_with(b"\n") => {
                _ = stream.skip_until(b'\n');
                continue;
            }
            Ok(_) => {}
        }
        let text = String::from_utf8_lossy(&line);
        take(&text);
        if !text.trim().is_empty() {
            last = text.trim().chars().take(LONGEST_QUOTATION).collect();
            if number < MOST_LINES_LOGGED {
                tracing::debug!("{last}");
            }
        }
    }
    last
}
