//! One `petrace batch` for each contestant, and what its results file says.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;

pub struct Campaign {
    pub name: String,
    /// For each question, its answer if it has one.
    pub runs: BTreeMap<Run, Vec<Option<Answer>>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct Run {
    pub path: String,
    pub examination: String,
    /// The same for all sizes, coloured or not.
    #[serde(rename = "family")]
    pub model: String,
}

#[derive(Deserialize)]
pub struct Answer {
    pub engine: String,
    pub seconds: f64,
}

#[derive(Deserialize)]
struct Record {
    #[serde(flatten)]
    run: Run,
    answers: Vec<serde_json::Value>,
}

impl Campaign {
    /// Does the runs that the folder lacks.
    pub fn conduct(
        folder: &Path,
        name: &str,
        seconds: &str,
        instances: &[String],
        options: &[&str],
    ) -> io::Result<Self> {
        let file = folder.join(name).with_extension("jsonl");
        let mut batch = Command::new(env!("CARGO_BIN_EXE_petrace"));
        batch.arg("batch").args(instances).args(["--exam", "all", "--time", seconds]).args(options);
        let status = batch.arg("--out").arg(&file).stdout(Stdio::null()).status()?;
        if !matches!(status.code(), Some(0 | 3)) {
            return Err(io::Error::other(format!("the campaign in {} ended with {status}", file.display())));
        }
        let mut runs = BTreeMap::new();
        for line in std::fs::read_to_string(file)?.lines() {
            let Record { run, answers } = serde_json::from_str(line)?;
            let decided = |answer: &serde_json::Value| {
                Answer::deserialize(answer).ok().filter(|_| !answer["value"].is_null())
            };
            runs.insert(run, answers.iter().map(decided).collect());
        }
        Ok(Self { name: name.to_owned(), runs })
    }

    /// Each with the position of its question.
    pub fn answers<'a>(&'a self, run: &Run) -> impl Iterator<Item = (usize, &'a Answer)> + use<'a> {
        let all = self.runs.get(run).into_iter().flatten().enumerate();
        all.filter_map(|(question, answer)| Some((question, answer.as_ref()?)))
    }
}
