//! A campaign as a table by RFC 4180, with a row for each question.

use itertools::Itertools;

use super::record::{Answer, Record};

const HEADER: &str =
    "instance,family,examination,formula,value,expected,result,engine,seconds,run_seconds,fault";

pub(super) fn table(records: &[Record]) -> String {
    let mut rows = vec![HEADER.to_owned()];
    for record in records {
        rows.extend(record.answers.iter().map(|answer| row(record, answer)));
        rows.extend(record.answers.is_empty().then(|| row(record, &Answer::default())));
    }
    rows.join("\r\n") + "\r\n"
}

fn row(record: &Record, answer: &Answer) -> String {
    let result = match (&answer.value, &answer.expected) {
        (None, _) => "unknown",
        (_, None) => "unconfirmed",
        _ if answer.is_wrong() => "wrong",
        _ => "right",
    };
    let value = |value: &Option<String>| match value.as_deref().unwrap_or_default() {
        plain if plain.bytes().all(|byte| byte.is_ascii_alphanumeric()) => plain.to_owned(),
        other => text(other),
    };
    [
        text(&record.run.instance),
        text(&record.family),
        text(&record.run.examination),
        text(&answer.formula),
        value(&answer.value),
        value(&answer.expected),
        result.to_owned(),
        text(answer.engine.as_deref().unwrap_or_default()),
        answer.seconds.map(|seconds| seconds.to_string()).unwrap_or_default(),
        record.seconds.to_string(),
        text(&record.faults.iter().map(|fault| &fault.message).join("; ")),
    ]
    .join(",")
}

/// Quotes do not keep a spreadsheet from taking a cell for a formula, a number or a date. An apostrophe does.
fn text(cell: &str) -> String {
    let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    let is_figure = cell.contains(|each: char| each.is_ascii_digit())
        && cell.chars().all(|each| each.is_ascii_digit() || " .,:/-+%eE".contains(each));
    format!("\"{}{}\"", if is_formula || is_figure { "'" } else { "" }, cell.replace('"', "\"\""))
}
