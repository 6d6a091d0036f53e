//! Witnesses for the player.

use itertools::Itertools;
use petrace_model::{Step, TokenGame, Trace, TransitionId, Witness};
use serde_json::{Value, json};

use super::vocabulary::Vocabulary;

/// Of a longer way to a marking or to a loop, only the end is listed.
const MOST_STEPS_LISTED: usize = 2000;

/// `None` for a tour, which is many runs, none of them telling.
pub(super) fn run(witness: &Witness, vocabulary: &mut Vocabulary) -> Option<Value> {
    let (way, loops) = match witness {
        Witness::Path(path) => (path, Vec::new()),
        Witness::Lasso { stem, cycle } => {
            (stem, block("cycle", &cycle.steps, 1, vocabulary).into_iter().collect())
        }
        Witness::Pump(segments) => {
            let mut loops = Vec::new();
            for (at, segment) in segments.iter().enumerate() {
                if at > 0 {
                    loops.extend(steps(&segment.lead_in.steps, vocabulary));
                }
                loops.extend(block("pump", &segment.pumped.steps, 1, vocabulary));
            }
            (&segments.first()?.lead_in, loops)
        }
        Witness::Tour(_) => return None,
    };
    let (skipped, listed) = way.steps.split_at(way.steps.len().saturating_sub(MOST_STEPS_LISTED));
    let steps = [steps(listed, vocabulary), loops].concat();
    let net = &vocabulary.words.model.net;
    let mut start = net.initial_marking();
    Trace { steps: skipped.to_vec() }.replay(&**net, &mut start).ok()?;
    Some(json!({ "start": (!skipped.is_empty()).then(|| vocabulary.tokens(&start)), "steps": steps }))
}

fn steps(list: &[Step], vocabulary: &mut Vocabulary) -> Vec<Value> {
    let step = |(in_a_row, step): (usize, &Step)| match step {
        _ if in_a_row > 1 => block("repeat", std::slice::from_ref(step), in_a_row as u64, vocabulary),
        Step::Fire(firing) => Some(vocabulary.move_of(firing).index().into()),
        Step::Repeat(repeated, times) => block("repeat", &repeated.steps, *times, vocabulary),
    };
    list.iter().dedup_with_count().filter_map(step).collect()
}

/// `None` if it fires nothing.
fn block(kind: &str, list: &[Step], times: u64, vocabulary: &mut Vocabulary) -> Option<Value> {
    let steps = (times > 0).then(|| steps(list, vocabulary)).filter(|steps| !steps.is_empty())?;
    Some(json!({ "kind": kind, "times": times.to_string(), "steps": steps }))
}

/// The transitions that the witness fires, the last first.
pub(super) fn transitions_backwards(witness: &Witness) -> Vec<TransitionId> {
    let mut pending = witness.traces().into_iter().flat_map(|trace| &trace.steps).collect_vec();
    let mut transitions = Vec::new();
    while let Some(step) = pending.pop() {
        match step {
            Step::Fire(firing) => transitions.push(firing.transition),
            Step::Repeat(_, 0) => {}
            Step::Repeat(block, _) => pending.extend(&block.steps),
        }
    }
    transitions
}
