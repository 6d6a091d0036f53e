//! Results as JSON. Counts are decimal strings, since they outgrow 64 bits.

use petrace_formats::{Model, Node};
use serde_json::{Map, Value, json};

use crate::narrator::words::Words;
use crate::{InputError, Outcome, Step, Trace};

pub(super) const FORMAT_VERSION: u32 = 1;

pub(super) fn to_text(value: &Value) -> String {
    harmless(&format!("{value:#}"))
}

pub(super) fn to_line(value: &Value) -> String {
    harmless(&value.to_string())
}

/// JSON escapes only the first 32 control characters; a terminal obeys the others too.
fn harmless(json: &str) -> String {
    let mut text = String::new();
    for character in json.chars() {
        match character {
            '\u{7f}'..='\u{9f}' => text.push_str(&format!("\\u{:04x}", u32::from(character))),
            plain => text.push(plain),
        }
    }
    text
}

pub(super) fn error(error: &InputError) -> Value {
    json!({
        "message": error.message(),
        "file": error.file(),
        "line": error.line(),
        "column": error.column(),
        "help": error.help(),
    })
}

/// With `stable`, there is no time. The model is missing only if it could not be read in time.
pub(crate) fn outcome(outcome: &Outcome, model: Option<&Model>, stable: bool) -> Value {
    let mut result = json!({
        "file": outcome.file,
        "name": outcome.name,
        "verdict": outcome.verdict.to_string(),
        "logic": outcome.logic,
        "engine": outcome.engine,
        "seconds": (!stable).then_some(outcome.seconds),
        "reason": outcome.reason,
        "assumptions": outcome.assumptions,
        "severity": outcome.severity.word(),
        "health": outcome.is_finding,
        "summary": outcome.summary,
        "explanation": outcome.explanation,
    });
    if let Some(model) = model {
        let node = |&node: &Node| {
            let kind = if let Node::Place(_) = node { "place" } else { "transition" };
            json!({ "kind": kind, "id": model.label(node).id, "name": model.label(node).shown() })
        };
        result["nodes"] = outcome.subjects.iter().map(node).collect();
        let words = Words::new(model);
        for (place, bound) in &outcome.bounds {
            result["bounds"][words.place(*place)] = bound.to_string().into();
        }
    }
    super::certificates::add_to_json(&mut result, &outcome.assured);
    if let Some(run) = &outcome.trace {
        result["trace"] = trace(run, &outcome.unbounded_places);
    }
    if !outcome.other_traces.is_empty() {
        result["other_traces"] = outcome.other_traces.iter().map(|run| trace(run, &[])).collect();
    }
    result
}

pub(crate) fn trace(trace: &Trace, unbounded_places: &[String]) -> Value {
    let finite = trace.marking.iter().map(|(place, tokens)| (place.clone(), tokens.to_string().into()));
    let marking: Map<_, _> =
        finite.chain(unbounded_places.iter().map(|place| (place.clone(), "unbounded".into()))).collect();
    let mut result = json!({ "steps": steps(&trace.steps), "marking": marking });
    if let Some(start) = trace.loop_start {
        result["loop_start"] = start.into();
    }
    result
}

fn steps(list: &[Step]) -> Value {
    let step = |step: &Step| match step {
        Step::Fire { id, name, binding, times, changes, resets, description, .. } => {
            let mut written = json!({ "id": id, "name": name, "binding": texts(binding), "times": times.to_string(), "changes": texts(changes) });
            if !resets.is_empty() {
                written["resets"] = json!(resets);
            }
            if let Some(description) = description {
                written["description"] = json!(description);
            }
            add_instances(&mut written, step);
            written
        }
        Step::Block { steps: block, times } => {
            json!({ "steps": steps(block), "times": times.map_or("unbounded".to_owned(), |times| times.to_string()) })
        }
    };
    list.iter().map(step).collect()
}

/// Of a step in a reference net: its instance, and the transitions that fire with it.
pub(crate) fn add_instances(written: &mut Value, step: &Step) {
    let Step::Fire { instance: Some(instance), together, .. } = step else { return };
    let partner = |partner: &Step| match partner {
        Step::Fire { instance, id, name, binding, .. } => {
            json!({ "instance": instance, "id": id, "name": name, "binding": texts(binding) })
        }
        Step::Block { .. } => Value::Null,
    };
    written["instance"] = json!(instance);
    written["together"] = together.iter().map(partner).collect();
}

fn texts(pairs: &[(String, impl ToString)]) -> Map<String, Value> {
    pairs.iter().map(|(key, value)| (key.clone(), value.to_string().into())).collect()
}
