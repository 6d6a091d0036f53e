//! Traces in files: what `simulate` saves, and what `check --json` prints.

use std::path::Path;

use petrace_formats::{Diagnostic, Model, Source};
use petrace_model::{PumpSegment, TokenGame, Trace, Witness};
use serde_json::{Map, Value, json};

use super::Mistake;
use super::session::{Ending, Session};
use crate::cli::console::Console;
use crate::cli::json::{self, FORMAT_VERSION};
use crate::output;
use crate::{InputError, trace};

const ROUNDS_OF_THE_LAST_PUMP: u64 = 3;

pub(super) struct Saved(crate::Trace);

impl Saved {
    /// `result` names one of the results of a check.
    pub fn read(path: &Path, result: Option<&str>) -> Result<Self, Diagnostic> {
        trace::saved::read(&Source::read(path)?, FORMAT_VERSION, result).map(Self)
    }

    pub fn fits(&self, model: &Model) -> bool {
        self.resolve(model).is_ok_and(|(trace, _)| fires(&trace, model))
    }

    pub fn play(&self, console: &mut Console, session: &mut Session) -> Result<(), Mistake> {
        let (trace, remark) = self.resolve(session.words.model)?;
        session.fire(console, trace.steps)?;
        remark.iter().for_each(|remark| console.say(remark));
        Ok(())
    }

    /// A finite run, with a remark if it stands for more.
    fn resolve(&self, model: &Model) -> Result<(Trace, Option<String>), Mistake> {
        let misfit = |message| Mistake::new(message, "give the net that the trace was made on");
        let witness = self.0.witness(model).map_err(misfit)?;
        let whole =
            Trace { steps: witness.traces().into_iter().flat_map(|each| each.steps.clone()).collect() };
        Ok(match witness {
            Witness::Lasso { stem, .. } => {
                (whole, Some(format!("The steps from number {} on repeat for ever.", stem.steps.len() + 1)))
            }
            Witness::Pump(segments) => {
                let mut candidates = (0..u64::BITS).map(|doublings| pumped(&segments, 1 << doublings));
                let trace = candidates.find(|trace| fires(trace, model)).unwrap_or(whole);
                (trace, Some("The loop can be repeated as often as you like.".to_owned()))
            }
            Witness::Path(_) | Witness::Tour(_) => (whole, None),
        })
    }
}

fn fires(trace: &Trace, model: &Model) -> bool {
    trace.replay(&*model.net, &mut model.net.initial_marking()).is_ok()
}

/// A loop may use up what those before it have pumped, so each runs `factor` times as often as the next.
fn pumped(segments: &[PumpSegment], factor: u64) -> Trace {
    let mut trace = Trace::default();
    for (segment, later) in segments.iter().zip((0..segments.len()).rev()) {
        trace.steps.extend(segment.lead_in.steps.iter().cloned());
        let rounds = (0..later).fold(ROUNDS_OF_THE_LAST_PUMP, |rounds, _| rounds.saturating_mul(factor));
        trace.repeat(segment.pumped.clone(), rounds);
    }
    trace
}

/// What is saved, and what `--json` prints.
pub(super) fn members(session: &Session) -> Map<String, Value> {
    let Session { problem, words, .. } = session;
    let marking = words.marking(&problem.model.net.holdings(session.marking()));
    let trace = crate::Trace { steps: words.steps(session.done()), marking, loop_start: None };
    let ending = session.ending().map(|ending| match ending {
        Ending::Proper => "proper end",
        Ending::Deadlock => "deadlock",
    });
    let members = [
        ("version", json!(FORMAT_VERSION)),
        ("file", json!(problem.source.name())),
        ("assumptions", json!(problem.model.assumptions)),
        ("trace", json::trace(&trace, &[])),
        ("ending", json!(ending)),
    ];
    members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

pub(super) fn write(session: &Session, path: &Path) -> Result<(), InputError> {
    output::replace(path, (json::to_text(&members(session).into()) + "\n").as_bytes())
}
