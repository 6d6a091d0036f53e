//! A model-based tester, after CaDiCaL's Mobical: it draws nets, questions, profiles and schedules, holds the
//! race against the reference checker, and shrinks a failure to a few small files. See docs/testing.md.

#[path = "../differential/tests/engines/harness/audit.rs"]
mod audit;
mod case;
mod in_process;
mod metamorphosis;
mod nets;
mod oracle;
mod processes;
mod questions;
mod rearrangement;
mod setup;
mod shrink;
mod summary;

use std::path::Path;

use case::Case;
use oracle::Oracle;
use petrace_config::Entry;
use petrace_kit::random::Rng;
use petrace_model::Verdict;
pub use summary::Summary;

/// As in a worker.
const STACK_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Venue {
    InProcess,
    /// There too, and then through the command line.
    Processes,
}

/// For each question of a case, its verdict if that is known.
type Verdicts = Vec<Option<Verdict>>;

struct Failure {
    message: String,
    /// The engines that had run, if that is known.
    suspects: Vec<Entry>,
}

/// Draws cases until this many pairs of net and question have been decided and checked. The error is a report.
pub fn run(pairs: usize, seed: u32, venue: Venue) -> Result<Summary, String> {
    let campaign = move || {
        let mut summary = Summary::default();
        while summary.pairs < pairs {
            let name = format!("{seed}-{}", summary.cases);
            let case = Case::draw(&mut Rng::with_seed(u64::from(seed) << 32 | summary.cases));
            summary.cases += 1;
            if let Err(failure) = examine(&case, venue, &mut summary) {
                let (case, failure) = shrink::shrink(case, failure, venue);
                let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("tester-{name}"));
                let (pairs, files) = (summary.pairs, save(&case, &folder));
                return Err(format!("case {name} fails, after {pairs} pairs: {}\n{files}", failure.message));
            }
        }
        Ok(summary)
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(campaign).unwrap().join().unwrap()
}

fn examine(case: &Case, venue: Venue, summary: &mut Summary) -> Result<(), Failure> {
    let oracle = Oracle::of(&case.net);
    let expected: Verdicts = case.queries.iter().map(|query| oracle.verdict(query)).collect();
    let found = race(case, oracle, &expected, venue, summary)?;
    summary.count(case, &expected, &found);
    if let Some((twin, expected)) = case.twin(&found) {
        let found = race(&twin, Oracle::default(), &expected, venue, summary)?;
        summary.metamorphic +=
            expected.iter().zip(found).filter(|pair| pair.0.is_some() && pair.1.is_some()).count();
    }
    Ok(())
}

fn race(
    case: &Case,
    oracle: Oracle,
    expected: &Verdicts,
    venue: Venue,
    summary: &mut Summary,
) -> Result<Verdicts, Failure> {
    let found = in_process::race(case, oracle, expected, summary)?;
    match venue {
        Venue::InProcess => Ok(found),
        // A question that these engines cannot decide would only make the real race wait for its deadline.
        Venue::Processes => processes::race(case, &found, tempfile::tempdir().unwrap().path())
            .map_err(|message| Failure { message, suspects: Vec::new() }),
    }
}

/// Writes the case's files, with a schedule under which the real race shows the fault too, if one is found.
fn save(case: &Case, folder: &Path) -> String {
    let oracle = Oracle::of(&case.net);
    let expected: Verdicts = case.queries.iter().map(|query| oracle.verdict(query)).collect();
    let schedules = case.setup.rescheduled().into_iter().map(|setup| Case { setup, ..case.clone() });
    for case in schedules {
        if let Err(fault) = processes::race(&case, &expected, folder) {
            return format!("in {}, {fault}", folder.display());
        }
    }
    let everything = vec![true; case.queries.len()];
    let mut report = format!("in {}, the real race hides it:", folder.display());
    report += &format!("\npetrace {}", processes::write(case, &everything, folder).join(" "));
    if let Some((twin, _)) = case.twin(&expected) {
        processes::write(&twin, &everything, &folder.join("twin"));
        report += &format!("\nand in twin/, after {:?}", case.metamorphosis);
    }
    report
}
