//! An outcome in the few shapes that editors show.

use crate::{Outcome, Step, Trace, Verdict};

/// A longer trace loses its middle. The report has it all.
const MOST_STEPS_SHOWN: usize = 40;

/// One line of a trace, with the id of the transition that it fires.
pub(super) struct Line<'a> {
    pub transition: Option<&'a str>,
    pub text: String,
}

/// The sentences that follow the summary.
pub(super) fn details(outcome: &Outcome) -> impl Iterator<Item = String> {
    let why = (outcome.verdict == Verdict::Unknown).then(|| format!("Why: {}.", outcome.reason));
    why.into_iter().chain(outcome.explanation.iter().cloned()).chain(assumptions(outcome))
}

pub(super) fn assumptions(outcome: &Outcome) -> impl Iterator<Item = String> {
    outcome.assumptions.iter().map(|assumption| format!("Assumes: {assumption}."))
}

/// The logic, who answered, and why that can be trusted.
pub(super) fn grounds(outcome: &Outcome) -> String {
    let engine = outcome.engine.map(|engine| format!(", by {engine}")).unwrap_or_default();
    format!("{}{engine}: {}", outcome.logic, outcome.reason)
}

pub(super) fn trace_lines(trace: &Trace) -> Vec<Line<'_>> {
    let (stem, cycle) = trace.steps.split_at(trace.loop_start.unwrap_or(trace.steps.len()));
    let mut lines = Vec::new();
    flatten(stem, "", &mut lines);
    flatten(cycle, "for ever: ", &mut lines);
    for (number, line) in (1..).zip(&mut lines) {
        line.text.insert_str(0, &format!("step {number}, "));
    }
    if lines.len() > MOST_STEPS_SHOWN + 1 {
        let middle = MOST_STEPS_SHOWN / 2..lines.len() - MOST_STEPS_SHOWN / 2;
        let text = format!("{} more steps, which the report shows", middle.len());
        lines.splice(middle, [Line { transition: None, text }]);
    }
    lines
}

/// Editors show a flat list, so each step of a block says how often the block repeats.
fn flatten<'a>(steps: &'a [Step], repeats: &str, lines: &mut Vec<Line<'a>>) {
    for step in steps {
        match step {
            Step::Fire { id, .. } => {
                let text = format!("{repeats}{} ({})", step.heading(), step.effect());
                lines.push(Line { transition: Some(id), text });
            }
            Step::Block { steps, .. } => flatten(steps, &format!("{repeats}{}: ", step.heading()), lines),
        }
    }
}
