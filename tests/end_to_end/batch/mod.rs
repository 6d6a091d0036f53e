//! Campaigns: their runs, their file, their summaries, and their jobs on a mock cluster.
#![cfg(target_os = "linux")]

mod resuming;
mod runs;
mod slurm;
mod summaries;

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::support::Folder;

const RESULTS: &str = "results.jsonl";
/// One worker a run keeps the tests quick.
const ONE_ENGINE: &str = "--engine search --jobs 1";

/// The arguments of a campaign that writes [`RESULTS`].
fn batch(words: &str) -> Vec<&str> {
    ["batch", "--out", RESULTS].into_iter().chain(words.split(' ')).collect()
}

fn quick_batch(words: &str) -> Vec<&str> {
    batch(words).into_iter().chain(ONE_ENGINE.split(' ')).collect()
}

/// `nets/Drain-PT-N.net` has N + 1 states, for each N below `count`.
fn drains(count: usize) -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("nets")).unwrap();
    (0..count)
        .fold(folder, |folder, tokens| folder.with(&format!("nets/Drain-PT-{tokens}.net"), drain(tokens)))
}

fn drain(tokens: usize) -> String {
    format!("net drain\ntr leak tank -> sink\npl tank ({tokens})\n")
}

fn text(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap_or_default()
}

fn records(folder: &Folder) -> Vec<Value> {
    text(folder, RESULTS).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn field<'a>(records: &'a [Value], name: &str) -> Vec<&'a str> {
    records.iter().map(|record| record[name].as_str().unwrap_or("null")).collect()
}

/// Each of [`drains`] has exactly one record of `StateSpace`, with the right count.
fn assert_drains_counted(folder: &Folder, count: usize) {
    let found = records(folder).into_iter().map(|record| {
        assert_eq!(record["faults"], Value::Array(Vec::new()));
        format!("{} {}", record["instance"], record["answers"][0]["value"])
    });
    let expected = (0..count).map(|tokens| format!(r#""Drain-PT-{tokens}" "{}""#, tokens + 1));
    assert_eq!(found.sorted().collect_vec(), expected.sorted().collect_vec());
}
