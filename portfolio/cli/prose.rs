//! Results as plain text.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::console::Console;
use crate::{Outcome, Severity, Step, Trace, Verdict};

/// A longer trace loses its middle, and a longer marking its end. JSON has both in full.
const MOST_LINES_SHOWN: usize = 40;
const MOST_PLACES_SHOWN: usize = 30;
/// Longer names of steps are not aligned.
const WIDEST_COLUMN: usize = 36;
const LONGEST_EFFECT: usize = 160;
const INDENT: &str = "      ";

/// The text with its control characters written out, so that a name cannot drive the terminal.
pub(crate) fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control()
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
        {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Prints the outcomes of one net.
pub(super) struct Printer {
    is_on: bool,
    stable: bool,
    /// The findings share their assumptions, and some share a trace: each is printed once.
    last_finding: Option<Outcome>,
    traces: Vec<Trace>,
}

impl Printer {
    pub fn new(is_on: bool, stable: bool) -> Self {
        Self { is_on, stable, last_finding: None, traces: Vec::new() }
    }

    pub fn print(&mut self, console: &mut Console, outcome: &Outcome) {
        if !self.is_on {
            return;
        }
        let mut shown = outcome.clone();
        let mut headline = outcome.summary.clone();
        if outcome.is_finding {
            let said =
                self.last_finding.replace(outcome.clone()).map(|last| last.assumptions).unwrap_or_default();
            let new =
                std::mem::take(&mut shown.assumptions).iter().filter(|each| !said.contains(each)).join("; ");
            if !new.is_empty() {
                console.say_tagged("note", Style::new().bold(), &format!("every finding assumes: {new}"));
            }
            if outcome
                .trace
                .as_ref()
                .is_some_and(|trace| self.traces.contains(trace) || trace.steps.is_empty())
            {
                shown.drop_traces();
                shown.unbounded_places.clear();
            }
            self.traces.extend(shown.trace.clone());
        } else {
            let race = outcome
                .engine
                .iter()
                .map(|&engine| engine.to_owned())
                .chain([format!("{:.3} s", outcome.seconds)]);
            let facts =
                std::iter::once(outcome.logic.to_owned()).chain(race.filter(|_| !self.stable)).join(", ");
            headline = format!("{headline}  ({facts})");
        }
        let (tag, style) = tag(outcome.severity);
        console.say_tagged(tag, style, &headline);
        details(&shown).iter().for_each(|line| console.say(&format!("{INDENT}{line}")));
    }
}

pub(crate) fn tag(severity: Severity) -> (&'static str, Style) {
    let (word, colour) = match severity {
        Severity::Failure => ("FAIL", AnsiColor::Red),
        Severity::Undecided => ("open", AnsiColor::Yellow),
        Severity::Information => ("info", AnsiColor::Cyan),
        Severity::Fine => ("ok", AnsiColor::Green),
    };
    (word, colour.on_default().bold())
}

/// All that follows the summary.
pub(crate) fn details(outcome: &Outcome) -> Vec<String> {
    let mut lines =
        outcome.assumptions.iter().map(|assumption| format!("Assumes: {assumption}.")).collect_vec();
    if outcome.verdict == Verdict::Unknown && outcome.severity == Severity::Undecided {
        lines.push(format!("Why: {}.", outcome.reason));
    }
    lines.extend(outcome.trace.iter().flat_map(|run| trace(run, &outcome.unbounded_places)));
    lines.extend(outcome.explanation.iter().cloned());
    for other in &outcome.other_traces {
        lines.push("Or:".to_owned());
        lines.extend(trace(other, &[]));
    }
    lines.extend(outcome.assured.sentences());
    lines
}

pub(super) fn trace(trace: &Trace, growing: &[String]) -> Vec<String> {
    let (stem, cycle) = trace.steps.split_at(trace.loop_start.unwrap_or(trace.steps.len()));
    let place = |(place, tokens): &(String, u64)| {
        if *tokens == 1 { place.clone() } else { format!("{place} = {tokens}") }
    };
    let marked = growing
        .iter()
        .map(|place| format!("{place} = unbounded"))
        .chain(trace.marking.iter().map(place))
        .collect_vec();
    let marking = match marked.len() {
        0 => "no tokens".to_owned(),
        1..=MOST_PLACES_SHOWN => marked.join(", "),
        all => format!("{} and {} more", marked[..MOST_PLACES_SHOWN].join(", "), all - MOST_PLACES_SHOWN),
    };
    let mut lines = table(stem, 1);
    lines.push(format!("{} {marking}", if stem.is_empty() { "At the start:" } else { "This leaves:" }));
    if !cycle.is_empty() {
        lines.push("Then for ever:".to_owned());
        lines.extend(table(cycle, stem.len() + 1));
    }
    lines
}

/// A numbered line for each step, with what it changes.
pub(super) fn table(steps: &[Step], first: usize) -> Vec<String> {
    let digits = (first + steps.len()).saturating_sub(1).to_string().len();
    let mut rows = Vec::new();
    steps
        .iter()
        .zip(first..)
        .for_each(|(step, number)| add_rows(step, format!("  {number:digits$}. "), &mut rows));
    if rows.len() > MOST_LINES_SHOWN + 1 {
        let middle = MOST_LINES_SHOWN / 2..rows.len() - MOST_LINES_SHOWN / 2;
        let gap = format!("  ... {} more; --json has them all", middle.len());
        rows.splice(middle, [(gap, String::new())]);
    }
    let widths = rows.iter().filter(|row| !row.1.is_empty()).map(|row| row.0.chars().count());
    let width = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
    let line = |(heading, effect): (String, String)| {
        let (shown, cut) = effect.split_at(effect.floor_char_boundary(LONGEST_EFFECT));
        format!("{heading:width$}   {shown}{}", if cut.is_empty() { "" } else { "..." }).trim_end().to_owned()
    };
    rows.into_iter().map(line).collect()
}

fn add_rows(step: &Step, lead: String, rows: &mut Vec<(String, String)>) {
    let Step::Block { steps, .. } = step else { return rows.push((lead + &step.heading(), step.effect())) };
    rows.push((format!("{lead}{}:", step.heading()), String::new()));
    steps.iter().for_each(|inner| add_rows(inner, " ".repeat(lead.len() + 2), rows));
}
