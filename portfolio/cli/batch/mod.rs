//! `petrace batch`: a campaign of the contest's examinations on many instances.
//!
//! The results file is the campaign's whole state: a run without a record is still to do, and every summary
//! is computed from the records. Each run is a process of its own, on this machine or in a Slurm job.

mod campaign;
mod comparison;
mod contents;
mod csv;
mod expectations;
mod instances;
mod ledger;
mod oracle;
mod record;
mod report;
mod runner;
mod score;
mod settings;
mod slurm;
mod summary;
mod supervisor;

use std::path::{Path, PathBuf};

use campaign::Campaign;
use clap::builder::PossibleValuesParser;
use comparison::Comparison;
use instances::Assignment;
use itertools::Itertools;
use ledger::Ledger;
use oracle::Oracle;
use record::Record;
pub(super) use runner::serve as serve_run;
use settings::Terms;
use slurm::Spool;
pub(super) use slurm::serve_job;

use super::arguments::RaceOptions;
use super::console::Console;
use super::mcc;
use super::status::Status;
use crate::InputError;
use crate::output;

const ALL: &str = "all";

#[derive(clap::Args)]
#[command(after_help = EXIT_STATUS)]
pub(super) struct Arguments {
    /// Instances' folders or archives, plain nets, or folders of those; with none, only sum up the file
    #[arg(value_name = "PATH", requires = "examinations")]
    paths: Vec<PathBuf>,
    /// An examination, by its name in the contest; repeatable
    #[arg(long = "exam", value_name = "NAME", value_delimiter = ',', requires = "paths", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(mcc::examinations().chain([ALL])))]
    examinations: Vec<String>,
    /// The results, a line for each run; runs that are there already are not run again
    #[arg(long, value_name = "FILE.jsonl")]
    out: PathBuf,
    /// Expected answers: the contest's INSTANCE-SUFFIX.out files, or a folder of them; repeatable
    #[arg(long, value_name = "PATH")]
    oracle: Vec<PathBuf>,
    /// Compare with another campaign's results
    #[arg(long, value_name = "FILE.jsonl")]
    compare: Option<PathBuf>,
    /// Write a page with cactus plots
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write a table with a row for each question
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    cluster: slurm::Options,
    #[command(flatten)]
    options: RaceOptions,
}

const EXIT_STATUS: &str = "The limits are for each run, and the default profile is contest.\n\n\
    Exit status: 0 everything is answered, 1 an answer is wrong, 2 bad usage or input, \
    3 something is unanswered, 4 internal fault, 130 interrupted.";

pub(super) fn run(console: &mut Console, arguments: &Arguments) -> Result<(), InputError> {
    let oracle = Oracle::read(&arguments.oracle)?;
    for export in [&arguments.report, &arguments.csv].into_iter().flatten() {
        spare_results(export, &arguments.out)?;
    }
    let mut other = arguments.compare.as_deref().map(ledger::read).transpose()?;
    let (mut records, missing) = if arguments.paths.is_empty() {
        (ledger::read(&arguments.out)?, 0)
    } else {
        carry_out(console, arguments, &oracle)?
    };
    oracle.judge_all(console, &mut records);
    other.iter_mut().for_each(|records| oracle.judge_all(console, records));

    let name = arguments.out.display().to_string();
    let comparison = arguments.compare.as_ref().zip(other.as_ref()).map(|(path, other)| {
        Comparison::new([(name.clone(), &records[..]), (path.display().to_string(), &other[..])])
    });
    summary::show(console, &records, missing, comparison.as_ref());
    if let Some(path) = &arguments.report {
        output::replace(path, report::page(&name, &records, comparison.as_ref()).as_bytes())?;
    }
    if let Some(path) = &arguments.csv {
        output::replace(path, csv::table(&records).as_bytes())?;
    }
    Ok(())
}

/// Does the runs that have no record yet. Gives all records, and how many runs still lack one.
fn carry_out(
    console: &mut Console,
    arguments: &Arguments,
    oracle: &Oracle,
) -> Result<(Vec<Record>, usize), InputError> {
    let instances = instances::find(console, &arguments.paths)?;
    let wanted = instances::assign(&instances, &arguments.examinations);
    let on_cluster = arguments.cluster.slurm;
    let mut terms = Terms::new(&arguments.options, on_cluster)?;

    let ledger = Ledger::open(&arguments.out)?;
    let spool = Spool::beside(&arguments.out)?;
    let arrays = spool.arrays()?;
    if !on_cluster && !arrays.is_empty() {
        return Err(spool.in_use());
    }
    let recorded = ledger.records().iter().map(|record| &record.settings);
    let earlier = recorded.chain(arrays.iter().map(|array| &array.terms.settings)).collect_vec();
    terms.settings.continue_from(&earlier, &arguments.options, &arguments.out)?;
    instances::check_names(&instances, ledger.records())?;

    let mut campaign = Campaign::new(console, ledger, oracle, &wanted)?;
    let open = wanted.iter().filter(|each| !campaign.has(&each.run)).cloned().collect_vec();
    if on_cluster {
        slurm::follow(&mut campaign, &arguments.cluster, &terms, &spool, arrays, open)?;
    } else {
        run_here(&mut campaign, &terms, &open)?;
    }
    let missing = wanted.iter().filter(|each| !campaign.has(&each.run)).count();
    if missing > 0 {
        campaign.console.note(Status::Undecided);
    }
    Ok((campaign.records().to_vec(), missing))
}

fn run_here(campaign: &mut Campaign, terms: &Terms, open: &[Assignment]) -> Result<(), InputError> {
    for assignment in open {
        campaign.show_activity(&assignment.run.to_string());
        match supervisor::supervise(assignment, terms, &|| campaign.console.is_interrupted())? {
            Some(record) => campaign.enter(record)?,
            None => break,
        }
    }
    Ok(())
}

/// An export replaces its file, which must not cost anybody a campaign.
fn spare_results(export: &Path, out: &Path) -> Result<(), InputError> {
    let resolved = |path: &Path| {
        let absolute = std::path::absolute(path).ok()?;
        let to_be = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
        absolute.canonicalize().ok().or_else(to_be)
    };
    if resolved(export).is_some_and(|export| Some(export) == resolved(out)) || ledger::is_one(export) {
        let message = format!("{export:?} holds a campaign's results, which the export would replace");
        return Err(InputError::usage(message, "name another file for --report or --csv"));
    }
    Ok(())
}
