//! The time and the bytes a state of each store: `cargo bench -- stores [STORE]` prints a Markdown table.
//!
//! Each cell is one run of `petrace states` with the engine `search`. Its bytes are the worker's peak resident
//! memory, less that on a tiny net.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs, io};

use itertools::Itertools;
use petrace_kit::{families, to_pnml};

/// The argument by which this program is told to make one run. Only the peak over all of a process's children can
/// be had, so each run needs a parent of its own.
pub const MEASURE: &str = "measure-one-store";

struct Sample {
    title: &'static str,
    text: String,
    parameters: &'static [&'static str],
    states: u64,
}

#[derive(Clone, Copy)]
enum Tuning {
    None,
    Depth(u32),
    /// So many bytes a state for a lossy store's table.
    Table(u64),
}

const STORES: [(&str, Tuning); 8] = [
    ("packed", Tuning::None),
    ("tree", Tuning::None),
    ("delta", Tuning::Depth(4)),
    ("delta", Tuning::Depth(16)),
    ("delta-tree", Tuning::Depth(4)),
    ("delta-tree", Tuning::Depth(16)),
    ("compaction", Tuning::Table(5)),
    ("bit-state", Tuning::Table(2)),
];

struct Run {
    seconds: f64,
    peak_bytes: f64,
    seen: u64,
}

pub fn run(arguments: &[String]) -> io::Result<()> {
    let philosophers = |title, count| Sample {
        title,
        text: to_pnml(&families::philosophers(count)),
        parameters: &[],
        states: 3_u64.pow(count as u32),
    };
    let office = Sample {
        title: "Sorting office, with data",
        text: families::SORTING_OFFICE.to_owned(),
        parameters: &["-D", "SENDERS=5", "-D", "DESKS=3"],
        states: 841_472,
    };
    let samples = [philosophers("12 philosophers, P/T", 12), office];
    let idle_bytes = search(&philosophers("", 2), "store = 'packed'")?.peak_bytes;

    let heading =
        |sample: &Sample| format!("{}, {} states: seconds | Bytes a state", sample.title, sample.states);
    println!("| Store | {} |", samples.iter().map(heading).join(" | "));
    println!("|{}", " --- |".repeat(1 + 2 * samples.len()));
    for (store, tuning) in STORES.into_iter().filter(|each| arguments.iter().all(|word| word == each.0)) {
        let mut row = match tuning {
            Tuning::None => format!("| `{store}` |"),
            Tuning::Depth(depth) => format!("| `{store}`, depth {depth} |"),
            Tuning::Table(bytes) => format!("| `{store}`, a table of {bytes} bytes a state |"),
        };
        for sample in &samples {
            let option = match tuning {
                Tuning::None => String::new(),
                Tuning::Depth(depth) => format!(", depth = {depth}"),
                Tuning::Table(bytes) => format!(", table = {}", bytes * sample.states),
            };
            let run = search(sample, &format!("store = '{store}'{option}"))?;
            let bytes = (run.peak_bytes - idle_bytes) / sample.states as f64;
            row += &format!(" {:.1} | {bytes:.1}", run.seconds);
            match tuning {
                Tuning::Table(_) => row += &format!(", missing {} states", sample.states - run.seen),
                _ => assert_eq!(run.seen, sample.states, "{store} on {}", sample.title),
            }
            row += " |";
        }
        println!("{row}");
    }
    Ok(())
}

fn search(sample: &Sample, options: &str) -> io::Result<Run> {
    let folder = tempfile::tempdir()?;
    let rule =
        format!("[[rule]]\nname = 'store'\nengines = [{{ engine = 'search', options = {{ {options} }} }}]");
    fs::write(folder.path().join("profile.toml"), rule)?;
    fs::write(folder.path().join("net"), &sample.text)?;
    let mut process = Command::new(env::current_exe()?);
    process.args([MEASURE, "--profile", "profile.toml", "--jobs", "1"]).args(sample.parameters);

    let started = Instant::now();
    let output = process.current_dir(folder.path()).output()?;
    let seconds = started.elapsed().as_secs_f64();
    let text = String::from_utf8_lossy(&output.stdout);
    let number_after = |start: &str| {
        let line = text.lines().find(|line| line.starts_with(start));
        let number = line.and_then(|line| line.split(' ').find_map(|word| word.parse::<u64>().ok()));
        number.unwrap_or_else(|| panic!("{output:?}"))
    };
    Ok(Run { seconds, peak_bytes: number_after("peak:") as f64, seen: number_after("states:") })
}

/// Counts the states of the file `net`, and prints the peak memory after them.
pub fn measure() -> io::Result<()> {
    let options = env::args().skip(2).collect_vec();
    let output =
        crate::petrace("states", Path::new("net"), &options.iter().map(String::as_str).collect_vec());
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    println!("{}peak: {}", String::from_utf8_lossy(&output.stdout), crate::peak_bytes_of_children()?);
    Ok(())
}
