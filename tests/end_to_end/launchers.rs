//! Workers behind launchers. Scripts stand in for `ssh` and `srun`; no test leaves this machine.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Child;

use nix::sys::signal::{Signal, kill};
use petrace_kit::families;

use crate::faults::WALK_THEN_SEARCH;
use crate::proc::{assert_all_end, eventually, id, processes};
use crate::support::{Folder, PETRACE, Run, column};

/// Like ssh: it greets, and hands its words to a shell that no signal to the launcher reaches.
const AFAR: &str = "printf 'Welcome!\\nNo mail.'; echo \"$*\" >> calls; cat | setsid sh -c \"$*\" | cat";

/// A `[[launcher]]` that runs the script, with further keys.
fn launcher(script: &str, keys: &str) -> String {
    format!("[[launcher]]\ncommand = ['sh', '-c', {script:?}, 'mock']\nshell = true\n{keys}\n")
}

fn folder(launchers: &str) -> Folder {
    Folder::new()
        .with_net("table.pnml", &families::philosophers(4))
        .with_net("counter.pnml", &families::counter(60))
        .with("far.toml", format!("{launchers}{WALK_THEN_SEARCH}"))
}

fn start(folder: &Folder, net: &str, more: &[&str]) -> Child {
    let arguments = ["check", net, "-q", "AG !deadlock", "--profile", "far.toml", "--jobs", "1"];
    folder.command(&[&arguments, more].concat()).env("MARK", folder.0.path()).spawn().unwrap()
}

fn finish(folder: &Folder, race: Child) -> Run {
    let run = Run::from(race.wait_with_output().unwrap());
    assert_all_end(folder);
    run
}

fn check(folder: &Folder, net: &str, more: &[&str]) -> Run {
    finish(folder, start(folder, net, more))
}

fn wait_for_a_pause(folder: &Folder) {
    eventually("a paused worker", || processes(folder).iter().find(|each| each.1 == 'T').map(drop));
}

#[test]
fn a_race_runs_behind_a_banner_and_a_shell() {
    let program = "it's $(touch spoilt) `here`";
    let folder = folder(&launcher(AFAR, &format!("program = \"./{program}\"")));
    symlink(PETRACE, folder.path(program)).unwrap();
    let run = check(&folder, "table.pnml", &[]);
    assert_eq!((run.status, &*run.stderr), (1, ""));
    assert!(folder.path("calls").exists() && !folder.path("spoilt").exists());
}

#[test]
fn only_the_engines_named_go_through_a_launcher() {
    let folder = folder(&launcher(AFAR, "engines = ['search']\ncores = 1"));
    let race = start(&folder, "counter.pnml", &[]);
    // The parent, a local worker, the launcher with its two pumps, a keeper and its worker.
    eventually("both workers", || (processes(&folder).len() >= 7).then_some(()));
    kill(id(&race), Signal::SIGTERM).unwrap();
    assert_eq!(finish(&folder, race).status, 130);
    let calls = fs::read_to_string(folder.path("calls")).unwrap();
    assert!(calls.ends_with(" worker search\n") && calls.lines().count() == 1 && !calls.contains("/proc/"));
}

#[test]
fn a_paused_remote_worker_dies_when_its_input_closes() {
    let folder = folder(&launcher(AFAR, ""));
    let mut race = start(&folder, "counter.pnml", &[]);
    wait_for_a_pause(&folder);
    race.kill().unwrap();
    finish(&folder, race);
}

#[test]
fn a_remote_worker_reports_its_memory() {
    // The net alone outgrows the launcher's memory, and a walk would never give up by itself.
    let folder = folder(&launcher(AFAR, "memory = '2M'"));
    let run = check(&folder, "counter.pnml", &["--engine", "walk"]);
    assert!(run.status == 3 && run.stdout.contains("ran out of memory"), "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_launcher_that_fails_is_explained_and_no_fault() {
    let failures = [
        ("echo petrace worker 0.0.1; sleep 600", "it runs petrace 0.0.1"),
        ("echo no route to host >&2; exit 255", "no route to host"),
        ("yes", "no greeting came"),
        ("sh -c \"$*\" | sed -u 's/$/\\r/'", "ssh -T"),
        ("sh -c \"$*\" | dd bs=1 count=40 2> /dev/null & sleep 0.1", "through `sh"),
    ];
    for (script, explanation) in failures {
        let run = check(&folder(&launcher(script, "")), "counter.pnml", &[]);
        assert!(run.status == 3 && run.stderr.contains(explanation), "{script}: {}", run.stderr);
    }
}

#[test]
fn a_lost_connection_is_a_lost_worker() {
    let folder = folder(&launcher(AFAR, ""));
    let race = start(&folder, "counter.pnml", &[]);
    wait_for_a_pause(&folder);
    eventually("the end of both connections", || {
        let is_pump = |process| fs::read(format!("/proc/{process}/comm")).is_ok_and(|name| name == b"cat\n");
        let all = processes(&folder);
        all.iter().filter(|each| is_pump(each.0)).for_each(|each| _ = kill(each.0, Signal::SIGKILL));
        all.is_empty().then_some(())
    });
    let run = finish(&folder, race);
    assert!(run.status == 3 && run.stderr.contains("was lost"), "{}", run.stderr);
}

#[test]
fn a_connection_that_falls_silent_is_given_up() {
    let folder = folder(&format!("patience = '100ms'\n{}", launcher("sleep 600", "")));
    let run = check(&folder, "counter.pnml", &[]);
    assert!(run.status == 3 && run.stderr.contains("no sign of life"), "{}", run.stderr);
}

#[test]
fn a_launcher_that_waits_for_a_machine_gets_no_signal() {
    let folder = folder(&launcher("trap 'touch disturbed' CONT; sleep 0.3; trap - CONT; eval \"$*\"", ""));
    assert_eq!(check(&folder, "table.pnml", &[]).status, 1);
    assert!(!folder.path("disturbed").exists());
}

#[test]
fn workers_go_elsewhere_when_a_machine_is_down() {
    let folder = folder(&[launcher("exit 255", "cores = 8"), launcher(AFAR, "cores = 1")].concat());
    let (status, output) = folder.json(&["check", "table.pnml", "-q", "one_safe", "--profile", "far.toml"]);
    assert_eq!((status, column(&output, "verdict")), (0, vec!["true"]));
}
