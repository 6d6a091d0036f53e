//! The manual's transcripts are what petrace prints.
//!
//! A `text` block that opens with `# NAME` is saved as that file. A `console` block is a command with its output.
//! The commands of an `sh` block must not be refused.

use std::path::Path;
use std::process::Command;

use crate::support::{Folder, PETRACE, Run};

fn shell(folder: &Folder, script: &str) -> Run {
    let path =
        format!("{}:{}", Path::new(PETRACE).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("sh");
    command.args(["-c", &format!("exec 2>&1; {script}")]).current_dir(folder.0.path());
    command.env("PATH", path).env("PETRACE_STRICT", "1").env("LC_ALL", "C").output().unwrap().into()
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn assert_transcript(folder: &Folder, block: &str) {
    let (command, expected) = block.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
    assert_eq!(shell(folder, command).stdout, expected, "{command}");
}

#[test]
fn the_tutorial_runs_as_written() {
    let mut folder = Folder::new();
    for (language, block) in blocks(include_str!("../../docs/tutorial.md")) {
        match language {
            "text" => folder = folder.with(block.lines().next().unwrap().strip_prefix("# ").unwrap(), block),
            "console" => assert_transcript(&folder, block),
            _ => block
                .lines()
                .map(|line| shell(&folder, line))
                .for_each(|run| assert!(run.status <= 1, "{}", run.stdout)),
        }
    }
    for written in ["order.html", "order.dot", "order.pnml", "results.xml", "results.sarif"] {
        assert!(std::fs::read_to_string(folder.path(written)).unwrap().contains("receive"), "{written}");
    }
}

#[test]
fn the_readme_shows_what_petrace_prints() {
    let (_, block) = blocks(include_str!("../../README.md")).find(|block| block.0 == "console").unwrap();
    assert_transcript(&Folder::new(), &block.replace("examples/", ""));
}
