//! `petrace states`.

mod dead_markings;
mod explored;
mod graph_file;

use std::path::{Path, PathBuf};

use explored::{Explored, Limits};
use graph_file::{Format, GraphFile};
use petrace_formats::Model;
use petrace_model::Measure;
use serde_json::{Value, json};

use super::arguments::RaceOptions;
use super::console::Console;
use super::ends::EndOptions;
use super::status::Status;
use crate::narrator::words::{Words, counted};
use crate::output;
use crate::request::COUNT_NAMES;
use crate::{Checked, Input, InputError, Outcome, Request, Verdict};

#[derive(clap::Args)]
pub(super) struct Arguments {
    net: PathBuf,
    /// Write the reachability graph, or an unbounded net's coverability graph, as .dot, .json or .aut
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// List the dead markings, each with a shortest run to it
    #[arg(long)]
    deadlocks: bool,
    /// The most states that --graph and --deadlocks explore
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=1 << 31))]
    limit: u32,
    #[command(flatten)]
    ends: EndOptions,
    #[command(flatten)]
    options: RaceOptions,
}

pub(super) fn run(console: &mut Console, arguments: &Arguments) -> Result<(), InputError> {
    let Arguments { net, graph, ends, options, .. } = arguments;
    let format = graph.as_deref().map(Format::of).transpose()?;
    let request = options.apply(Request::states(Input::open(net)?))?;
    let (time, memory) = request.limits(request.planner()?.profile.memory);
    let limits = Limits { states: arguments.limit as usize, time, memory };
    let with_ends = arguments.deadlocks.then(|| ends.read(net, request.net.clone(), request.reader.clone()));
    let with_ends = with_ends.transpose()?;

    let Some(Checked { problem, outcomes, .. }) = count(console, request)? else { return Ok(()) };
    let model = &problem.model;
    let number =
        |measure: Measure| match &outcomes.iter().find(|each| Measure::ALL[each.index] == measure)?.verdict {
            Verdict::Number(digits) => Some(digits.parse().unwrap_or(usize::MAX)),
            _ => None,
        };
    if let Some((path, format)) = graph.as_deref().zip(format).filter(|_| !console.is_interrupted()) {
        let coverability = Explored::coverability(&model.net).filter(|_| number(Measure::States).is_none());
        let explored = coverability.unwrap_or_else(|| Explored::reachability(&model.net));
        write_graph(console, model, explored, limits, path, format)
            .unwrap_or_else(|error| console.refuse(&error));
    }
    if let Some(with_ends) = with_ends.filter(|_| !console.is_interrupted()) {
        // Where the health check would put in a token, its ends are those of another net.
        let proper_end = with_ends.proper_end.filter(|_| with_ends.model.net == model.net);
        dead_markings::list(console, model, proper_end.as_ref(), number(Measure::Deadlocks), limits);
    }
    Ok(())
}

/// Races for the counts, and prints them. `None` if the net could not be read in time.
fn count(console: &mut Console, request: Request) -> Result<Option<Checked>, InputError> {
    let mut counts = COUNT_NAMES.map(|_| Value::Null);
    let (mut outcomes, mut errors) = (Vec::new(), None);
    let checked = console.race_whole(request, |console, outcome| {
        if outcome.is_finding {
            return errors = Some(outcome);
        }
        console.note(Status::of(&outcome.verdict));
        let heading = outcome.name.replace('_', " ");
        if outcome.verdict == Verdict::Unknown {
            console.say(&entry(&heading, &format!("unknown: {}", outcome.reason)));
        } else {
            console.say(&entry(&heading, &outcome.verdict.to_string()));
            counts[outcome.index] = outcome.verdict.to_string().into();
        }
        outcomes.push(outcome);
    })?;

    COUNT_NAMES.into_iter().zip(counts).for_each(|(name, count)| console.record(name, || count));
    errors.iter().for_each(|outcome| note_errors(console, outcome));
    if let Some(growing) =
        outcomes.iter().map(|each| &each.unbounded_places).find(|places| !places.is_empty())
    {
        console.say(&entry("grows without limit", &growing.join(", ")));
        console.record("unbounded_places", || json!(growing));
    }
    if let Some(assumptions) = outcomes.iter().map(|each| &each.assumptions).max_by_key(|all| all.len()) {
        assumptions.iter().for_each(|assumption| console.say(&entry("assumes", assumption)));
        if !assumptions.is_empty() {
            console.record("assumptions", || json!(assumptions));
        }
    }
    Ok(checked.map(|checked| Checked { outcomes, ..checked }))
}

/// The counts stand either way, so the status is left alone.
fn note_errors(console: &mut Console, outcome: &Outcome) {
    let (occurs, text) = match outcome.verdict {
        Verdict::True => (Some(false), "none".to_owned()),
        Verdict::False => {
            let cause = outcome.summary.split_once(": ").map_or("", |parts| parts.1);
            (Some(true), format!("{cause}. What errs does not fire; `petrace check` shows the run"))
        }
        _ => (None, format!("unknown: {}", outcome.reason)),
    };
    console.say(&entry("run-time error", &text));
    console.record("run_time_error", || json!(occurs));
}

fn entry(heading: &str, text: &str) -> String {
    format!("{:23} {text}", format!("{heading}:"))
}

fn write_graph(
    console: &mut Console,
    model: &Model,
    mut graph: Explored,
    limits: Limits,
    path: &Path,
    format: Format,
) -> Result<(), InputError> {
    let cut = graph.explore(limits, |_| false);
    let file = GraphFile { words: Words::new(model), graph: &graph, is_complete: cut.is_none() };
    output::replace(path, file.text(format).as_bytes())?;

    let (kind, states, edges) = (graph.kind(), graph.state_count(), graph.all_edges().count());
    let size = format!("{} and {}", counted(states, "state"), counted(edges, "edge"));
    console.say(&entry(&format!("{kind} graph"), &format!("{size}, written to {}", path.display())));
    if let Some(cut) = cut {
        console.say(&entry("the graph was cut", &cut.to_string()));
        console.note(Status::Undecided);
    }
    console.record("graph", || {
        let (file, states, edges) = (path.to_string_lossy(), states.to_string(), edges.to_string());
        json!({ "file": file, "kind": kind, "states": states, "edges": edges, "complete": cut.is_none() })
    });
    Ok(())
}
