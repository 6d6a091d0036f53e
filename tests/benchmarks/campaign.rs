//! The long run of the model-based tester, as docs/testing.md describes it.

use std::num::NonZeroUsize;
use std::process::exit;
use std::time::Instant;

use crate::tester::{Campaign, Venue};

const USAGE: &str = "usage: cargo bench -- tester [pairs=N] [processes=N] [seed=N] [from=CASE] [threads=N]";

pub fn run(arguments: &[String]) {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get) as u32;
    let mut settings =
        [("pairs", 1_000_000), ("processes", 20_000), ("seed", 1), ("from", 0), ("threads", cores)];
    for argument in arguments {
        let given = argument.split_once('=').and_then(|(name, number)| {
            Some((settings.iter().position(|each| each.0 == name)?, number.parse().ok()?))
        });
        let Some((position, number)) = given else {
            eprintln!("{USAGE}");
            exit(2)
        };
        settings[position].1 = number;
    }
    let [pairs, processes, seed, mut first_case, threads] = settings.map(|each| each.1);

    // A real race is preceded by one in this process, so it takes later cases, which are no repeats.
    let parts = [(Venue::InProcess, pairs), (Venue::Processes, processes)];
    for (venue, pairs) in parts.into_iter().filter(|part| part.1 > 0) {
        let started = Instant::now();
        let campaign =
            Campaign { pairs: pairs as usize, seed, first_case, venue, threads: threads.max(1) as usize };
        let summary = campaign.run().unwrap_or_else(|report| {
            eprintln!("{report}");
            exit(1)
        });
        first_case += summary.cases;
        let venue = if venue == Venue::Processes { "through real processes" } else { "in this process" };
        println!("{summary}, {venue}, in {:.0} s\n", started.elapsed().as_secs_f64());
    }
}
