//! Tests that run the real binary, with real workers.

mod bad_input;
mod commands;
mod contest;
mod examples;
mod faults;
mod profiles;
mod random_races;
mod subquestions;
mod support;
