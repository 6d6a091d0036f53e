//! The long run of the model-based tester: `cargo bench -- tester PAIRS [SEED] [processes]`.

use std::process::exit;

use crate::tester::{self, Venue};

pub fn run(arguments: &[String]) {
    let venue =
        if arguments.iter().any(|word| word == "processes") { Venue::Processes } else { Venue::InProcess };
    let numbers: Result<Vec<u32>, _> =
        arguments.iter().filter(|word| *word != "processes").map(|word| word.parse()).collect();
    let (pairs, seed) = match numbers.as_deref() {
        Ok(&[pairs]) => (pairs, 1),
        Ok(&[pairs, seed]) => (pairs, seed),
        _ => {
            eprintln!("usage: cargo bench -- tester PAIRS [SEED] [processes]");
            exit(2)
        }
    };
    match tester::run(pairs as usize, seed, venue) {
        Ok(summary) => println!("{summary}"),
        Err(report) => {
            eprintln!("{report}");
            exit(1)
        }
    }
}
