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

use super::expectations::{self, Expectation};
use super::record::{Record, Run};
use crate::InputError;
use crate::cli::console::Console;
use crate::cli::mcc;
use crate::narrator::words::listed;

#[derive(Default)]
pub(super) struct Oracle {
    runs: FxHashMap<Run, Vec<Expectation>>,
}

impl Oracle {
    pub fn read(paths: &[PathBuf]) -> Result<Self, InputError> {
        let mut oracle = Self::default();
        for file in paths.iter().map(|path| files(path)).flatten_ok() {
            oracle.read_file(&file?)?;
        }
        Ok(oracle)
    }

    fn read_file(&mut self, path: &Path) -> Result<(), InputError> {
        let examinations = mcc::examinations().collect_vec();
        for (run, answers) in expectations::read(&Source::read(path)?, path, &examinations)? {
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
