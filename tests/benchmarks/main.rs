//! The benchmarks: `cargo bench`, or `cargo bench -- editor` for one group. Each figure but those of `scaling` and
//! `stores` is the median of several runs, and each run's answer is checked.

mod campaign;
mod editor;
mod scaling;
mod stores;
#[path = "../tester/mod.rs"]
mod tester;
mod tuning;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};
use petrace_formats::{Source, read_net};
use petrace_kit::{families, to_pnml};

const KANBAN_5_STATES: u32 = 2_546_432;

fn main() -> std::io::Result<()> {
    let mut arguments: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let filter = if arguments.is_empty() { String::new() } else { arguments.remove(0) };
    if filter == scaling::MEASURE {
        return scaling::measure(Path::new(&arguments[0]));
    }
    if filter == stores::MEASURE {
        return stores::measure();
    }
    if filter == "tester" {
        campaign::run(&arguments);
    }
    if filter == "tune" {
        return tuning::run(&arguments);
    }
    if "commands".contains(&filter) {
        commands()?;
    }
    if "editor".contains(&filter) {
        editor::run();
    }
    if "reference".contains(&filter) {
        reference();
    }
    if "scaling".contains(&filter) {
        scaling::run(&arguments)?;
    }
    if "stores".contains(&filter) {
        stores::run(&arguments)?;
    }
    Ok(())
}

fn commands() -> std::io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let file = scratch.path().join("net.pnml");

    let seconds = median_seconds(41, || {
        assert!(petrace("check", Path::new("examples/mutex.pnml"), &[]).status.success())
    });
    println!("check examples/mutex.pnml, start to exit: {:.1} ms", seconds * 1e3);

    fs::write(&file, to_pnml(&families::kanban(5)))?;
    // Only the peak over all processes so far can be had, so the smaller comes first.
    for engine in ["enumerate", "search"] {
        let options = ["--engine", engine, "--jobs", "1"];
        let seconds = median_seconds(5, || count(&file, &options, &KANBAN_5_STATES.to_string()));
        let bytes = peak_bytes_of_children()? as f64 / f64::from(KANBAN_5_STATES);
        let millions = f64::from(KANBAN_5_STATES) / seconds / 1e6;
        println!(
            "{engine} on Kanban, 5 cards: {millions:.2} million states/s, at most {bytes:.1} bytes a state"
        );
    }

    fs::write(&file, to_pnml(&families::kanban(100)))?;
    let seconds = median_seconds(5, || count(&file, &["--engine", "symbolic"], "17263002294682342171"));
    println!("symbolic count of Kanban, 100 cards: {seconds:.3} s");

    let text = to_pnml(&families::philosophers(20_000));
    fs::write(&file, &text)?;
    let read =
        || Source::read(&file).and_then(|source| read_net(&source)).map(|model| model.net.place_count());
    let seconds = median_seconds(7, || assert_eq!(read().ok(), Some(100_000)));
    let megabytes = text.len() as f64 / 1e6;
    println!("read {megabytes:.0} MB of PNML: {:.0} MB/s", megabytes / seconds);
    Ok(())
}

/// The largest peak of resident memory among the processes that have ended, workers included.
fn peak_bytes_of_children() -> std::io::Result<u64> {
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Ok(getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as u64 * unit)
}

fn reference() {
    const STATES: u32 = 183_041;
    let net = Path::new("examples/messages.refnet");
    let seconds = median_seconds(5, || count(net, &["-D", "buffers=7", "--jobs", "1"], &STATES.to_string()));
    println!(
        "examples/messages.refnet, 7 buffers, {STATES} states: {:.0} states/s",
        f64::from(STATES) / seconds
    );
}

fn median_seconds(runs: usize, mut run: impl FnMut()) -> f64 {
    let timed = |_| {
        let start = Instant::now();
        run();
        start.elapsed()
    };
    let mut times: Vec<_> = (0..runs).map(timed).collect();
    times.sort();
    times[runs / 2].as_secs_f64()
}

fn petrace(command: &str, net: &Path, options: &[&str]) -> Output {
    let mut process = Command::new(env!("CARGO_BIN_EXE_petrace"));
    process.arg(command).arg(net).args(options).env("PETRACE_STRICT", "1").output().expect("petrace starts")
}

fn count(net: &Path, options: &[&str], states: &str) {
    let output = petrace("states", net, options);
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stdout).contains(states),
        "{output:?}"
    );
}
