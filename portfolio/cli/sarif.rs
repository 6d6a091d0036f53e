//! Results in SARIF 2.1.0, which code-scanning services show beside the lines that they concern.

use itertools::Itertools;
use petrace_formats::{Node, Source};
use petrace_model::TransitionId;
use serde_json::{Value, json};

use super::prose;
use crate::problem::Problem;
use crate::{Checked, InputError, Outcome, Severity, Step};

const MOST_LOCATIONS: usize = 100;

pub(super) fn log(checks: &[Checked], errors: &[InputError]) -> Value {
    let outcomes = || {
        checks.iter().flat_map(|checked| checked.outcomes.iter().map(|outcome| (&*checked.problem, outcome)))
    };
    let rules = outcomes().map(|(_, outcome)| &outcome.name).unique().map(|name| json!({ "id": name }));
    // A service makes an alert of every result, so what holds gets none.
    let results = outcomes()
        .filter(|(_, outcome)| outcome.severity != Severity::Fine)
        .map(|(problem, outcome)| result(problem, outcome));
    let notification = |error: &InputError| {
        let locations = error.file().map(|file| location(file, error.line().zip(error.column())));
        json!({ "level": "error", "message": text(&format!("{}; {}", error.message(), error.help())), "locations": Vec::from_iter(locations) })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "petrace", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect_vec() } },
            "invocations": [{
                "executionSuccessful": errors.is_empty(),
                "toolExecutionNotifications": errors.iter().map(notification).collect_vec(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results.collect_vec(),
        }],
    })
}

fn result(problem: &Problem, outcome: &Outcome) -> Value {
    let at_node = |node: Node| in_source(&problem.source, problem.model.label(node).position.0);
    let written = outcome.site.as_ref().and_then(|site| {
        let mut files = problem.property_sources.iter().chain([&problem.source]);
        // What was given on the command line is in no file.
        files
            .find(|file| file.name() == site.file && !site.file.starts_with('-'))
            .map(|file| in_source(file, site.span.start))
    });
    let mut locations =
        written.into_iter().chain(outcome.subjects.iter().map(|&node| at_node(node))).take(MOST_LOCATIONS);
    let first = locations.next().unwrap_or_else(|| in_source(&problem.source, 0));

    let step = |step: &Step| {
        let Step::Fire { id, .. } = step else { return None };
        let transition: TransitionId = problem.model.names.transitions.position(|label| label.id == *id)?;
        let mut location = at_node(Node::Transition(transition));
        location["message"] = text(&format!("{}: {}", step.heading(), step.effect()));
        Some(json!({ "location": location }))
    };
    let flows = outcome.trace.iter().chain(&outcome.other_traces).filter_map(|trace| {
        let steps = firings(&trace.steps).into_iter().take(MOST_LOCATIONS).filter_map(step).collect_vec();
        (!steps.is_empty()).then(|| json!({ "threadFlows": [{ "locations": steps }] }))
    });
    json!({
        "ruleId": outcome.name,
        "level": match outcome.severity {
            Severity::Failure => "error",
            Severity::Undecided => "warning",
            Severity::Information | Severity::Fine => "note",
        },
        "message": text(&std::iter::once(outcome.summary.clone()).chain(prose::details(outcome)).join("\n")),
        "locations": [first],
        "relatedLocations": locations.unique_by(Value::to_string).collect_vec(),
        "codeFlows": flows.collect_vec(),
    })
}

/// Each block once.
fn firings(steps: &[Step]) -> Vec<&Step> {
    steps
        .iter()
        .flat_map(|step| if let Step::Block { steps, .. } = step { firings(steps) } else { vec![step] })
        .collect()
}

/// In a SARIF message, square brackets make a link and braces a placeholder.
fn text(plain: &str) -> Value {
    json!({ "text": plain.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}

fn in_source(source: &Source, offset: usize) -> Value {
    let spot = source.error(offset..offset, "", "");
    location(source.name(), spot.line().zip(spot.column()))
}

fn location(file: &str, position: Option<(usize, usize)>) -> Value {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let uri =
        format!("{scheme}{}", percent_encoding::utf8_percent_encode(file.trim_start_matches("./"), ESCAPED));
    let (line, column) = position.unwrap_or((1, 1));
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line, "startColumn": column } } })
}
