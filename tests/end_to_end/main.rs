//! Tests that run the real binary, with real workers.

mod bad_input;
mod ci_formats;
mod commands;
mod contest;
mod convert;
mod drawn_races;
mod editor;
mod examples;
mod explanations;
mod faults;
mod graphs;
mod health;
mod inputs;
mod launchers;
mod profiles;
mod random_races;
mod reference_nets;
mod report;
mod simulate;
mod subquestions;
mod support;
mod terminal;
#[path = "../tester/mod.rs"]
mod tester;
mod tutorial;
