//! The greedy schedule of Streeter, Golovin and Smith: again and again, prolong the engine whose next stretch of
//! time answers the most open questions a second. Its mean time to an answer is within four times the best.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use itertools::Itertools;

/// What it costs to start a worker. Without it, lucky early answers would outweigh all others.
const SHORTEST_STRETCH: f64 = 0.02;

/// The seconds for each engine, given which questions the engines were seen to answer, and when.
pub fn slices<Question: Copy + Eq + Hash>(
    mut sightings: Vec<(Question, &str, f64)>,
    mut budget: f64,
) -> BTreeMap<&str, f64> {
    let mut slices = BTreeMap::new();
    sightings.sort_by(|one, other| one.1.cmp(other.1).then(one.2.total_cmp(&other.2)));
    loop {
        let stretches = sightings.chunk_by(|one, other| one.1 == other.1).flat_map(|own| {
            let had = slices.get(own[0].1).copied().unwrap_or(0.0);
            let firsts = own.iter().unique_by(|each| each.0).zip(1..);
            firsts.map(move |(&(_, engine, at), answers)| {
                let stretch = (at - had).max(SHORTEST_STRETCH);
                (f64::from(answers) / stretch, engine, stretch)
            })
        });
        let best = stretches.filter(|each| each.2 <= budget).max_by(|one, other| one.0.total_cmp(&other.0));
        let Some((_, engine, stretch)) = best else { return slices };
        budget -= stretch;
        let slice: &mut f64 = slices.entry(engine).or_default();
        *slice += stretch;
        let is_answer = |each: &&(Question, &str, f64)| each.1 == engine && each.2 <= *slice + f64::EPSILON;
        let answered: HashSet<_> = sightings.iter().filter(is_answer).map(|each| each.0).collect();
        sightings.retain(|each| !answered.contains(&each.0));
    }
}
