//! Transitions of which every cycle of markings fires one.
//!
//! A marking is on an endless path only if it can get to such a step and go on. So a greatest fixed point may
//! drop a whole lap's worth of markings by one saturation, where it would take many single steps.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{PlaceId, PtNet, TokenGame, TransitionId};

use crate::clock::Outcome;
use crate::diagram::Relation;
use crate::space::StateSpace;

/// Most fixed points end within this many single steps.
pub const STEPS_BEFORE_LAPS: usize = 4;

impl StateSpace<'_> {
    pub fn lap_steps(&mut self) -> Outcome<Relation> {
        self.steps(feedback(self.net))
    }
}

/// A cycle feeds each place that it drains. So once all the feeders of a place are out of the question, so are
/// its drainers; and whenever that leads no further, one more transition is picked.
fn feedback(net: &PtNet) -> Vec<TransitionId> {
    let (by_place, initial) = (net.connections_by_place(), net.initial_marking());
    let fed = |transition: TransitionId| {
        let connections = net.transitions[transition].connections().iter();
        connections.filter(|each| each.effect() > 0 || each.reset && each.put > 0).map(|each| each.place)
    };
    let mut feeders: IndexVec<PlaceId, usize> = index_vec![0; net.places.len()];
    net.transitions.indices().flat_map(fed).for_each(|place| feeders[place] += 1);
    let mut starved = feeders.indices().filter(|&place| feeders[place] == 0).collect_vec();
    let mut is_out: IndexVec<TransitionId, bool> = index_vec![false; net.transitions.len()];
    let mut candidates = net.transitions.indices().sorted_by_key(|&each| !net.is_enabled(&initial, each));
    let mut picked = Vec::new();
    loop {
        let out = match starved.pop() {
            Some(place) => {
                let drainers = by_place[place].iter().filter(|(_, each)| each.effect() < 0 && !each.reset);
                drainers.map(|drainer| drainer.0).collect_vec()
            }
            None => {
                let Some(next) = candidates.find(|&each| !is_out[each]) else { return picked };
                picked.push(next);
                vec![next]
            }
        };
        for transition in out.into_iter().filter(|&each| !std::mem::replace(&mut is_out[each], true)) {
            for place in fed(transition) {
                feeders[place] -= 1;
                starved.extend((feeders[place] == 0).then_some(place));
            }
        }
    }
}
