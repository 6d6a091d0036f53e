//! Slurm's own commands. None of them needs accounting.
//!
//! An array is known by its job name, which is on the disk before it is submitted. Its id would be lost
//! if petrace were killed while `sbatch` runs.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spool::{Array, Spool};
use crate::cli::batch::supervisor::OVERTIME;

/// Beyond a run's limit and its overtime: for starting, and for writing the record.
const SPARE_TIME: Duration = Duration::from_secs(30);
/// Beyond a run's memory and a twentieth of it, since the race measures its use only now and then.
const SPARE_MEGABYTES: u64 = 64;
/// The user's settings of these would hide jobs from us, or make a command wait.
const UNWANTED_VARIABLES: [&str; 4] = ["SQUEUE_", "SCANCEL_", "SBATCH_WAIT", "SBATCH_ARRAY_INX"];
/// With these, the jobs would not be the ones that petrace follows.
const REFUSED_OPTIONS: [(&str, &str, &str); 6] = [
    ("--clusters", "-M", "set SLURM_CLUSTERS to one cluster, so that all of Slurm's commands use it"),
    ("--array", "-a", "petrace makes the arrays, and --queue limits their jobs"),
    ("--job-name", "-J", "petrace knows its jobs by their names; use --comment"),
    ("--wait", "-W", "petrace waits for its jobs by itself"),
    ("--wrap", "--wrap", "petrace gives the script"),
    ("--test-only", "--test-only", "no job would run"),
];
const FINAL_STATES: [&str; 9] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
];

/// What the cluster allows.
pub(super) struct Limits {
    /// Zero if it has no arrays.
    pub array_size: usize,
    /// In the whole cluster's queue.
    pub jobs: usize,
}

pub(super) struct Job {
    pub state: String,
    /// Why it is pending.
    pub reason: String,
}

/// The jobs that Slurm still remembers, by name and index. One without an index stands for its whole array.
pub(super) struct Queue(FxHashMap<(String, Option<usize>), Job>);

impl Job {
    pub fn is_over(&self) -> bool {
        FINAL_STATES.contains(&self.state.as_str())
    }
}

impl Queue {
    pub fn job(&self, array: &str, index: usize) -> Option<&Job> {
        [Some(index), None].into_iter().find_map(|index| self.0.get(&(array.to_owned(), index)))
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.0.values()
    }
}

pub(super) fn limits() -> Result<Limits, String> {
    let configuration = call("scontrol", ["show".into(), "config".into()])?;
    let settings = configuration.lines().filter_map(|line| line.split_once('=')).collect_vec();
    let setting = |name| settings.iter().find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim());
    let number = |name| {
        setting(name)
            .and_then(|value| value.parse().ok())
            .ok_or_else(|| format!("scontrol does not show {name}"))
    };
    let mut parameters = setting("SchedulerParameters").unwrap_or_default().split(',');
    let tasks = parameters.find_map(|each| each.strip_prefix("max_array_tasks=")?.parse().ok());
    let array_size: usize = number("MaxArraySize")?;
    Ok(Limits {
        array_size: array_size.min(tasks.unwrap_or(usize::MAX)),
        jobs: number("MaxJobCount").unwrap_or(usize::MAX),
    })
}

pub(super) fn parse_sbatch_option(option: &str) -> Result<String, &'static str> {
    let name = option.split(['=', ' ']).next().unwrap_or_default();
    let refusal = REFUSED_OPTIONS.iter().find(|(long, short, _)| name == *long || name.starts_with(short));
    refusal.map_or_else(|| Ok(option.to_owned()), |&(_, _, help)| Err(help))
}

/// The user's own options come after ours, and so overrule them.
pub(super) fn submit(spool: &Spool, array: &Array, as_array: bool, extra: &[String]) -> Result<(), String> {
    let settings = &array.terms.settings;
    let megabytes = settings.memory.div_ceil(1 << 20);
    let mut options = vec![
        "--nodes=1".to_owned(),
        "--ntasks=1".to_owned(),
        format!("--cpus-per-task={}", settings.jobs),
        format!("--time={}", (settings.limit().saturating_add(OVERTIME + SPARE_TIME)).as_secs().div_ceil(60)),
        "--no-requeue".to_owned(),
        "--output=/dev/null".to_owned(),
        "--parsable".to_owned(),
        format!("--job-name={}", array.name),
    ];
    // Some clusters take memory only by the core, and sbatch refuses both ways at once.
    if !extra.iter().any(|option| option.starts_with("--mem-per-")) {
        options.push(format!("--mem={}M", megabytes + megabytes / 20 + SPARE_MEGABYTES));
    }
    options.extend(as_array.then(|| format!("--array=0-{}", array.open.len().saturating_sub(1))));
    let script = [spool.script(), spool.program(), array.folder.clone()].map(OsString::from);
    let id = call("sbatch", options.iter().chain(extra).map(OsString::from).chain(script))?;
    tracing::info!("submitted {} runs as job {}", array.open.len(), id.trim());
    Ok(())
}

/// The names are picked out here, since thousands of them would not fit into one argument.
pub(super) fn queue(arrays: &[Array]) -> Result<Queue, String> {
    let names: FxHashSet<_> = arrays.iter().map(|array| array.name.as_str()).collect();
    let options = ["--me", "--all", "--array", "--noheader", "--states=all", "--format=%j|%K|%T|%r"];
    let mut jobs = FxHashMap::default();
    for line in call("squeue", options.map(OsString::from))?.lines() {
        let Some((name, index, state, reason)) = line.trim().splitn(4, '|').collect_tuple() else { continue };
        let job = Job { state: state.to_owned(), reason: reason.to_owned() };
        let key = (name.to_owned(), index.parse().ok());
        if names.contains(name) && !(job.is_over() && jobs.contains_key(&key)) {
            jobs.insert(key, job);
        }
    }
    Ok(Queue(jobs))
}

pub(super) fn cancel(array: &Array) -> Result<(), String> {
    call("scancel", [format!("--name={}", array.name).into()]).map(drop)
}

/// Gives the output, or else the complaint. A terminal's Ctrl-C does not reach the command.
fn call(program: &str, arguments: impl IntoIterator<Item = OsString>) -> Result<String, String> {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if UNWANTED_VARIABLES.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
            command.env_remove(name);
        }
    }
    // The other commands must look where sbatch submits.
    command.envs(std::env::var_os("SBATCH_CLUSTERS").map(|cluster| ("SLURM_CLUSTERS", cluster)));
    let output = command.args(arguments).stdin(Stdio::null()).process_group(0).output();
    let output = output.map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr).split_whitespace().join(" ");
        return Err(format!("{program} failed ({}): {complaint}", output.status));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
