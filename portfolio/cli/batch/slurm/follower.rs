//! Keeping the queue filled, merging what the jobs deliver, and retrying what they do not.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::commands::{self, Queue};
use super::spool::{Array, Spool};
use crate::InputError;
use crate::cli::batch::campaign::Campaign;
use crate::cli::batch::instances::Assignment;
use crate::cli::batch::record::Run;
use crate::cli::batch::settings::Terms;
use crate::cli::batch::supervisor::GLANCE;
use crate::cli::prose::harmless;
use crate::narrator::words::counted;

/// The pause between two looks at the queue is a tenth of the time so far, within this range. Each look is
/// work for the controller, which the whole cluster shares.
const PAUSES: RangeInclusive<Duration> = Duration::from_millis(100)..=Duration::from_secs(30);
/// How long the controller may be out of reach.
const LONGEST_OUTAGE: Duration = Duration::from_secs(15 * 60);
/// How long a completed job's record may take to show on a network file system.
const LONGEST_DELIVERY: Duration = Duration::from_secs(90);
/// How long to keep fewer jobs after a refusal. The queue may have been full of others, which end.
const RESTRAINT: Duration = Duration::from_secs(10 * 60);
/// The reasons for pending that pass by themselves.
const USUAL_REASONS: [&str; 4] = ["None", "Priority", "Resources", "BeginTime"];

struct Follower<'a, 'b> {
    campaign: &'a mut Campaign<'b>,
    options: &'a Options,
    terms: &'a Terms,
    spool: &'a Spool,
    /// Zero if the cluster has no arrays.
    array_size: usize,
    most_queued: usize,
    /// When the cluster last had no room, and the fewer jobs to keep since.
    restraint: Option<(Instant, usize)>,
    arrays: Vec<Array>,
    waiting: VecDeque<Assignment>,
    losses: FxHashMap<Run, u32>,
    /// Since when a run's job has been complete, with no record to be seen.
    overdue: FxHashMap<Run, Instant>,
    last_contact: Instant,
    warned: FxHashSet<String>,
}

/// Returns when each open run has a record or was lost too often, or on an interrupt. After an error the
/// jobs go on, for the next call to pick up.
pub(in crate::cli::batch) fn follow(
    campaign: &mut Campaign,
    options: &Options,
    terms: &Terms,
    spool: &Spool,
    mut arrays: Vec<Array>,
    open: Vec<Assignment>,
) -> Result<(), InputError> {
    arrays.iter_mut().for_each(|array| array.open.retain(|_, each| !campaign.has(&each.run)));
    let submitted: FxHashSet<_> =
        arrays.iter().flat_map(|array| array.open.values()).map(|each| &each.run).collect();
    let waiting: VecDeque<_> = open.into_iter().filter(|each| !submitted.contains(&each.run)).collect();
    if submitted.is_empty() {
        spool.clear();
        if waiting.is_empty() {
            return Ok(());
        }
    } else {
        campaign
            .console
            .warn("note", &format!("picking up {} from an earlier call", counted(submitted.len(), "run")));
    }
    let limits = commands::limits().map_err(|message| {
        InputError::usage(harmless(&message), "run this where Slurm's commands work, such as on a login node")
    })?;
    spool.prepare()?;
    let mut follower = Follower {
        campaign,
        options,
        terms,
        spool,
        array_size: limits.array_size,
        most_queued: options.queue.map_or((limits.jobs / 2).max(1), NonZeroUsize::get),
        restraint: None,
        arrays,
        waiting,
        losses: FxHashMap::default(),
        overdue: FxHashMap::default(),
        last_contact: Instant::now(),
        warned: FxHashSet::default(),
    };
    let ending = follower.run();
    if follower.arrays.is_empty() {
        spool.clear();
    }
    ending
}

impl Follower<'_, '_> {
    fn run(&mut self) -> Result<(), InputError> {
        let started = Instant::now();
        while !self.is_interrupted() {
            self.look()?;
            self.submit()?;
            if self.arrays.is_empty() && self.waiting.is_empty() {
                return Ok(());
            }
            let next = Instant::now() + (started.elapsed() / 10).clamp(*PAUSES.start(), *PAUSES.end());
            while Instant::now() < next && !self.is_interrupted() {
                std::thread::sleep(GLANCE);
            }
        }
        self.cancel()
    }

    fn is_interrupted(&self) -> bool {
        self.campaign.console.is_interrupted()
    }

    fn warn_once(&mut self, message: String) {
        if self.warned.insert(message.clone()) {
            self.campaign.console.warn("warning", &message);
        }
    }

    /// The queue is read before the folder: a job that is over by then has delivered all that it will.
    fn look(&mut self) -> Result<(), InputError> {
        let queue = (!self.arrays.is_empty()).then(|| commands::queue(&self.arrays));
        self.merge()?;
        match queue {
            None => {}
            Some(Ok(queue)) => {
                self.last_contact = Instant::now();
                self.find_losses(&queue);
                self.show(&queue);
            }
            Some(Err(message)) if self.last_contact.elapsed() < LONGEST_OUTAGE => self.warn_once(message),
            Some(Err(message)) => {
                let help = "the jobs go on; when Slurm answers again, the same command picks them up";
                return Err(InputError::usage(harmless(&message), help));
            }
        }
        self.arrays.extract_if(.., |array| array.open.is_empty()).for_each(|array| array.remove());
        Ok(())
    }

    fn merge(&mut self) -> Result<(), InputError> {
        for array in &mut self.arrays {
            for (index, record) in array.delivered().into_iter().sorted_by_key(|&(index, _)| index) {
                self.campaign.enter(record)?;
                array.open.remove(&index);
            }
        }
        Ok(())
    }

    fn find_losses(&mut self, queue: &Queue) {
        let mut lost = Vec::new();
        for array in &mut self.arrays {
            let is_lost = |&index: &usize, assignment: &mut Assignment| match queue.job(&array.name, index) {
                Some(job) if job.state == "COMPLETED" => {
                    let since = self.overdue.entry(assignment.run.clone()).or_insert_with(Instant::now);
                    since.elapsed() > LONGEST_DELIVERY
                }
                job => job.is_none_or(|job| job.is_over()),
            };
            for (index, assignment) in array.open.extract_if(.., is_lost).collect_vec() {
                let state = queue.job(&array.name, index).map_or("no longer in the queue", |job| &job.state);
                let cause = match array.log(index) {
                    Some(line) if !line.is_empty() => format!("{state}, {line}"),
                    None if state == "FAILED" => {
                        format!("{state}, with no log: can the nodes write {:?}?", array.folder)
                    }
                    _ => state.to_owned(),
                };
                lost.push((assignment, cause));
            }
        }
        // An earlier call may have submitted a run again, before it was killed.
        let queued = self.arrays.iter().flat_map(|array| array.open.values());
        let mut seen_to: FxHashSet<_> = queued.map(|each| each.run.clone()).collect();
        for (assignment, cause) in lost {
            if !self.campaign.has(&assignment.run) && seen_to.insert(assignment.run.clone()) {
                self.retry(assignment, &cause);
            }
        }
    }

    fn retry(&mut self, assignment: Assignment, cause: &str) {
        self.overdue.remove(&assignment.run);
        let losses = self.losses.entry(assignment.run.clone()).or_default();
        let goes_on = *losses < self.options.retries;
        *losses = losses.saturating_add(1);
        let next = if goes_on { "submitting it again" } else { "giving it up for this call" };
        self.campaign.console.warn("warning", &format!("{} was lost ({cause}): {next}", assignment.run));
        self.waiting.extend(goes_on.then_some(assignment));
    }

    fn show(&mut self, queue: &Queue) {
        let running = queue.jobs().filter(|job| job.state == "RUNNING").count();
        let pending = queue.jobs().filter(|job| job.state == "PENDING").collect_vec();
        self.campaign.show_activity(&format!("{running} running, {} pending", pending.len()));
        for job in pending.into_iter().filter(|job| !USUAL_REASONS.contains(&job.reason.as_str())) {
            self.warn_once(format!("jobs are pending for this reason: {}", job.reason));
        }
    }

    fn submit(&mut self) -> Result<(), InputError> {
        while !self.waiting.is_empty() && !self.is_interrupted() {
            let queued: usize = self.arrays.iter().map(|array| array.open.len()).sum();
            let wanted = self.waiting.len().min(self.array_size.max(1));
            let restraint = self.restraint.filter(|(since, _)| since.elapsed() < RESTRAINT);
            let most_queued = restraint.map_or(self.most_queued, |(_, fewer)| fewer);
            let size = wanted.min(most_queued.saturating_sub(queued));
            // Waiting for some room saves an array for every job that ends.
            if size < wanted.min(most_queued.div_ceil(4)) {
                break;
            }
            let array = self.spool.add(self.terms, self.waiting.iter().take(size).cloned().collect())?;
            let Err(message) =
                commands::submit(self.spool, &array, self.array_size > 0, &self.options.sbatch)
            else {
                self.waiting.drain(..size);
                self.arrays.push(array);
                self.last_contact = Instant::now();
                continue;
            };
            // After a time-out, the controller may have taken the jobs all the same.
            _ = commands::cancel(&array);
            array.remove();
            // Only accounting could tell a user's own limit on jobs, so it is found by trial.
            let is_full =
                ["submit limit", "MaxSubmit", "temporarily"].iter().any(|words| message.contains(words));
            if is_full && queued + size > 1 {
                self.restraint = Some((Instant::now(), queued + size / 2));
            } else if queued > 0 {
                self.warn_once(message);
                break;
            } else {
                let help = "check --jobs, --memory and --time against the cluster, or name a partition or an \
                            account, as in --sbatch=--partition=NAME";
                return Err(InputError::usage(harmless(&message), help));
            }
        }
        Ok(())
    }

    /// Keeps what was finished. An array that cannot be cancelled stays, for the next call to pick up.
    fn cancel(&mut self) -> Result<(), InputError> {
        let failures = self.arrays.iter().map(|array| commands::cancel(array).err()).collect_vec();
        self.merge()?;
        for (array, failure) in std::mem::take(&mut self.arrays).into_iter().zip(failures) {
            match failure {
                None => array.remove(),
                Some(message) => {
                    self.warn_once(format!("{message}; the same command picks up the jobs that go on"));
                    self.arrays.push(array);
                }
            }
        }
        Ok(())
    }
}
