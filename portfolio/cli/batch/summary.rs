//! A campaign's summary, as text or JSON, and its exit status.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::comparison::Comparison;
use super::record::{Answer, FaultKind, Record, Run, rounded};
use super::score::{Grouping, Tally};
use crate::cli::console::Console;
use crate::cli::prose::harmless;
use crate::cli::status::Status;
use crate::narrator::words::counted;

const COLUMNS: [&str; 7] = ["runs", "asked", "answered", "unconfirmed", "wrong", "points", "by family"];
const WINNERS_IN_A_ROW: usize = 3;
/// A count can have thousands of digits.
const LONGEST_VALUE: usize = 40;

/// `missing` runs were wanted, and have no record.
pub(super) fn show(
    console: &mut Console,
    records: &[Record],
    missing: usize,
    comparison: Option<&Comparison>,
) {
    let total = Tally::of(records);
    console.note(status(records, &total, console.is_strict()));
    if comparison.is_some_and(|comparison| !comparison.disagreements.is_empty()) {
        console.note(Status::Violated);
    }
    if console.wants_json() {
        return record_json(console, records, missing, comparison);
    }
    let mut paragraphs = Vec::new();
    if !records.is_empty() {
        paragraphs.extend(Grouping::BOTH.map(|grouping| table(grouping, records, &total)));
        paragraphs.push(
            [format!("won by: {}", winners(&total, usize::MAX))]
                .into_iter()
                .chain(conditions(records))
                .collect(),
        );
    }
    paragraphs.push(troubles(records));
    paragraphs.extend(comparison.map(compared));
    let Tally { runs, asked, answered, wrong, faults, .. } = total;
    let mut last = format!(
        "{}: {answered} of {asked} answered, {wrong} wrong, {faults} with a fault",
        counted(runs, "run")
    );
    last.extend((missing > 0).then(|| format!("; {missing} still to do, by the same command")));
    paragraphs.push(vec![last]);
    for paragraph in paragraphs.iter().filter(|lines| !lines.is_empty()) {
        console.say("");
        paragraph.iter().for_each(|line| console.say(line));
    }
}

fn status(records: &[Record], total: &Tally, is_strict: bool) -> Status {
    let of_faults = records.iter().flat_map(|record| &record.faults).map(|fault| match fault.kind {
        FaultKind::Input => Status::BadInput,
        FaultKind::Internal => Status::Fault,
        FaultKind::Engine if is_strict => Status::Fault,
        FaultKind::Engine | FaultKind::Killed => Status::AllHolds,
    });
    let of_answers = match total {
        Tally { wrong: 1.., .. } => Status::Violated,
        _ if total.answered < total.asked => Status::Undecided,
        _ => Status::AllHolds,
    };
    of_faults.fold(of_answers, Status::max)
}

fn table(grouping: Grouping, records: &[Record], total: &Tally) -> Vec<String> {
    let row = |name: &str, tally: &Tally| {
        let counts = [tally.runs, tally.asked, tally.answered, tally.unconfirmed, tally.wrong];
        let points = [tally.points, tally.family_points].map(|points| format!("{points:.1}"));
        let figures = counts.map(|count| count.to_string()).into_iter().chain(points);
        [harmless(name)].into_iter().chain(figures).chain([winners(tally, WINNERS_IN_A_ROW)]).collect_vec()
    };
    let headings = [grouping.word()].into_iter().chain(COLUMNS).chain(["won by"]);
    let mut rows = vec![headings.map(str::to_owned).collect_vec()];
    rows.extend(grouping.split(records).into_iter().map(|(name, group)| row(name, &Tally::of(group))));
    rows.push(row("total", total));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = (0..=COLUMNS.len()).map(width).collect_vec();
    let aligned = |(column, cell): (usize, &String)| match widths.get(column) {
        Some(&width) if column == 0 => format!("{cell:width$}"),
        Some(&width) => format!("{cell:>width$}"),
        None => cell.clone(),
    };
    rows.iter().map(|row| row.iter().enumerate().map(aligned).join("  ").trim_end().to_owned()).collect()
}

pub(super) fn winners(tally: &Tally, most: usize) -> String {
    tally.winners.iter().take(most).map(|(engine, wins)| format!("{engine} {wins}")).join(", ")
}

/// The releases and the settings that the runs had: one line, unless files were joined or a release came out.
pub(super) fn conditions<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<String> {
    records
        .into_iter()
        .map(|record| format!("petrace {}; {}", record.petrace, record.settings))
        .unique()
        .collect()
}

fn wrong_answers(records: &[Record]) -> impl Iterator<Item = (&Run, &Answer)> {
    let answers = records.iter().flat_map(|record| record.answers.iter().map(|answer| (&record.run, answer)));
    answers.filter(|(_, answer)| answer.is_wrong())
}

/// A line for each wrong answer, and then for each fault.
pub(super) fn troubles(records: &[Record]) -> Vec<String> {
    let wrong = wrong_answers(records).map(|(run, answer)| {
        format!("WRONG {run} {}: {}, expected {}", answer.formula, claim(answer), shortened(&answer.expected))
    });
    let faults = records.iter().flat_map(|record| {
        record.faults.iter().map(|fault| format!("FAULT {}: {}", record.run, fault.message))
    });
    wrong.chain(faults).collect()
}

pub(super) fn disagreements(comparison: &Comparison) -> Vec<String> {
    let line = |(run, [one, other]): &(&Run, [&Answer; 2])| {
        format!("DISAGREE {run} {}: {}, against {}", one.formula, claim(one), claim(other))
    };
    comparison.disagreements.iter().map(line).collect()
}

fn claim(answer: &Answer) -> String {
    format!("{} by {}", shortened(&answer.value), answer.engine.as_deref().unwrap_or("no engine"))
}

fn shortened(value: &Option<String>) -> String {
    let value = value.as_deref().unwrap_or_default();
    match value.char_indices().nth(LONGEST_VALUE) {
        Some((cut, _)) => format!("{}… ({} digits)", &value[..cut], value.len()),
        None => value.to_owned(),
    }
}

fn compared(comparison: &Comparison) -> Vec<String> {
    let mut lines =
        vec![format!("the campaigns have {} in common", counted(comparison.sides[0].len(), "run"))];
    for ((name, side), alone) in comparison.names.iter().zip(&comparison.sides).zip(comparison.alone()) {
        let Tally { answered, wrong, points, seconds, .. } = Tally::of(side.iter().copied());
        lines.push(format!(
            "{name}: {answered} answered, {alone} of them by it alone, {wrong} wrong, {points:.1} points, {seconds:.1} s"
        ));
    }
    lines.extend(disagreements(comparison));
    lines
}

fn record_json(console: &mut Console, records: &[Record], missing: usize, comparison: Option<&Comparison>) {
    console.record("total", || tally_json(&Tally::of(records)));
    console.record("missing", || missing.into());
    for (key, grouping) in ["examinations", "families"].into_iter().zip(Grouping::BOTH) {
        let groups = grouping.split(records).into_iter();
        console.record(key, || groups.map(|(name, group)| (name, tally_json(&Tally::of(group)))).collect());
    }
    let wrong = wrong_answers(records).map(|(run, answer)| about(run, json!(answer)));
    console.record("wrong", || wrong.collect());
    let faults =
        records.iter().flat_map(|record| record.faults.iter().map(|fault| about(&record.run, json!(fault))));
    console.record("faults", || faults.collect());
    if let Some(comparison) = comparison {
        let side = |side: usize| {
            let total = tally_json(&Tally::of(comparison.sides[side].iter().copied()));
            json!({ "file": comparison.names[side], "alone": comparison.alone()[side], "total": total })
        };
        let disagreements = comparison
            .disagreements
            .iter()
            .map(|(run, answers)| about(run, json!({ "answers": answers })))
            .collect_vec();
        console.record(
            "comparison",
            || json!({ "campaigns": [side(0), side(1)], "disagreements": disagreements }),
        );
    }
}

fn about(run: &Run, mut object: Value) -> Value {
    object["instance"] = run.instance.as_str().into();
    object["examination"] = run.examination.as_str().into();
    object
}

fn tally_json(tally: &Tally) -> Value {
    let engines: Map<_, _> =
        tally.winners.iter().map(|&(engine, wins)| (engine.to_owned(), wins.into())).collect();
    json!({
        "runs": tally.runs,
        "asked": tally.asked,
        "answered": tally.answered,
        "unconfirmed": tally.unconfirmed,
        "wrong": tally.wrong,
        "faults": tally.faults,
        "seconds": rounded(tally.seconds),
        "points": tally.points,
        "family_points": tally.family_points,
        "engines": engines,
    })
}
