//! `petrace mcc`: the Model Checking Contest's protocol.

use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;
use petrace_contract::Technique;
use petrace_formats::Logic;
use petrace_model::{GlobalProperty, Measure};

use super::arguments::{self, RaceOptions};
use super::console::Console;
use crate::problem::{Asking, BuiltIn};
use crate::{Input, InputError, Outcome, Request, Verdict};

const STATE_SPACE: [(&str, Measure); 4] = [
    ("STATES", Measure::States),
    ("TRANSITIONS", Measure::Edges),
    ("MAX_TOKEN_IN_PLACE", Measure::MaxTokensInPlace),
    ("MAX_TOKEN_PER_MARKING", Measure::MaxTokensPerMarking),
];
const GLOBAL_PROPERTIES: [(&str, BuiltIn); 5] = [
    ("ReachabilityDeadlock", BuiltIn::Deadlock),
    ("OneSafe", BuiltIn::Global(GlobalProperty::OneSafe)),
    ("StableMarking", BuiltIn::Global(GlobalProperty::StableMarking)),
    ("QuasiLiveness", BuiltIn::Global(GlobalProperty::QuasiLive)),
    ("Liveness", BuiltIn::Global(GlobalProperty::Live)),
];
const FORMULA_FILES: [(&str, Logic); 7] = [
    ("UpperBounds", Logic::Bound),
    ("ReachabilityCardinality", Logic::Ctl),
    ("ReachabilityFireability", Logic::Ctl),
    ("CTLCardinality", Logic::Ctl),
    ("CTLFireability", Logic::Ctl),
    ("LTLCardinality", Logic::Ltl),
    ("LTLFireability", Logic::Ltl),
];
const DEFAULT_TIME: Duration = Duration::from_secs(3600);
/// The contest's memory limit is for a whole virtual machine, of which the system needs a part.
const USABLE_MEMORY_PERCENT: u64 = 95;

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
            .time(time.saturating_sub(started.elapsed()));
        if let Some(bytes) = memory {
            request = request.memory(bytes / 100 * USABLE_MEMORY_PERCENT);
        }
        let counting = examination == "StateSpace";
        console.race(options.apply(request)?, |console, outcome| match outcome.verdict {
            Verdict::Unknown => state_space_missing.extend(counting.then_some(outcome.name)),
            _ => {
                console.say(&answer_line(&outcome, counting));
                answered += 1;
            }
        })?;
        Ok(true)
    });

    match examined {
        Ok(false) => console.say("DO_NOT_COMPETE"),
        _ if answered == 0 => console.say("CANNOT_COMPUTE"),
        _ => state_space_missing
            .iter()
            .for_each(|key| console.say(&format!("STATE_SPACE {key} -1 TECHNIQUES {ALWAYS}"))),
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
    let global = GLOBAL_PROPERTIES.map(|(name, _)| name);
    ["StateSpace"].into_iter().chain(global).chain(FORMULA_FILES.map(|(name, _)| name))
}

/// The file that holds an examination's formulas, and their logic.
pub(super) fn formula_file(examination: &str) -> Option<(String, Logic)> {
    FORMULA_FILES
        .iter()
        .find(|each| each.0 == examination)
        .map(|&(name, logic)| (format!("{name}.xml"), logic))
}

/// `None` for an examination that petrace does not know. `open` gives one of the instance's files.
pub(super) fn asking(
    examination: &str,
    open: impl FnOnce(&str) -> Result<Input, InputError>,
) -> Result<Option<Asking>, InputError> {
    Ok(if examination == "StateSpace" {
        Some(Asking::Named(STATE_SPACE.map(|(key, measure)| (key, BuiltIn::Count(measure))).to_vec()))
    } else if let Some((file, logic)) = formula_file(examination) {
        Some(Asking::ContestFormulas(open(&file)?, logic))
    } else {
        GLOBAL_PROPERTIES
            .into_iter()
            .find(|each| each.0 == examination)
            .map(|property| Asking::Named(vec![property]))
    })
}

fn answer_line(outcome: &Outcome, counting: bool) -> String {
    let value = match &outcome.verdict {
        Verdict::Unbounded if counting => "+inf".to_owned(),
        Verdict::Unbounded => "inf".to_owned(),
        other => other.to_string().to_uppercase(),
    };
    let techniques =
        outcome.techniques.iter().map(|&each| technique_word(each)).chain([ALWAYS]).unique().join(" ");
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
