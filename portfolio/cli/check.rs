//! `petrace check`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::arguments::{Files, RaceOptions};
use super::console::Console;
use super::prose::Printer;
use super::status::Status;
use super::{certificates, files, json, junit, sarif};
use crate::narrator::assurance::Wishes;
use crate::output;
use crate::{InputError, Outcome, Severity, report};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    files: Files,
    /// Show up to this many different counterexamples
    #[arg(long, value_name = "N", default_value = "1")]
    traces: NonZeroUsize,
    /// Print the same bytes on every run: the order asked, and no times or engine names
    #[arg(long)]
    stable: bool,
    /// Write a self-contained HTML page with the net, its traces and the race
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write a certificate of each verdict into this folder, for `petrace certify`
    #[arg(long, value_name = "DIR")]
    certificates: Option<PathBuf>,
    /// Wait for a second family of engines to give each verdict too
    #[arg(long)]
    cross_check: bool,
    /// How to print the results
    #[arg(long, default_value = "text", conflicts_with = "json")]
    pub format: Format,
    #[command(flatten)]
    options: RaceOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    /// The same as --json
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for test reports
    Junit,
}

pub(super) fn run(console: &mut Console, arguments: &Arguments) -> Result<(), InputError> {
    let &Arguments { traces, stable, format, .. } = arguments;
    let requests = files::requests(console, &arguments.files, &arguments.options).unwrap_or_else(|error| {
        console.refuse(&error);
        Vec::new()
    });
    let folder = arguments.certificates.as_deref().filter(|_| !requests.is_empty());
    let mut folder = folder.map(certificates::Folder::create).transpose()?;
    let several = requests.len() > 1;
    let (mut results, mut checks) = (Vec::new(), Vec::new());
    for mut request in requests {
        if console.is_interrupted() {
            break;
        }
        if several && format == Format::Text {
            console.say(&format!("{}:", request.net.name()));
        }
        request.wishes = Wishes { certificates: folder.is_some(), cross_check: arguments.cross_check };
        request.detail.work *= if stable { 20 } else { 1 };
        let (mut printer, mut outcomes, mut held) =
            (Printer::new(format == Format::Text, stable), Vec::new(), Vec::new());
        let raced = console.race_whole(request.traces(traces.get()), |console, mut outcome| {
            console.note(Status::of_outcome(&outcome));
            folder.iter_mut().for_each(|folder| folder.keep(console, &mut outcome));
            if stable {
                forget_the_race(&mut outcome);
            }
            // Whether a finding is the worst shows only at the end, unless it is a failure.
            if stable || outcome.is_finding && outcome.severity != Severity::Failure {
                held.push(outcome.clone());
            } else {
                printer.print(console, &outcome);
            }
            outcomes.push(outcome);
        });
        held.sort_by_key(|outcome| (outcome.is_finding.then_some(outcome.severity), outcome.index));
        held.iter().for_each(|outcome| printer.print(console, outcome));
        outcomes.sort_by_key(|outcome| outcome.index);
        for tally in certificates::tallies(&outcomes).iter().filter(|_| format == Format::Text) {
            console.say_tagged("note", anstyle::Style::new().bold(), tally);
        }
        match raced {
            Ok(checked) => {
                let model = checked.as_ref().map(|checked| &checked.problem.model);
                results.extend(
                    outcomes
                        .iter()
                        .filter(|_| console.wants_json())
                        .map(|each| json::outcome(each, model, stable)),
                );
                checks.extend(checked.map(|checked| crate::Checked { outcomes, ..checked }));
            }
            Err(error) => console.refuse(&error),
        }
    }

    console.record("results", || results.into());
    if let Some(Err(error)) =
        arguments.report.as_ref().map(|path| output::replace(path, report::html(&checks).as_bytes()))
    {
        console.refuse(&error);
    }
    match format {
        Format::Sarif => console.write(&json::to_text(&sarif::log(&checks, console.errors()))),
        Format::Junit => console.write(&junit::suites(&checks, console.errors())),
        Format::Text | Format::Json => {}
    }
    Ok(())
}

/// Drops whatever depends on which engine was the quicker.
fn forget_the_race(outcome: &mut Outcome) {
    (outcome.engine, outcome.seconds) = (None, 0.0);
    outcome.assured.forget_the_race();
    outcome.reason = match outcome.verdict {
        crate::Verdict::Unknown => outcome.reason.split(" (").next().unwrap_or_default().to_owned(),
        _ => outcome.summary.clone(),
    };
}
