//! `petrace mcc`: the Model Checking Contest's protocol.

use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;
use petrace_contract::Technique;
use petrace_formats::{Examination, Logic};
use petrace_model::GlobalProperty;

use super::arguments::{self, RaceOptions};
use super::console::Console;
use crate::problem::{Asking, BuiltIn};
use crate::{Input, InputError, Outcome, Request, Verdict};

const DEFAULT_TIME: Duration = Duration::from_secs(3600);
/// The contest's memory limit is for a whole virtual machine, of which the system needs a part.
const USABLE_MEMORY_PERCENT: u64 = 95;
/// The contest's clock starts before petrace's, which therefore gives up one in so many seconds.
const PART_OF_TIME_KEPT_BACK: u32 = 1000;

pub(super) fn run(console: &mut Console, options: &RaceOptions) -> Result<(), InputError> {
    let started = Instant::now();
    let help = "set it to an examination such as StateSpace, and run in the instance's folder";
    let examination =
        variable("BK_EXAMINATION").ok_or_else(|| InputError::usage("BK_EXAMINATION is not set", help))?;
    let time = limit("BK_TIME_CONFINEMENT", "s", arguments::parse_time)?.unwrap_or(DEFAULT_TIME);
    let memory = limit("BK_MEMORY_CONFINEMENT", "MiB", arguments::parse_memory)?;

    let (mut answered, mut state_space_missing) = (0, Vec::new());
    let examined = asking(&examination, |file| Input::open(file)).and_then(|asking| {
        let Some(asking) = asking else { return Ok(false) };
        let mut request = Request::new(Input::open("model.pnml")?, asking).traces(0);
        request = request
            .profile(arguments::profile(Path::new("contest"))?)
            .time(time.saturating_sub(started.elapsed() + time / PART_OF_TIME_KEPT_BACK));
        if let Some(bytes) = memory {
            request = request.memory(bytes / 100 * USABLE_MEMORY_PERCENT);
        }
        let counting = examination == "StateSpace";
        console.race(options.apply(request)?, |console, outcome| {
            if outcome.verdict == Verdict::Unknown {
                state_space_missing.extend(counting.then_some(outcome.name));
            } else {
                console.say(&answer_line(&outcome, counting));
                answered += 1;
            }
            for key in state_space_missing.extract_if(.., |_| answered > 0) {
                console.say(&format!("STATE_SPACE {key} -1 TECHNIQUES {ALWAYS}"));
            }
        })?;
        Ok(true)
    });

    match examined {
        Ok(false) => console.say("DO_NOT_COMPETE"),
        _ if answered == 0 => console.say("CANNOT_COMPUTE"),
        _ => {}
    }
    examined.map(|_| ())
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn limit<T>(name: &str, unit: &str, parse: fn(&str) -> Result<T, String>) -> Result<Option<T>, InputError> {
    let not_a_number = |value: &str| {
        InputError::usage(format!("{name} is {value:?}"), format!("set it to a number of {unit}"))
    };
    variable(name).map(|value| parse(&format!("{value}{unit}")).map_err(|_| not_a_number(&value))).transpose()
}

/// The contest's names for its examinations.
pub(super) fn examinations() -> impl Iterator<Item = &'static str> {
    Examination::ALL.into_iter().map(Examination::name)
}

/// The file that holds an examination's formulas, and their logic.
pub(super) fn formula_file(examination: &str) -> Option<(String, Logic)> {
    Examination::named(examination)?.formula_file()
}

/// `None` for an examination that petrace does not know. `open` gives one of the instance's files.
pub(super) fn asking(
    examination: &str,
    open: impl FnOnce(&str) -> Result<Input, InputError>,
) -> Result<Option<Asking>, InputError> {
    let Some(examination) = Examination::named(examination) else { return Ok(None) };
    if let Some((file, logic)) = examination.formula_file() {
        return Ok(Some(Asking::ContestFormulas(open(&file)?, logic)));
    }
    let global = |property| vec![(examination.name(), BuiltIn::Global(property))];
    Ok(Some(Asking::Named(match examination {
        Examination::ReachabilityDeadlock => vec![(examination.name(), BuiltIn::Deadlock)],
        Examination::OneSafe => global(GlobalProperty::OneSafe),
        Examination::StableMarking => global(GlobalProperty::StableMarking),
        Examination::QuasiLiveness => global(GlobalProperty::QuasiLive),
        Examination::Liveness => global(GlobalProperty::Live),
        _ => Examination::COUNTS.map(|(key, measure)| (key, BuiltIn::Count(measure))).to_vec(),
    })))
}

fn answer_line(outcome: &Outcome, counting: bool) -> String {
    let value = match &outcome.verdict {
        Verdict::Unbounded if counting => "+inf".to_owned(),
        Verdict::Unbounded => "inf".to_owned(),
        other => other.to_string().to_uppercase(),
    };
    let outside = outcome.trusted_engine().map(|name| name.to_uppercase().replace(['-', '.'], "_"));
    let words = outcome.techniques.iter().map(|&each| technique_word(each));
    let techniques = outside
        .as_deref()
        .into_iter()
        .chain(words.map(|word| word as &str))
        .chain([ALWAYS])
        .unique()
        .join(" ");
    format!(
        "{} {} {value} TECHNIQUES {techniques}",
        if counting { "STATE_SPACE" } else { "FORMULA" },
        outcome.name
    )
}

/// The contest's word for different techniques run side by side.
const ALWAYS: &str = "COLLATERAL_PROCESSING";

fn technique_word(technique: Technique) -> &'static str {
    match technique {
        Technique::Explicit => "EXPLICIT",
        Technique::RandomWalk => "RANDOM_WALK",
        Technique::StubbornSets => "STUBBORN_SETS",
        Technique::StateCompression => "STATE_COMPRESSION",
        Technique::Symmetries => "SYMMETRIES",
        Technique::Coverability => "COVERABILITY",
        Technique::DecisionDiagrams => "DECISION_DIAGRAMS",
        Technique::LinearProgramming => "LP_APPROX",
        Technique::Topological => "TOPOLOGICAL",
        Technique::SatSmt => "SAT_SMT",
        Technique::NetUnfolding => "NET_UNFOLDING",
        Technique::StructuralReduction => "STRUCTURAL_REDUCTION",
        Technique::QueryReduction => "QUERY_REDUCTION",
        Technique::UnfoldingToPt => "UNFOLDING_TO_PT",
        Technique::Skeleton => "SKELETON",
        Technique::UseNupn => "USE_NUPN",
    }
}
