//! A campaign on a Slurm cluster: each run is one job of an array, and leaves its record in a shared folder.
//!
//! A job that has left the queue without a record was lost, whatever the cause, and its run is submitted
//! again. All that a later call needs to pick the jobs up is in the folder.

mod commands;
mod follower;
mod spool;

use std::num::NonZeroUsize;
use std::path::Path;

pub(super) use follower::follow;
use spool::Array;
pub(super) use spool::Spool;

use super::supervisor::supervise;
use crate::InputError;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Submit the runs to Slurm, as job arrays
    #[arg(long, requires = "paths")]
    pub slurm: bool,
    /// A further option for sbatch, such as --sbatch=--partition=long; repeatable
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, requires = "slurm")]
    #[arg(value_parser = commands::parse_sbatch_option)]
    sbatch: Vec<String>,
    /// How often a run whose job was lost is submitted again
    #[arg(long, value_name = "N", default_value_t = 2, requires = "slurm")]
    retries: u32,
    /// The most jobs to have in the queue at once [default: half of the cluster's MaxJobCount]
    #[arg(long, value_name = "N", requires = "slurm")]
    queue: Option<NonZeroUsize>,
}

/// What a job does on its node. When Slurm ends it with a signal, it exits without a record.
pub(in crate::cli) fn serve_job(folder: &Path, index: usize) -> Result<(), InputError> {
    let array = Array::read(folder)?;
    let no_such_run =
        || InputError::usage(format!("{folder:?} has no run {index}"), "let petrace submit its jobs");
    let assignment = array.open.get(&index).ok_or_else(no_such_run)?;
    // The campaign has seen the instance. So this is the node's fault, and another node may do better.
    if let Err(error) = std::fs::metadata(&assignment.location) {
        let message = format!("this node cannot read {:?}: {error}", assignment.location);
        return Err(InputError::usage(message, "put the instances on a file system that all nodes share"));
    }
    supervise(assignment, &array.terms, &|| false)?.map_or(Ok(()), |record| array.deliver(index, &record))
}
