//! The parsers of the `petrace` crate. Each is compiled here from its own file, which spares building the engines.
#![allow(dead_code, reason = "only their reading is used")]

#[path = "../../../portfolio/cli/batch/contents.rs"]
mod contents;
#[path = "../../../portfolio/cli/batch/expectations.rs"]
mod expectations;
#[path = "../../../portfolio/lsp/frames.rs"]
mod frames;
#[path = "../../../portfolio/cli/batch/record.rs"]
mod record;
#[path = "../../../portfolio/trace/mod.rs"]
mod trace;

/// The real ones need the whole command line, and only serde reads them.
mod settings {
    pub type Settings = serde_json::Value;
}

use std::path::Path;

use super::{exercise, on_each_model, shown, text};

pub fn trace(bytes: &[u8]) -> bool {
    let Some(trace) = shown(trace::saved::read(&text(bytes), 1, None)) else { return false };
    assert!(trace.steps.iter().all(|step| step.heading().len() + step.effect().len() > 0));
    on_each_model(|model| trace.witness(model).ok().map(|witness| exercise::witness(&witness, model)))
}

/// What is left once a torn line is cut off must hold the same records.
pub fn results(bytes: &[u8]) -> bool {
    let parse = |bytes| contents::Contents::parse(Path::new("input"), bytes);
    let Some(read) = shown(parse(bytes)) else { return false };
    let mended = parse(&bytes[..read.sound as usize]).unwrap();
    assert!(mended.sound == read.sound && mended.runs == read.runs);
    true
}

pub fn oracle(bytes: &[u8]) -> bool {
    let examinations = ["StateSpace", "UpperBounds", "CTLCardinality"];
    let read = |name: &str| shown(expectations::read(&text(bytes), Path::new(name), &examinations));
    let Some(runs) = read("all.out").or_else(|| read("Toy-UB.out")) else { return false };
    for value in runs.iter().flat_map(|run| &run.1).filter_map(|each| each.value.as_ref()) {
        expectations::agree(value, "4000000000");
        assert!(expectations::agree(value, value));
    }
    true
}

pub fn frames(mut bytes: &[u8]) -> bool {
    std::iter::from_fn(|| frames::read_frame(&mut bytes)).count() > 0
}
