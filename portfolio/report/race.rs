//! The race's turns, by engine.

use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde_json::{Value, json};

use crate::checked::Turn;

/// A pause shorter than this part of the race cannot be seen, and a long race has thousands.
const RESOLUTION: u32 = 1000;

/// In the order of their first turns.
pub(super) fn lanes(timeline: &[Turn]) -> Value {
    let unseen = timeline.iter().map(|turn| turn.to).max().unwrap_or_default() / RESOLUTION;
    let mut lanes = IndexMap::<_, Vec<(Duration, Duration)>, FxBuildHasher>::default();
    for turn in timeline.iter().sorted_by_key(|turn| (turn.from, turn.worker)) {
        lanes.entry(turn.engine).or_default().push((turn.from, turn.to));
    }
    let lane = |(engine, turns): (&str, Vec<(Duration, Duration)>)| {
        let time: Duration = turns.iter().map(|(from, to)| to.saturating_sub(*from)).sum();
        let turns = turns.into_iter().coalesce(|earlier, later| {
            if later.0 <= earlier.1 + unseen {
                Ok((earlier.0, earlier.1.max(later.1)))
            } else {
                Err((earlier, later))
            }
        });
        let turns = turns.map(|(from, to)| [from.as_secs_f64(), to.as_secs_f64()]).collect_vec();
        json!({ "engine": engine, "seconds": time.as_secs_f64(), "turns": turns })
    };
    lanes.into_iter().map(lane).collect()
}
