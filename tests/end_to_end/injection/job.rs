//! What petrace is doing when the fault comes, and what it may leave behind.

use std::fs;

use petrace_kit::random::Rng;
use petrace_model::NetFeature;

use crate::random_races::{SIMPLIFY_FIRST, draw_problem};
use crate::support::{Folder, PETRACE, Run};

const GOOD_OLD_FILE: &str = "what an earlier run wrote\n";

/// Walks hold the cores for a while, so that others are paused or yet to start.
const SLOW: &str = r#"[[rule]]
name = "slow"
engines = [
  { engine = "walk", share = 2 }, { engine = "lasso" }, { engine = "search" }, { engine = "ctl" }, { engine = "ltl" },
  { engine = "saturation" },
]"#;

/// The commands that write a file, with how a whole one ends.
const WRITERS: [(&[&str], &str); 3] = [
    (&["convert", "net.pnml", "--output", "out.pnml"], "</pnml>"),
    (&["states", "net.pnml", "--time", "400ms", "--graph", "out.dot"], "\n}"),
    (&["simulate", "net.pnml", "--random", "50", "--save", "out.json"], "\n}"),
];

pub struct Job {
    pub folder: Folder,
    /// The last names the file that it writes.
    pub arguments: Vec<&'static str>,
    /// The verdicts on `q0`, `q1` and so on, if it checks.
    pub expected: Vec<String>,
    ending: &'static str,
}

impl Job {
    /// `launcher` is part of the profile.
    pub fn draw(rng: &mut Rng, may_only_write: bool, launcher: &str) -> Self {
        let (folder, mut expected) = draw_problem(rng, NetFeature::EVERY_ARC);
        let twin = format!(
            "{SLOW}\n[[outside]]\nname = 'twin'\ncommand = [{PETRACE:?}, 'mcc', '--jobs=1']\ntrusted = true\n\
             examinations = ['UpperBounds', 'CTLCardinality']"
        );
        let rules =
            ["extends = 'default'", "extends = 'contest'", SIMPLIFY_FIRST, SLOW, &twin][rng.usize(..5)];
        let profile = format!("patience = '200ms'\nfirst-turn = '10ms'\n{rules}\n{launcher}");

        let jobs = ["--jobs=1", "--jobs=2", "--jobs=4"][rng.usize(..3)];
        let check =
            ["check", "net.pnml", "--profile=mine.toml", "--time=400ms", jobs, "--report", "out.html"];
        let (arguments, ending) = if may_only_write && rng.bool() {
            expected.clear();
            WRITERS[rng.usize(..WRITERS.len())]
        } else {
            (&check[..], "</html>")
        };
        let folder = folder.with("mine.toml", profile).with(arguments[arguments.len() - 1], GOOD_OLD_FILE);
        Self { folder, arguments: arguments.to_vec(), expected, ending }
    }

    /// Gives the number of answers, if all are right and the file is whole.
    pub fn judge(&self, run: &Run) -> Result<usize, String> {
        let written = fs::read(self.folder.path(self.arguments[self.arguments.len() - 1])).unwrap();
        let is_old = written == GOOD_OLD_FILE.as_bytes();
        if !is_old && !written.trim_ascii_end().ends_with(self.ending.as_bytes()) {
            return Err("the file is torn".to_owned());
        } else if is_old && matches!(run.status, 0 | 1) {
            return Err("the file was not written".to_owned());
        }

        let answers: Vec<_> = run.stdout.lines().filter_map(answer).collect();
        if let Some((question, verdict)) = answers.iter().find(|it| self.expected[it.0] != it.1) {
            return Err(format!("q{question} is not {verdict}"));
        }
        let any_fails = self.expected.iter().any(|verdict| verdict == "false");
        if run.status == 0 && any_fails || run.status == 1 && !any_fails {
            return Err("the exit status is wrong".to_owned());
        }
        Ok(answers.len())
    }
}

/// From a line such as `ok    q3: at most 2  (bound, walk, 0.012 s)`.
fn answer(line: &str) -> Option<(usize, &str)> {
    let (tag, headline) = line.split_once("  (")?.0.split_once(" q")?;
    let (question, rest) = headline.split_once([' ', ':'])?;
    let verdict = match tag.trim_end() {
        "ok" => "true",
        "FAIL" => "false",
        "info" => rest.rsplit(' ').next()?,
        _ => return None,
    };
    Some((question.parse().ok()?, verdict))
}
