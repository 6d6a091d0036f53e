//! Workers that crash, hang or swell, and parents that are killed. All the processes are real.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::Child;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use petrace::{Event, Input, Request, Verdict, WorkerCommand};
use petrace_kit::{families, to_pnml};

use crate::proc::{assert_all_end, eventually, id, processes};
use crate::support::{Folder, PETRACE, Run};

/// On one core, `walk` has the first turn and `search` must wait for its own.
pub const WALK_THEN_SEARCH: &str =
    "[[rule]]\nname = 'two'\nengines = [{ engine = 'walk', share = 2 }, { engine = 'search' }]";

fn no_deadlock() -> Vec<Input> {
    vec![Input::text("formula", "AG !deadlock")]
}

/// A race for a deadlock, in which a shell script stands in for the `walk` worker.
fn race_with_impostor(folder: &Folder, script: &str, adjust: impl Fn(Request) -> Request) -> Vec<Event> {
    let script = format!("export MARK=$0; if [ $2 = walk ]; then {script}; else exec \"$1\" worker; fi");
    let worker = WorkerCommand::new("sh").arg("-c").arg(script).arg(folder.0.path()).arg(PETRACE);
    let request = Request::check(Input::text("net", to_pnml(&families::philosophers(4))), no_deadlock());
    let request =
        adjust(request.profile(Input::text("profile", WALK_THEN_SEARCH)).jobs(1.try_into().unwrap()));
    let events = request
        .start(worker)
        .filter(|event| !matches!(event, Event::Progress(_) | Event::Asked(_)))
        .collect();
    assert_all_end(folder);
    events
}

fn outcome(events: &[Event]) -> &petrace::Outcome {
    let outcome = events
        .iter()
        .find_map(|event| if let Event::Outcome(outcome) = event { Some(outcome) } else { None });
    outcome.unwrap_or_else(|| panic!("{events:?}"))
}

#[test]
fn the_race_goes_on_without_a_broken_worker() {
    for script in [
        "kill -SEGV $$",
        "exit 7",
        "kill -KILL $$",
        "sleep 600",
        "kill -STOP $$",
        "sleep 600 & sleep 600",
        "yes",
        "yes >&2",
    ] {
        let events = race_with_impostor(&Folder::new(), script, |request| request);
        assert_eq!(
            (&outcome(&events).verdict, outcome(&events).engine),
            (&Verdict::False, Some("search")),
            "{script}"
        );
    }
}

#[test]
fn a_crash_or_nonsense_is_a_fault_and_a_kill_is_not() {
    let rubbish = concat!(
        "printf 'petrace worker ",
        env!("CARGO_PKG_VERSION"),
        "\\nsixteen bytes make a header'; sleep 600"
    );
    for (script, is_fault) in
        [("kill -SEGV $$", true), ("yes", true), (rubbish, true), ("kill -KILL $$", false)]
    {
        let events = race_with_impostor(&Folder::new(), script, |request| request.engine("walk"));
        assert_eq!(outcome(&events).verdict, Verdict::Unknown);
        assert_eq!(events.iter().any(|event| matches!(event, Event::EngineFault(_))), is_fault, "{events:?}");
    }
}

#[test]
fn a_swelling_worker_is_evicted() {
    // `tail` holds the endless line in memory. The limit on its address space guards the machine.
    let script = "ulimit -v 8000000; exec tail /dev/zero";
    let events =
        race_with_impostor(&Folder::new(), script, |request| request.engine("walk").memory(300 << 20));
    assert_eq!(outcome(&events).reason, "every engine gave up (walk: it ran out of memory)");
    assert_eq!(events.len(), 1, "{events:?}");
}

#[test]
fn a_hung_worker_meets_the_deadline() {
    let events = race_with_impostor(&Folder::new(), "sleep 600", |request| {
        request.engine("walk").time(Duration::from_millis(200))
    });
    assert!(outcome(&events).reason.starts_with("time ran out"));
}

#[test]
fn a_worker_that_cannot_start_leaves_an_unknown() {
    let request = Request::check(Input::text("net", to_pnml(&families::mutex(2))), no_deadlock());
    let events: Vec<Event> = request.start(WorkerCommand::new("/no/such/program")).collect();
    assert!(outcome(&events).reason.contains("could not be started"));
}

/// A race on one core that will not end, with one worker running and one paused.
fn endless_race(folder: &Folder, system: &str, strict: &str) -> Child {
    let mut command =
        folder.command(&["check", "counter.pnml", "--profile", "two.toml", "--jobs", "1", "--memory", "2G"]);
    let parent = command
        .env("MARK", folder.0.path())
        .env("PETRACE_SYSTEM", system)
        .env("PETRACE_STRICT", strict)
        .spawn()
        .unwrap();
    // Only Linux's workers are stopped. Others wait of their own accord, so they could still exit.
    let stopped = usize::from(system == "linux");
    eventually("a paused worker", || {
        let workers: Vec<_> = processes(folder).into_iter().filter(|each| each.0 != id(&parent)).collect();
        let working = workers.iter().filter(|each| is_working(each.0)).count();
        ((workers.len(), working, workers.iter().filter(|each| each.1 == 'T').count()) == (2, 1, stopped))
            .then_some(())
    });
    parent
}

fn is_working(process: Pid) -> bool {
    let mut threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    threads.any(|each| fs::read_to_string(each.path().join("stat")).is_ok_and(|it| it.contains(") R ")))
}

fn endless_folder() -> Folder {
    Folder::new()
        .with_net("counter.pnml", &families::counter(60))
        .with("counter.props", "AG !deadlock")
        .with("two.toml", WALK_THEN_SEARCH)
}

#[test]
fn an_interrupt_leaves_no_process_and_keeps_the_results() {
    for (system, signal) in itertools::iproduct!(["linux", "posix"], [Signal::SIGINT, Signal::SIGTERM]) {
        let folder = endless_folder();
        let parent = endless_race(&folder, system, "1");
        kill(id(&parent), signal).unwrap();
        let run = Run::from(parent.wait_with_output().unwrap());
        assert!(
            run.status == 130 && run.stdout.contains("unknown") && run.stdout.contains("interrupted"),
            "{}",
            run.stdout
        );
        assert_eq!(processes(&folder), []);
    }
}

#[test]
fn workers_die_with_a_killed_parent() {
    for system in ["linux", "posix"] {
        let folder = endless_folder();
        let mut parent = endless_race(&folder, system, "1");
        parent.kill().unwrap();
        parent.wait().unwrap();
        assert_all_end(&folder);
    }
}

#[test]
fn the_last_answer_leaves_no_process() {
    let folder = Folder::new();
    assert!(
        folder
            .command(&["check", "mutex.pnml", "--jobs", "8"])
            .env("MARK", folder.0.path())
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(processes(&folder), []);
}

#[test]
fn a_crash_exits_4_only_when_strict() {
    for (strict, status, heading) in [("1", 4, "internal fault"), ("0", 3, "warning")] {
        let folder = endless_folder();
        let parent = endless_race(&folder, "linux", strict);
        for (worker, _) in processes(&folder).into_iter().filter(|process| process.0 != id(&parent)) {
            kill(worker, Signal::SIGILL).unwrap();
        }
        let run = Run::from(parent.wait_with_output().unwrap());
        assert!(run.status == status && run.stderr.starts_with(heading), "{} {}", run.status, run.stderr);
    }
}

#[test]
fn running_out_of_memory_is_no_fault() {
    let folder = Folder::new().with_net("kanban.pnml", &families::kanban(30));
    for system in ["linux", "posix"] {
        let mut command = folder.command(&["states", "kanban.pnml", "--engine", "search", "--memory", "40M"]);
        let run = Run::from(command.env("PETRACE_SYSTEM", system).output().unwrap());
        assert!(run.status == 3 && run.stdout.contains("ran out of memory"), "{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_worker_that_is_stopped_as_it_is_born_hangs_nothing() {
    let folder = Folder::new();
    for _attempt in 0..10 {
        let mut child = folder.command(&["check", "mutex.pnml", "--time=400ms"]).spawn().unwrap();
        let threads = format!("/proc/{}/task", child.id());
        let first_worker = || {
            let mut lists = fs::read_dir(&threads).ok()?.flatten().map(|each| each.path().join("children"));
            lists.find_map(|list| fs::read_to_string(list).ok()?.split(' ').next()?.parse().ok())
        };
        while child.try_wait().unwrap().is_none() {
            if let Some(worker) = first_worker() {
                _ = kill(Pid::from_raw(worker), Signal::SIGSTOP);
                break;
            }
        }
        eventually("the end of the run", || child.try_wait().unwrap());
    }
}
