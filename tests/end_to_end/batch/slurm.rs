//! Campaigns on `mock-slurm`, which has no accounting. `tests/slurm/run` does the like on a real cluster.

use std::fs;
use std::process::{Child, Command};

use itertools::Itertools;
use nix::sys::signal::{Signal, kill};

use super::{RESULTS, assert_drains_counted, drains, quick_batch, records, text};
use crate::proc::{eventually, id};
use crate::support::{Folder, Run};

const CAMPAIGN: &str = "nets --exam StateSpace --slurm";
const SPOOL: &str = "results.jsonl.slurm";

fn cluster(nets: usize, configuration: &str) -> Folder {
    let folder = drains(nets).with("configuration", configuration);
    fs::create_dir(folder.path("bin")).unwrap();
    for name in ["sbatch", "squeue", "scancel", "scontrol"] {
        let mock = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/end_to_end/batch/mock-slurm");
        std::os::unix::fs::symlink(mock, folder.path("bin").join(name)).unwrap();
    }
    folder
}

fn command(folder: &Folder, more: &[&str]) -> Command {
    let mut command = folder.command(&[&quick_batch(CAMPAIGN), more].concat());
    let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).env("CLUSTER", folder.0.path());
    command
}

fn run(folder: &Folder, more: &[&str]) -> Run {
    command(folder, more).output().unwrap().into()
}

fn calls(folder: &Folder, program: &str) -> Vec<String> {
    text(folder, "calls").lines().filter(|line| line.starts_with(program)).map(str::to_owned).collect()
}

/// The indices that each call of `sbatch` asked for.
fn arrays(folder: &Folder) -> String {
    let indices = |call: &str| {
        call.split(' ').find_map(|word| word.strip_prefix("--array=")).unwrap_or("none").to_owned()
    };
    calls(folder, "sbatch").iter().map(|call| indices(call)).join(" ")
}

/// A campaign whose jobs are all submitted, and pending.
fn held(folder: &Folder) -> Child {
    fs::write(folder.path("hold"), "").unwrap();
    let campaign = command(folder, &[]).spawn().unwrap();
    eventually("a look at the queue", || calls(folder, "squeue").pop());
    campaign
}

#[test]
fn arrays_have_the_runs_limits_and_keep_to_the_clusters() {
    let folder =
        cluster(5, "MaxArraySize            = 3\nSchedulerParameters     = defer,max_array_tasks=2\n");
    let ended = run(&folder, &["--time", "90s", "--memory", "2000MiB", "--sbatch", "--partition=short"]);
    assert_eq!(ended.status, 0, "{}", ended.stderr);
    assert_drains_counted(&folder, 5);
    assert_eq!(arrays(&folder), "0-1 0-1 0-0");
    for option in ["--cpus-per-task=1 ", "--mem=2164M ", "--time=3 ", "--partition=short "] {
        assert!(calls(&folder, "sbatch")[0].contains(option), "{option}");
    }
    assert!(!folder.path(SPOOL).exists());
}

#[test]
fn the_queue_is_filled_only_as_far_as_it_may_be() {
    for (configuration, quota, expected) in [
        ("MaxArraySize = 0", "9", "none none none"),
        ("MaxArraySize = 9\nMaxJobCount = 4", "9", "0-1 0-0"),
        ("MaxArraySize = 9", "1", "0-2 0-0 0-0 0-0"),
    ] {
        let folder = cluster(3, configuration).with("quota", quota);
        assert_eq!(run(&folder, &[]).status, 0);
        assert_eq!(arrays(&folder), expected);
        assert_drains_counted(&folder, 3);
    }
}

#[test]
fn a_refusal_is_passed_on() {
    let folder = cluster(2, "MaxArraySize = 9");
    let refused = run(&folder, &["--sbatch=--partition=none"]);
    assert!(refused.status == 2 && refused.stderr.contains("invalid partition"), "{}", refused.stderr);
    assert!(arrays(&folder) == "0-1" && !folder.path(SPOOL).exists());
    let elsewhere = Run::from(command(&folder, &[]).env("PATH", "").output().unwrap());
    assert!(
        elsewhere.status == 2 && elsewhere.stderr.contains("cannot run scontrol"),
        "{}",
        elsewhere.stderr
    );
}

#[test]
fn the_users_options_cannot_hide_the_jobs_or_clash_with_ours() {
    let folder = cluster(1, "MaxArraySize = 9");
    for option in ["--clusters=other", "-Mother", "--array=1-3", "--job-name", "--wait"] {
        assert_eq!(run(&folder, &["--sbatch", option]).status, 2, "{option}");
    }
    assert_eq!(text(&folder, "calls"), "");
    assert_eq!(run(&folder, &["--sbatch=--mem-per-cpu=1G", "--sbatch=--wait-all-nodes=1"]).status, 0);
    assert!(!calls(&folder, "sbatch")[0].contains("--mem="));
}

#[test]
fn a_lost_run_is_retried_but_not_for_ever() {
    let folder = cluster(2, "MaxArraySize = 9").with("lose", "3");
    let first = run(&folder, &["--retries", "1"]);
    assert_eq!((first.status, records(&folder).len()), (3, 1), "{}", first.stderr);
    assert!(
        first.stderr.contains("Drain-PT-0 StateSpace was lost (NODE_FAIL): giving it up"),
        "{}",
        first.stderr
    );
    assert_eq!(run(&folder, &[]).status, 0);
    assert_eq!(arrays(&folder), "0-1 0-1 0-0");
    assert_drains_counted(&folder, 2);
}

#[test]
fn an_interrupt_cancels_the_jobs() {
    let folder = cluster(3, "MaxArraySize = 2");
    let campaign = held(&folder);
    kill(id(&campaign), Signal::SIGINT).unwrap();
    assert_eq!(Run::from(campaign.wait_with_output().unwrap()).status, 130);
    let name = |call: &String| call.split("name=").nth(1).unwrap().split(' ').next().unwrap().to_owned();
    let [submitted, cancelled] =
        ["sbatch", "scancel"].map(|program| calls(&folder, program).iter().map(name).collect_vec());
    assert_eq!(submitted, cancelled);
    assert!(text(&folder, RESULTS).is_empty() && !folder.path(SPOOL).exists());
}

#[test]
fn a_later_call_picks_up_the_jobs_even_through_an_outage() {
    let folder = cluster(3, "MaxArraySize = 2");
    let mut campaign = held(&folder);
    campaign.kill().unwrap();
    campaign.wait().unwrap();
    assert!(run(&folder, &["--time", "1"]).stderr.contains("has time 60"));
    assert!(folder.run(&quick_batch("nets --exam StateSpace")).stderr.contains("add --slurm"));

    let folder = folder.with("outage", "");
    let looks = calls(&folder, "squeue").len();
    let campaign = command(&folder, &[]).spawn().unwrap();
    eventually("failed looks", || (calls(&folder, "squeue").len() > looks + 2).then_some(()));
    ["hold", "outage"].iter().for_each(|file| fs::remove_file(folder.path(file)).unwrap());
    let ended = Run::from(campaign.wait_with_output().unwrap());
    assert!(ended.status == 0 && ended.stderr.contains("picking up 3 runs"), "{}", ended.stderr);
    assert_eq!(arrays(&folder), "0-1 0-0");
    assert_drains_counted(&folder, 3);
}

#[test]
fn paths_stay_text() {
    let folder = cluster(0, "MaxArraySize = 9");
    let odd = folder.path("it's \"100%j\" $(odd) \\ `too`");
    fs::create_dir_all(odd.join("nets")).unwrap();
    fs::write(odd.join("nets/%a 'b'.net"), super::drain(1)).unwrap();
    let ended = Run::from(command(&folder, &[]).current_dir(&odd).output().unwrap());
    assert!(ended.status == 0 && ended.stdout.starts_with("%a 'b' StateSpace: 4 of 4"), "{}", ended.stderr);
}
