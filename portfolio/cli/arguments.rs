//! The commands and their options.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgAction, Args, Parser, Subcommand};
use petrace_config::built_in;

use crate::{Input, InputError, Request};

/// A portfolio model checker for Petri nets
#[derive(Parser)]
#[command(name = "petrace", version, after_help = EXIT_STATUS)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Log the race to stderr; twice for more
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
}

const EXIT_STATUS: &str = "Exit status: 0 everything holds, 1 something is violated, 2 bad usage or input, \
                           3 something is undecided, 4 internal fault, 130 interrupted.";

#[derive(Subcommand)]
pub(super) enum Command {
    /// Decide properties; with none, run the health check
    Check(super::check::Arguments),
    /// Check certificates against a net, and print what each proves
    Certify(super::certify::Arguments),
    /// Count states, edges and dead markings, and find the most tokens in a place and in a marking
    States(super::states::Arguments),
    /// Fire transitions by hand, at random, or from a saved trace
    Simulate(super::simulate::Arguments),
    /// Write a net as ISO PNML, .net, .lola, DOT or SVG
    Convert(super::convert::Arguments),
    /// Check again whenever a file is saved, and show what changed
    Watch(super::watch::Arguments),
    /// Serve an editor by the Language Server Protocol
    Lsp(super::lsp::Arguments),
    /// Show a net's features and invariants, and the race that `check` would run
    Info {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        options: RaceOptions,
    },
    /// Answer the Model Checking Contest's BK_EXAMINATION on the instance in this folder
    Mcc {
        /// Write a contest submission into this folder instead
        #[arg(long, value_name = "FOLDER")]
        pack: Option<PathBuf>,
        #[command(flatten)]
        options: RaceOptions,
    },
    /// Run the contest's examinations on many instances, here or on a Slurm cluster, and sum them up
    Batch(super::batch::Arguments),
    /// Print a script that completes petrace's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, for `man -l -`
    Manual,
    #[command(hide = true)]
    BatchRun,
    #[command(hide = true)]
    BatchJob { array: PathBuf, index: usize },
    #[command(hide = true)]
    Worker { engine: Option<String> },
}

#[derive(Args)]
pub(super) struct Files {
    /// Nets and files of properties, told apart by content
    #[arg(value_name = "FILE", required = true)]
    pub paths: Vec<PathBuf>,
    /// A property, such as 'AG !deadlock'; repeatable
    #[arg(short = 'q', long = "query", value_name = "FORMULA", allow_hyphen_values = true, value_parser = parse_formula)]
    pub formulas: Vec<String>,
    /// Run the health check, even if there are properties
    #[arg(long)]
    pub health: bool,
    /// A proper end for the health check, such as 'marking(done = 1)'; repeatable
    #[arg(long = "final", value_name = "CONDITION", allow_hyphen_values = true, value_parser = parse_formula)]
    pub finals: Vec<String>,
}

#[derive(Args)]
pub(super) struct RaceOptions {
    /// The time for each net, such as 30s or 5m [default: 60s]
    #[arg(long, value_parser = parse_time)]
    pub time: Option<Duration>,
    /// The memory for all processes, such as 4G [default: three quarters of what is available]
    #[arg(long, value_parser = parse_memory)]
    pub memory: Option<u64>,
    /// The cores to use [default: all]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Which engines race on which nets: default, contest, editor, or a TOML file
    #[arg(long, value_name = "NAME|FILE")]
    pub profile: Option<PathBuf>,
    /// Race only this engine or family; repeatable
    #[arg(long = "engine", value_name = "NAME")]
    pub engines: Vec<String>,
    /// Seed the engines' random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub reading: super::reading::ReadOptions,
}

impl RaceOptions {
    /// Sets on the request what the user gave, and leaves the rest as it is.
    pub fn apply(&self, mut request: Request) -> Result<Request, InputError> {
        request.reader = self.reading.reader()?;
        if let Some(time) = self.time {
            request = request.time(time);
        }
        if let Some(bytes) = self.memory {
            request = request.memory(bytes);
        }
        if let Some(jobs) = self.jobs {
            request = request.jobs(jobs);
        }
        if let Some(name) = &self.profile {
            request = request.profile(profile(name)?);
        }
        Ok(self.engines.iter().fold(request.seed(self.seed), Request::engine))
    }
}

/// A built-in profile, or else a file.
pub(super) fn profile(name: &Path) -> Result<Input, InputError> {
    let built_in = name.to_str().and_then(|name| Some(Input::text(name, built_in(name)?)));
    built_in.map_or_else(|| Input::open(name), Ok)
}

pub(super) fn parse_formula(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("write a formula, such as 'AG !deadlock'") } else { Ok(text.to_owned()) }
}

/// A bare number is in seconds.
pub(super) fn parse_time(text: &str) -> Result<Duration, String> {
    let time = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    time.ok_or_else(|| "write a time such as 500ms, 30s or 1h".to_owned())
}

pub(super) fn parse_memory(text: &str) -> Result<u64, String> {
    petrace_config::parse_memory(text)
        .ok_or_else(|| "write a size with its unit, such as 500M or 4G".to_owned())
}
