//! The fault injector. Each seed draws a job, a fault and a moment; whatever happens, there must be no wrong
//! answer, no hang, no orphan, and no half-written file in place of a good one.
//!
//! `PETRACE_SEEDS=25` gives 1,000 runs. docs/testing.md says how to add real cgroups.
#![cfg(target_os = "linux")]

mod fault;
mod job;

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use petrace_kit::random::{Rng, seeds};

use self::fault::Fault;
use self::job::Job;
use crate::proc::{assert_all_end, eventually};
use crate::support::Run;

#[derive(Debug, Default)]
struct Tally {
    runs: usize,
    /// Those in which the fault showed: by the status, a message or a missing answer.
    felt: usize,
    right_answers: usize,
}

#[test]
fn no_fault_brings_a_wrong_answer_a_hang_an_orphan_or_a_torn_file() {
    let mut tallies = BTreeMap::<Fault, Tally>::new();
    for (seed, &fault) in seeds(40).zip(Fault::ALL.iter().cycle()) {
        let tally = tallies.entry(fault).or_default();
        let attempt = std::panic::catch_unwind(|| run(seed, fault));
        let (right_answers, was_felt) = attempt.unwrap_or_else(|_| panic!("seed {seed}, {fault:?}"));
        tally.runs += 1;
        tally.felt += usize::from(was_felt);
        tally.right_answers += right_answers;
    }
    tallies.iter().for_each(|(fault, tally)| println!("{fault:?}: {tally:?}"));
    assert!(tallies.values().any(|tally| tally.felt > 0 && tally.right_answers > 0));
}

/// Gives the number of answers, and whether the fault showed.
fn run(seed: u64, fault: Fault) -> (usize, bool) {
    let rng = &mut Rng::with_seed(seed);
    let launcher = fault.launcher(rng);
    let job = Job::draw(rng, fault.may_hit_a_writer(), &launcher);
    let (folder, scratch) = (&job.folder, job.folder.path("tmp"));
    fs::create_dir(&scratch).unwrap();
    for open_to_all in [folder.0.path(), &scratch] {
        fs::set_permissions(open_to_all, Permissions::from_mode(0o777)).unwrap();
    }

    let mut trap = fault.lay(rng);
    let mut command = trap.command();
    command
        .args(&job.arguments)
        .current_dir(folder.0.path())
        .env("MARK", folder.0.path())
        .env("TMPDIR", &scratch);
    let mut child = command.spawn().unwrap();
    trap.spring(&mut child, folder);
    eventually("the end of the run", || child.try_wait().unwrap());
    assert_all_end(folder);

    let run = Run::from(child.wait_with_output().unwrap());
    let told = format!("{:?} exits {}\n{}{}", job.arguments, run.status, run.stdout, run.stderr);
    assert!(matches!(run.status, 0..=3 | 130) || fault.may_kill_the_parent() && run.status == -1, "{told}");
    assert!(!run.stderr.contains("panicked"), "{told}");
    // A keeper that is killed as it starts may leave its folder, but nothing in it.
    assert!(
        fs::read_dir(&scratch).unwrap().all(|left| fs::remove_dir(left.unwrap().path()).is_ok()),
        "{told}"
    );
    let answers = job.judge(&run).unwrap_or_else(|complaint| panic!("{complaint}: {told}"));
    (answers, run.status > 1 || run.status < 0 || !run.stderr.is_empty() || answers < job.expected.len())
}
