//! Tests that run the real binary, with real workers.

mod bad_input;
mod batch;
mod certificates;
mod ci_formats;
mod commands;
mod contest;
mod convert;
mod drawn_races;
mod editor;
mod examples;
mod explanations;
mod faults;
mod fuzz_inputs;
mod graphs;
mod health;
mod helena;
mod injection;
mod inputs;
mod launchers;
mod limits;
mod long_races;
mod outside;
mod profiles;
mod random_races;
mod reference_nets;
mod released;
mod report;
mod schema;
mod simulate;
mod stores;
mod subquestions;
mod support;
mod terminal;
#[path = "../tester/mod.rs"]
mod tester;
mod tutorial;
