//! How many transitions can fire independently, from a short run of maximal concurrent steps.
//!
//! Two transitions conflict if they need tokens from the same place. Each step fires a random maximal set
//! of enabled transitions without conflicts, so a few steps get deep into the net.

use fastrand::Rng;
use index_vec::{IndexVec, index_vec};
use petrace_config::Concurrency;
use petrace_model::{PlaceId, PtNet, TokenGame, Tokens, TransitionId};

/// The arcs that a sample may look at, unless that leaves fewer than `FEWEST_STEPS`.
const WORK: usize = 100_000;
const FEWEST_STEPS: usize = 3;
const MOST_STEPS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConcurrencySample {
    /// The mean number of transitions in a step.
    pub degree: f64,
    /// The share of the transitions that compete with another for tokens.
    pub conflicting: f64,
    pub(super) most_tokens: Tokens,
}

impl ConcurrencySample {
    pub fn level(self) -> Concurrency {
        match self.degree {
            ..1.5 => Concurrency::Low,
            ..5.0 => Concurrency::Medium,
            _ => Concurrency::High,
        }
    }
}

pub(super) fn sample(net: &PtNet, arcs: usize) -> ConcurrencySample {
    let mut rng = Rng::with_seed(0);
    let mut marking = net.initial_marking();
    let mut most_tokens = marking.iter().copied().max().unwrap_or(0);
    let (mut steps, mut firings) = (0, 0);
    let mut claimed_in: IndexVec<PlaceId, usize> = index_vec![0; net.places.len()];
    'run: while steps < (WORK / (arcs + net.transitions.len() + 1)).clamp(FEWEST_STEPS, MOST_STEPS) {
        let mut enabled: Vec<TransitionId> =
            net.transition_ids().filter(|&each| net.is_enabled(&marking, each)).collect();
        if enabled.is_empty() {
            break;
        }
        steps += 1;
        rng.shuffle(&mut enabled);
        for transition in enabled {
            let connections = net.transitions[transition].connections();
            let needed = || connections.iter().filter(|each| each.need() > 0).map(|each| each.place);
            if needed().any(|place| claimed_in[place] == steps) || !net.is_enabled(&marking, transition) {
                continue;
            }
            if net.fire_transition(&mut marking, transition).is_err() {
                break 'run;
            }
            needed().for_each(|place| claimed_in[place] = steps);
            most_tokens = connections.iter().map(|each| marking[each.place]).fold(most_tokens, Tokens::max);
            firings += 1;
        }
    }
    ConcurrencySample {
        degree: f64::from(firings) / steps.max(1) as f64,
        conflicting: conflicting(net),
        most_tokens,
    }
}

fn conflicting(net: &PtNet) -> f64 {
    let mut takers: IndexVec<PlaceId, usize> = index_vec![0; net.places.len()];
    net.connections().filter(|(_, each)| each.take > 0).for_each(|(_, each)| takers[each.place] += 1);
    let competing = net.transitions.iter().filter(|transition| {
        transition.connections().iter().any(|each| each.take > 0 && takers[each.place] > 1)
    });
    competing.count() as f64 / net.transitions.len().max(1) as f64
}
