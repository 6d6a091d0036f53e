//! How reading, classifying and reducing grow with the net: `cargo bench -- scaling [LARGEST] [SHAPE]`.
//!
//! Each shape and size is measured in a process of its own, by its processor time and its peak memory.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use petrace_contract::{Settings, Task};
use petrace_formats::{Source, read_net, read_properties};
use petrace_kit::random::Rng;
use petrace_kit::{Sketch, to_pnml};
use petrace_model::Question;
use petrace_strategies::classify;

/// The argument by which this program is told to be one such process.
pub const MEASURE: &str = "measure-one-net";
/// Each is reduced on its own, since each class of question has its own rules.
const FORMULAS: &str = "EF (p1 >= 1 and p3 >= 2)\nEF deadlock\nAG EF p3 >= 1\nG F p3 >= 1\nlive";
const COLUMNS: [&str; 4] = ["read, s", "classify, s", "reduce, s", "peak, MB"];

/// A name, and the arcs of transition `i` in a net of `n` places and about as many transitions.
type Shape = (&'static str, fn(usize, usize, &mut Rng) -> String);

const SHAPES: [Shape; 6] =
    [
        ("chain", |i, _, _| format!("p{i} -> p{}", i + 1)),
        ("ring", |i, n, _| format!("p{i} -> p{}", (i + 1) % n)),
        (
            "star",
            |i, _, _| if i % 2 == 0 { format!("p0 -> p{}", i + 1) } else { format!("p{i} -> p0 p{}", i + 1) },
        ),
        ("lock", |i, _, _| {
            if i % 2 == 0 { format!("p0 m{i} -> p{}", i + 1) } else { format!("p{i} -> p0 m{}", i - 1) }
        }),
        ("grid", |i, n, _| {
            let (cell, side) = (i / 2, (n / 2).isqrt());
            let outputs = format!("p{} p{}", 2 * ((cell + 1) % (n / 2)), 2 * ((cell + side) % (n / 2)));
            if i % 2 == 0 { format!("p{i} -> p{}", i + 1) } else { format!("p{i} -> {outputs}") }
        }),
        ("random", |i, n, rng| {
            let next = (i + 1) % n;
            if rng.bool() {
                format!("p{i} -> p{next}")
            } else {
                format!("p{i} m{} -> p{next} m{}", rng.usize(..n / 8), rng.usize(..n / 8))
            }
        }),
    ];

fn net(shape: &Shape, nodes: usize) -> Sketch {
    let (mut net, mut rng) = (Sketch::of(&[("p0", 1)], &[]), Rng::with_seed(0));
    for index in 0..nodes / 2 {
        net.transition(&format!("t{index}"), &shape.1(index, nodes / 2, &mut rng));
    }
    for (place, name) in net.net.places.iter_mut().zip(&net.names.places) {
        place.initial += u64::from(name.id.starts_with('m'));
    }
    net
}

pub fn run(arguments: &[String]) -> std::io::Result<()> {
    let largest = arguments.iter().find_map(|word| word.parse().ok()).unwrap_or(1_000_000_usize);
    let chosen =
        |shape: &&Shape| arguments.iter().all(|word| word == shape.0 || word.parse::<usize>().is_ok());
    let file = tempfile::NamedTempFile::new()?;
    println!("{:13}{:>8}{}", "shape", "nodes", COLUMNS.map(|name| format!("{name:>12}{:7}", "")).concat());
    for shape in SHAPES.iter().filter(chosen) {
        let mut before: Option<[f64; 4]> = None;
        for nodes in [largest / 100, largest / 10, largest] {
            std::fs::write(&file, to_pnml(&net(shape, nodes)))?;
            let output = Command::new(std::env::current_exe()?).arg(MEASURE).arg(file.path()).output()?;
            assert!(output.status.success(), "{output:?}");
            let figures: [f64; 4] = serde_json::from_slice(&output.stdout)?;
            let cell = |column: usize| {
                let growth = before.map(|before| format!("×{:.1}", figures[column] / before[column]));
                format!("{:12.3} {:6}", figures[column], growth.unwrap_or_default())
            };
            println!("{:13}{nodes:8}{}", shape.0, [0, 1, 2, 3].map(cell).concat());
            before = Some(figures);
        }
    }
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let now = || {
        getrusage(UsageWho::RUSAGE_SELF)
            .map_or(0, |used| (used.user_time() + used.system_time()).num_microseconds())
    };
    let started = now();
    (work(), (now() - started) as f64 / 1e6)
}

/// Prints the figures for one net.
pub fn measure(file: &Path) -> std::io::Result<()> {
    let (model, reading) = timed(|| Source::read(file).and_then(|source| read_net(&source)).expect("a net"));
    let (features, classifying) = timed(|| classify(&model.net));
    assert_eq!(features.size.places, model.net.place_count());

    let reduce =
        petrace_simplify::engines().into_iter().find(|engine| engine.name == "reduce").expect("it exists");
    let mut reducing = 0.0;
    for property in
        read_properties(&[Source::from_text("formulas", FORMULAS)], &model).expect("formulas").properties
    {
        let questions = vec![Question { id: 0.into(), query: property.query }];
        let task = Task { net: Arc::clone(&model.net), questions, facts: Vec::new() };
        let (solo, seconds) = timed(|| reduce.run_solo(&task, Settings::default()));
        assert!(matches!(solo.ending, Ok(()) | Err(petrace_contract::Stop::AllClosed)), "{:?}", solo.ending);
        reducing += seconds;
    }
    println!("{:?}", [reading, classifying, reducing, peak_bytes()? / 1e6]);
    Ok(())
}

/// On Linux the peak that `getrusage` gives is inherited from the parent, which has built a net as large.
fn peak_bytes() -> std::io::Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok());
    Ok(kibibytes.map_or(getrusage(UsageWho::RUSAGE_SELF)?.max_rss() as f64, |peak| peak * 1024.0))
}
