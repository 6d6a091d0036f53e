//! The real race: from files, through the command line, with a process for each engine.

use std::fs;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use petrace_formats::Model;
use petrace_formats::write::{self, Format};
use petrace_kit::to_formula_on;
use petrace_model::{Fairness, FairnessKind, Names, Query};
use serde_json::Value;

use super::Verdicts;
use super::case::Case;
use super::questions::GLOBAL_PROPERTIES;

/// In the order of the measures.
const COUNTS: [&str; 5] = ["states", "edges", "deadlocks", "max_tokens_in_place", "max_tokens_per_marking"];
/// Only an engine that was lucky in this process, and is not in its own, takes this long.
const TIME: &str = "1s";

/// Asks the questions whose verdict is expected, and gives those of the verdicts that the race confirmed.
pub fn race(case: &Case, expected: &Verdicts, folder: &Path) -> Result<Verdicts, String> {
    let asked = expected.iter().map(Option::is_some).collect_vec();
    let mut confirmed = vec![None; expected.len()];
    let arguments = write(case, &asked, folder);
    let failure = |fault: String| format!("`PETRACE_STRICT=1 petrace {}` {fault}", arguments.join(" "));
    let mut petrace = Command::new(env!("CARGO_BIN_EXE_petrace"));
    let run = petrace
        .args(&arguments)
        .arg("--json")
        .current_dir(folder)
        .env("PETRACE_STRICT", "1")
        .output()
        .unwrap();
    if !matches!(run.status.code(), Some(0 | 1 | 3)) {
        return Err(failure(format!("ends with {}: {}", run.status, String::from_utf8_lossy(&run.stderr))));
    }
    let output: Value = serde_json::from_slice(&run.stdout).unwrap();
    for (index, verdict) in
        expected.iter().enumerate().filter_map(|(index, each)| Some((index, each.as_ref()?)))
    {
        let mut results = output["results"].as_array().into_iter().flatten();
        let found = match case.queries[index] {
            Query::Count(measure) => output[COUNTS[measure as usize]].as_str(),
            _ => results
                .find(|each| each["name"] == format!("q{index}"))
                .and_then(|each| each["verdict"].as_str()),
        };
        match found {
            None | Some("unknown") => {}
            Some(found) if found == verdict.to_string() => confirmed[index] = Some(verdict.clone()),
            Some(found) => {
                return Err(failure(format!("says {found} to question {index}, which is {verdict}")));
            }
        }
    }
    Ok(confirmed)
}

/// Writes the net, the questions that are `asked` and the profile, and gives the arguments that check them.
pub fn write(case: &Case, asked: &[bool], folder: &Path) -> Vec<String> {
    let names = case.names();
    let net = write::write(&Model::new((*case.net).clone(), names.clone()), Format::Pnml).unwrap();
    assert!(!net.losses.iter().any(|loss| loss.changes_behaviour), "{:?}", net.losses);
    let queries = case.queries.iter().enumerate().filter(|(index, _)| asked[*index]);
    let properties =
        queries.flat_map(|(index, query)| statements(case, index, query, &names)).unique().join("");

    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("net.pnml"), net.text).unwrap();
    // With no property at all, the health check would run.
    fs::write(folder.join("net.props"), if properties.is_empty() { "EF true" } else { &properties }).unwrap();
    fs::write(folder.join("profile.toml"), case.setup.profile()).unwrap();
    let command = if matches!(case.queries.first(), Some(Query::Count(_))) { "states" } else { "check" };
    let (jobs, seed) = (case.setup.jobs, case.setup.seed);
    let line = format!("{command} net.pnml --profile profile.toml --jobs {jobs} --seed {seed} --time {TIME}");
    line.split(' ')
        .chain(case.setup.selection.iter().flat_map(|word| ["--engine", word]))
        .map(str::to_owned)
        .collect()
}

/// None for a question that cannot be written, such as a global property of some of the nodes.
fn statements(case: &Case, index: usize, query: &Query, names: &Names) -> Vec<String> {
    let assumption = |Fairness { kind, transitions }: &Fairness| {
        let kind = if *kind == FairnessKind::Weak { "weak" } else { "strong" };
        format!("{kind} fair \"{}\"\n", names.transitions[transitions[0]].id)
    };
    let (query, assumptions) = match query {
        Query::Ltl(formula, fairness) => (Query::Ltl(formula.clone(), Vec::new()), &fairness[..]),
        other => (other.clone(), &[][..]),
    };
    let global =
        GLOBAL_PROPERTIES.iter().find(|each| each.1.of(&case.net) == query).map(|each| each.0.to_owned());
    let property = global.or_else(|| to_formula_on(&case.net, &query, names));
    assumptions.iter().map(assumption).chain(property.map(|text| format!("q{index}: {text}\n"))).collect()
}
