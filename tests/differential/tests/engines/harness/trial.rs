//! One engine on one task.

use petrace_contract::{Engine, Options, Settings, Stop, Task};
use petrace_model::{Query, QueryKind, Verdict};

use super::{Tally, audit};

/// Enough for a complete procedure to finish. An engine that gets it must decide every question.
pub const AMPLE_WORK: u64 = 1_000_000_000;

/// The explicit engines that store what they see, and so finish on a bounded net.
pub const EXHAUSTIVE: [&str; 5] = ["search", "ctl", "label", "ltl", "components"];

/// Whether one of those decides such a question either way. A search only ever refutes two kinds.
pub fn always_decides(engine: &str, kind: QueryKind) -> bool {
    engine != "search" || !matches!(kind, QueryKind::Live | QueryKind::Reversible)
}

/// Any other engine would use up whatever it is given.
pub fn work_for(engine: &Engine) -> u64 {
    if EXHAUSTIVE.contains(&engine.name) { AMPLE_WORK } else { 3_000 }
}

pub fn settings(options: Options, work: u64) -> Settings {
    Settings { options, work_limit: Some(work), ..Settings::default() }
}

/// Runs the engine, and panics unless its findings pass the [`audit`]. Also tells how it ended.
pub fn trial(
    engine: &Engine,
    task: &Task,
    settings: Settings,
    expected: &dyn Fn(&Query) -> Option<Verdict>,
) -> (Tally, Result<(), Stop>) {
    let context = || format!("{} with {settings:?}\n{task:?}", engine.name);
    let solo = engine.run_solo(task, settings.clone());
    let tally = audit(task, &solo.findings, None, expected)
        .unwrap_or_else(|failure| panic!("{failure}\n{}", context()));
    let is_complete = settings.work_limit == Some(AMPLE_WORK);
    assert!(!is_complete || tally.decided == tally.asked, "left open: {:?}\n{}", solo.ending, context());
    (tally, solo.ending)
}
