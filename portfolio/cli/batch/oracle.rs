//! Expected answers, as the contest publishes them: a file `INSTANCE-SUFFIX.out` for each run, with a header
//! line, and then answer lines as a tool prints them.
//!
//! Its labels are not the formulas' ids, which may hold a year. Its k-th answer belongs to the k-th id in
//! string order.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use petrace_formats::Source;
use rustc_hash::FxHashMap;

use super::record::{Record, Run};
use crate::InputError;
use crate::cli::console::Console;
use crate::cli::mcc;
use crate::words::listed;

const NO_VALUE: [&str; 5] = ["?", "-1", "CANNOT_COMPUTE", "DO_NOT_COMPETE", "UNKNOWN"];
/// Some large values are rounded to five digits.
const ROUNDING_ERROR: f64 = 1e-4;

#[derive(Default)]
pub(super) struct Oracle {
    runs: FxHashMap<Run, Vec<Expectation>>,
}

#[derive(PartialEq)]
struct Expectation {
    label: String,
    /// `None` where the contest's tools did not agree.
    value: Option<String>,
}

impl Oracle {
    pub fn read(paths: &[PathBuf]) -> Result<Self, InputError> {
        let mut oracle = Self::default();
        for file in paths.iter().map(|path| files(path)).flatten_ok() {
            oracle.read_file(&file?)?;
        }
        Ok(oracle)
    }

    /// A file may also hold several runs, each after a header `INSTANCE EXAMINATION`.
    fn read_file(&mut self, path: &Path) -> Result<(), InputError> {
        let source = Source::read(path)?;
        let mut named = run_of_file(path);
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
                _ => blocks
                    .push((named.take().or_else(|| run_of_header(line)).ok_or_else(no_header)?, Vec::new())),
            }
        }
        for (run, answers) in blocks {
            if self.runs.get(&run).is_some_and(|earlier| *earlier != answers) {
                let message =
                    format!("{path:?} has other answers for {:?} than were read before", run.to_string());
                return Err(InputError::usage(message, "give one oracle for each run"));
            }
            self.runs.insert(run, answers);
        }
        Ok(())
    }

    /// Notes the expected values in a record. False if the oracle has none that fit its questions.
    pub fn judge(&self, record: &mut Record) -> bool {
        let Some(expected) = self.runs.get(&record.run).filter(|each| !each.is_empty()) else { return false };
        let answers = &mut record.answers;
        if expected.iter().all(|each| answers.iter().any(|answer| answer.formula == each.label)) {
            for answer in answers {
                let own = expected.iter().find(|each| each.label == answer.formula);
                answer.expected = own.and_then(|each| each.value.clone());
            }
        } else if expected.len() == answers.len() && record.run.examination != "StateSpace" {
            let by_id = answers.iter_mut().sorted_by(|one, other| one.formula.cmp(&other.formula));
            by_id.zip(expected).for_each(|(answer, each)| answer.expected = each.value.clone());
        } else {
            return false;
        }
        true
    }

    /// Judges afresh, and says which runs it cannot. Those keep what their records expect.
    pub fn judge_all(&self, console: &Console, records: &mut [Record]) {
        let (mut absent, mut misfits) = (Vec::new(), Vec::new());
        for record in records {
            if !self.runs.is_empty() && !record.answers.is_empty() && !self.judge(record) {
                let is_there = self.runs.get(&record.run).is_some_and(|answers| !answers.is_empty());
                if is_there { &mut misfits } else { &mut absent }.push(&record.run);
            }
        }
        for (runs, trouble) in [(absent, "has no answers for"), (misfits, "does not fit the questions of")] {
            if !runs.is_empty() {
                console.warn("warning", &format!("the oracle {trouble} {}", listed(runs)));
            }
        }
    }
}

fn files(path: &Path) -> Result<Vec<PathBuf>, InputError> {
    let help = "name a folder of files such as Kanban-PT-00005-SS.out, unpacked";
    if !path.is_dir() && !path.to_string_lossy().ends_with("gz") {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map_ok(|entry| entry.path()).collect());
    let mut files: Vec<PathBuf> =
        entries.map_err(|error| InputError::usage(format!("cannot read {path:?}: {error}"), help))?;
    let is_hidden =
        |file: &Path| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    files.retain(|file| file.extension().is_some_and(|last| last == "out") && !is_hidden(file));
    files.sort();
    if files.is_empty() {
        Err(InputError::usage(format!("{path:?} has no .out file"), help))
    } else {
        Ok(files)
    }
}

/// An examination's suffix is its capitals: `SS`, `RD`, `CTLC`.
fn run_of(instance: &str, word: &str) -> Option<Run> {
    let is_meant =
        |name: &&str| *name == word || name.chars().filter(char::is_ascii_uppercase).eq(word.chars());
    Some(Run { instance: instance.to_owned(), examination: mcc::examinations().find(is_meant)?.to_owned() })
}

fn run_of_file(path: &Path) -> Option<Run> {
    let (instance, suffix) = path.file_name()?.to_str()?.strip_suffix(".out")?.rsplit_once('-')?;
    run_of(instance, suffix)
}

fn run_of_header(line: &str) -> Option<Run> {
    let (instance, examination) = line.trim().rsplit_once(char::is_whitespace)?;
    run_of(instance.trim_end(), examination)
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
