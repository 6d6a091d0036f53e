//! What the agglomerations share: a hidden place that only passes tokens on, and the fusion of the
//! transitions on its two sides.

use itertools::Itertools;
use petrace_contract::Recipe;
use petrace_model::{Connection, PlaceId, Tokens, TransitionId};

use super::{Link, WorkingNet};
use crate::reduce::arcs::{composed, only_puts, only_takes};

/// Fusion copies arcs, so fusing a wide transition again and again would take quadratic time.
const MOST_ARCS_FUSED: usize = 1024;
/// Where forks and joins alternate, as in a grid, every transition would grow that wide. So once the net has
/// no arcs to spare, this is the limit.
const MOST_ARCS_FUSED_LATE: usize = 8;
/// Fusion may multiply the arcs involved by this much.
const MOST_ARC_GROWTH: usize = 4;

/// A transition, with the number of consumer firings that each of its own feeds.
type Producer = (TransitionId, u64);

pub struct Channel {
    pub place: PlaceId,
    /// What every consumer takes.
    pub weight: Tokens,
    pub producers: Vec<Producer>,
    pub consumers: Vec<TransitionId>,
}

impl Channel {
    pub fn at(net: &WorkingNet, place: PlaceId, links: &[Link]) -> Option<Self> {
        let weight = links.iter().find_map(|(_, arc)| only_takes(arc)).filter(|_| net.is_hidden(place))?;
        let mut channel = Self { place, weight, producers: Vec::new(), consumers: Vec::new() };
        for (transition, arc) in links {
            if only_takes(arc) == Some(weight) {
                channel.consumers.push(*transition);
            } else {
                channel
                    .producers
                    .push((*transition, only_puts(arc).filter(|put| put % weight == 0)? / weight));
            }
        }
        (!channel.producers.is_empty()).then_some(channel)
    }

    /// Whether each token here comes from one firing of a producer, and goes to one of a consumer.
    pub fn pairs_firings(&self, net: &WorkingNet) -> bool {
        net.initial(self.place) < self.weight && self.producers.iter().all(|producer| producer.1 == 1)
    }

    /// Replaces the place and its transitions by one for each pair, unless that would swell the net. A single
    /// consumer first takes the initial tokens; it must be one that can be hastened, if there are any.
    pub fn fuse(&self, net: &mut WorkingNet) -> bool {
        let (producers, consumers) = (self.producers.len(), self.consumers.len());
        if producers * consumers > producers + consumers {
            return false;
        }
        let pairs = self.producers.iter().copied().cartesian_product(self.consumers.iter().copied());
        let Some(fusions) = fusions(net, &pairs.collect_vec()) else { return false };
        let waiting = net.initial(self.place) / self.weight;
        if waiting > 0 && !net.fire_initially(self.consumers[0], waiting) {
            return false;
        }
        let replaced = self.producers.iter().map(|producer| producer.0).chain(self.consumers.iter().copied());
        net.replace_transitions(replaced, fusions);
        net.remove_place(self.place);
        true
    }
}

/// A transition for each pair of a producer and a consumer, unless those have too many arcs.
pub fn fusions(
    net: &WorkingNet,
    pairs: &[(Producer, TransitionId)],
) -> Option<Vec<(Vec<Connection>, Recipe)>> {
    let too_wide = if net.arcs_to_spare > 0 { MOST_ARCS_FUSED } else { MOST_ARCS_FUSED_LATE };
    let width = |transition| net.arcs(transition).take(too_wide).count();
    let involved = || pairs.iter().flat_map(|&((first, _), second)| [first, second]);
    let before: Vec<usize> = involved().sorted_unstable().dedup().map(width).collect();
    let after: usize = involved().map(width).sum();
    if before.contains(&too_wide) || after > MOST_ARC_GROWTH * before.iter().sum::<usize>() {
        return None;
    }
    let fusion = |&((first, times), second): &(Producer, TransitionId)| {
        let recipe = Recipe::Parts(vec![(net.recipe(first), 1), (net.recipe(second), times)]);
        Some((composed(net, first, second, times)?, recipe))
    };
    pairs.iter().map(fusion).collect()
}

/// Whether the transition can fire as soon as its only input allows, without harm to any other firing or
/// question.
pub fn can_hasten(net: &WorkingNet, transition: TransitionId, input: PlaceId) -> bool {
    net.arcs(transition)
        .all(|arc| arc.place == input || (only_puts(arc).is_some() && net.tolerates_more(arc.place)))
}

/// Whether the transition can wait until its only output is needed, without harm to any other firing or
/// question. Its inputs then keep their tokens for longer.
pub fn can_delay(net: &WorkingNet, transition: TransitionId, output: PlaceId) -> bool {
    net.arcs(transition)
        .all(|arc| arc.place == output || (only_takes(arc).is_some() && net.tolerates_more(arc.place)))
}
