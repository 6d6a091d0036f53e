//! What the text of an oracle's file says. The fuzzer compiles this module with `record` alone.

use std::path::Path;

use itertools::Itertools;
use petrace_formats::{Diagnostic, Source};

use super::record::Run;

const NO_VALUE: [&str; 5] = ["?", "-1", "CANNOT_COMPUTE", "DO_NOT_COMPETE", "UNKNOWN"];
/// Some large values are rounded to five digits.
const ROUNDING_ERROR: f64 = 1e-4;

#[derive(PartialEq)]
pub(super) struct Expectation {
    pub label: String,
    /// `None` where the contest's tools did not agree.
    pub value: Option<String>,
}

/// The file is named after its run, or holds several, each after a header `INSTANCE EXAMINATION`.
pub(super) fn read(
    source: &Source,
    path: &Path,
    examinations: &[&str],
) -> Result<Vec<(Run, Vec<Expectation>)>, Diagnostic> {
    let mut named = run_of_file(path, examinations);
    let mut blocks: Vec<(Run, Vec<Expectation>)> = Vec::new();
    let mut end = 0;
    for line in source.text().split_inclusive('\n') {
        let span = end..end + line.trim_end().len();
        end += line.len();
        let refuse = |message: &str, help: &str| source.error(span.clone(), message, help);
        let no_header = || {
            let help = "begin with a line such as `Kanban-PT-00005 StateSpace`";
            refuse("this is neither an answer nor a header with an instance and an examination", help)
        };
        match line.split_whitespace().collect_vec()[..] {
            [] | ["CANNOT_COMPUTE" | "DO_NOT_COMPETE"] => {}
            ["FORMULA" | "STATE_SPACE", label, word, ..] => {
                let help = "write TRUE, FALSE, a number, inf, or ? for none";
                let value = value(word).ok_or_else(|| refuse(&format!("{word:?} is no answer"), help))?;
                blocks.extend(named.take().map(|run| (run, Vec::new())));
                let (_, answers) = blocks.last_mut().ok_or_else(no_header)?;
                answers.push(Expectation { label: label.to_owned(), value });
            }
            _ => {
                let run = named.take().or_else(|| run_of_header(line, examinations));
                blocks.push((run.ok_or_else(no_header)?, Vec::new()));
            }
        }
    }
    Ok(blocks)
}

/// An examination's suffix is its capitals: `SS`, `RD`, `CTLC`.
fn run_of(instance: &str, word: &str, examinations: &[&str]) -> Option<Run> {
    let is_meant =
        |name: &&str| *name == word || name.chars().filter(char::is_ascii_uppercase).eq(word.chars());
    Some(Run {
        instance: instance.to_owned(),
        examination: examinations.iter().copied().find(is_meant)?.to_owned(),
    })
}

fn run_of_file(path: &Path, examinations: &[&str]) -> Option<Run> {
    let (instance, suffix) = path.file_name()?.to_str()?.strip_suffix(".out")?.rsplit_once('-')?;
    run_of(instance, suffix, examinations)
}

fn run_of_header(line: &str, examinations: &[&str]) -> Option<Run> {
    let (instance, examination) = line.trim().rsplit_once(char::is_whitespace)?;
    run_of(instance.trim_end(), examination, examinations)
}

/// As a record spells it. `None` if the word makes no sense.
fn value(word: &str) -> Option<Option<String>> {
    let word = word.to_uppercase();
    match word.as_str() {
        none if NO_VALUE.contains(&none) => Some(None),
        "INF" | "+INF" => Some(Some("inf".to_owned())),
        "TRUE" | "FALSE" => Some(Some(word)),
        digits if is_whole(digits) => Some(Some(
            Some(digits.trim_start_matches('0')).filter(|rest| !rest.is_empty()).unwrap_or("0").to_owned(),
        )),
        other => scientific(other).is_some().then_some(Some(word)),
    }
}

fn is_whole(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The mantissa and the exponent of a number such as `4.0000E+0009`.
fn scientific(word: &str) -> Option<(f64, f64)> {
    let (mantissa, exponent) = word.split_once('E')?;
    let mantissa: f64 = mantissa.parse().ok()?;
    mantissa.is_finite().then_some((mantissa, exponent.parse::<i32>().ok()?.into()))
}

/// Counts have thousands of digits, so they are compared as text, unless the oracle has rounded.
pub(super) fn agree(expected: &str, value: &str) -> bool {
    match (scientific(expected), format!("0.{value}").parse::<f64>()) {
        (Some((mantissa, exponent)), Ok(fraction)) if is_whole(value) => {
            let scaled = fraction * 10_f64.powf(value.len() as f64 - exponent);
            (scaled - mantissa).abs() <= mantissa * ROUNDING_ERROR
        }
        _ => expected == value,
    }
}
