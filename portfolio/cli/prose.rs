//! Results as plain text.

use itertools::Itertools;

use crate::{Outcome, Step, Trace};

/// A longer trace loses its middle, and a longer marking its end. JSON has both in full.
const MOST_LINES_SHOWN: usize = 40;
const MOST_PLACES_SHOWN: usize = 30;

/// The text with its control characters written out, so that a name cannot drive the terminal.
pub(super) fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

pub(super) fn outcome(outcome: &Outcome) -> Vec<String> {
    let Outcome { name, verdict, logic, seconds, .. } = outcome;
    let engine = outcome.engine.map(|engine| format!("{engine}, ")).unwrap_or_default();
    let mut lines = vec![format!("{name}: {verdict}  ({logic}, {engine}{seconds:.3} s)")];
    if outcome.engine.is_none() {
        lines.push(format!("  {}", outcome.reason));
    }
    lines.extend(outcome.assumptions.iter().map(|assumption| format!("  assumption: {assumption}")));
    lines.extend(outcome.trace.iter().flat_map(trace));
    if !outcome.unbounded_places.is_empty() {
        lines.push(format!("  grows without limit: {}", outcome.unbounded_places.join(", ")));
    }
    lines
}

fn trace(trace: &Trace) -> Vec<String> {
    let (stem, cycle) = trace.steps.split_at(trace.loop_start.unwrap_or(trace.steps.len()));
    let mut lines = Vec::new();
    if !stem.is_empty() {
        lines.push("  fire:".to_owned());
        lines.extend(shortened(steps(stem, 2)));
    }
    let place = |(place, tokens): &(String, u64)| {
        if *tokens == 1 { place.clone() } else { format!("{place} = {tokens}") }
    };
    let marking = match trace.marking.len() {
        0 => "no tokens".to_owned(),
        1..=MOST_PLACES_SHOWN => trace.marking.iter().map(place).join(", "),
        all => format!(
            "{} and {} more",
            trace.marking[..MOST_PLACES_SHOWN].iter().map(place).join(", "),
            all - MOST_PLACES_SHOWN
        ),
    };
    lines.push(format!(
        "  {}: {marking}",
        if stem.is_empty() { "in the initial marking" } else { "to reach" }
    ));
    if !cycle.is_empty() {
        lines.push("  then for ever:".to_owned());
        lines.extend(shortened(steps(cycle, 2)));
    }
    lines
}

fn steps(list: &[Step], depth: usize) -> Vec<String> {
    let indent = "  ".repeat(depth);
    let mut lines = Vec::new();
    for step in list {
        match step {
            Step::Fire { name, binding, times, .. } => {
                let values =
                    binding.iter().map(|(variable, value)| format!("{variable} = {value}")).join(", ");
                let binding = if binding.is_empty() { values } else { format!("({values})") };
                let times = if *times == 1 { String::new() } else { format!(", {times} times") };
                lines.push(format!("{indent}{name}{binding}{times}"));
            }
            Step::Block { steps: block, times } => {
                let times = times.map_or("as often as you like".to_owned(), |times| format!("{times} times"));
                lines.push(format!("{indent}{times}:"));
                lines.extend(steps(block, depth + 1));
            }
        }
    }
    lines
}

fn shortened(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES_SHOWN + 1 {
        let middle = MOST_LINES_SHOWN / 2..lines.len() - MOST_LINES_SHOWN / 2;
        let gap = format!("    ... {} more steps; --json has them all", middle.len());
        lines.splice(middle, [gap]);
    }
    lines
}
