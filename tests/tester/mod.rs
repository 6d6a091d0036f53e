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
pub mod setup;
mod shrink;
mod summary;

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::thread;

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

/// The cases of a campaign are numbered, and each is drawn from the seed and its number alone.
#[derive(Clone, Copy)]
pub struct Campaign {
    /// It ends once this many pairs of net and question have been decided and checked.
    pub pairs: usize,
    pub seed: u32,
    pub first_case: u32,
    pub venue: Venue,
    pub threads: usize,
}

impl Campaign {
    /// The error is a report on a case that failed.
    pub fn run(self) -> Result<Summary, String> {
        let next_case = AtomicU32::new(self.first_case);
        let (pairs, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        let work = || {
            let mut summary = Summary::default();
            while pairs.load(Relaxed) < self.pairs && !has_failed.load(Relaxed) {
                let (number, before) = (next_case.fetch_add(1, Relaxed), summary.pairs);
                let case = Case::draw(&mut Rng::with_seed(u64::from(self.seed) << 32 | u64::from(number)));
                if let Err(failure) = examine(&case, self.venue, &mut summary) {
                    has_failed.store(true, Relaxed);
                    return Err(self.report(number, pairs.load(Relaxed), case, failure));
                }
                pairs.fetch_add(summary.pairs - before, Relaxed);
            }
            Ok(summary)
        };
        thread::scope(|scope| {
            let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap();
            let threads: Vec<_> = (0..self.threads).map(start).collect();
            threads
                .into_iter()
                .try_fold(Summary::default(), |all, thread| Ok(all.plus(thread.join().unwrap()?)))
        })
    }

    fn report(self, number: u32, pairs: usize, case: Case, failure: Failure) -> String {
        let (case, failure) = shrink::shrink(case, failure, self.venue);
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("tester-{}-{number}", self.seed));
        let (seed, message, files) = (self.seed, failure.message, save(&case, &folder));
        format!("case {number} of seed {seed} fails, after {pairs} pairs: {message}\n{files}")
    }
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
        Venue::Processes if !case.can_be_written() => Ok(vec![None; found.len()]),
        // A question that these engines cannot decide would only make the real race wait for its deadline.
        Venue::Processes => processes::race(case, &found, tempfile::tempdir().unwrap().path())
            .map_err(|message| Failure { message, suspects: Vec::new() }),
    }
}

/// Writes the case's files, with a schedule under which the real race shows the fault too, if one is found.
fn save(case: &Case, folder: &Path) -> String {
    if !case.can_be_written() {
        return format!("{:?}\n{:?}\n{}", case.net, case.queries, case.setup.profile());
    }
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
