//! Results as JSON. Counts are decimal strings, since they outgrow 64 bits.

use serde_json::{Map, Value, json};

use crate::{InputError, Outcome, Step, Trace};

pub(super) const FORMAT_VERSION: u32 = 1;

/// JSON escapes only the first 32 control characters; a terminal obeys the others too.
pub(super) fn to_text(value: &Value) -> String {
    let mut text = String::new();
    for character in format!("{value:#}").chars() {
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

pub(super) fn outcome(outcome: &Outcome) -> Value {
    let mut result = json!({
        "file": outcome.file,
        "name": outcome.name,
        "verdict": outcome.verdict.to_string(),
        "logic": outcome.logic,
        "engine": outcome.engine,
        "seconds": outcome.seconds,
        "reason": outcome.reason,
        "assumptions": outcome.assumptions,
    });
    if let Some(run) = &outcome.trace {
        result["trace"] = trace(run, &outcome.unbounded_places);
    }
    result
}

fn trace(trace: &Trace, unbounded_places: &[String]) -> Value {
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
        Step::Fire { id, name, binding, times } => {
            let binding: Map<_, _> =
                binding.iter().map(|(variable, value)| (variable.clone(), value.clone().into())).collect();
            json!({ "id": id, "name": name, "binding": binding, "times": times.to_string() })
        }
        Step::Block { steps: block, times } => {
            json!({ "steps": steps(block), "times": times.map_or("unbounded".to_owned(), |times| times.to_string()) })
        }
    };
    list.iter().map(step).collect()
}
