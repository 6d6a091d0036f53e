//! Thierry-Mieg's partial agglomerations, for a place where only some transitions qualify.
//!
//! A producer that can be delayed is fused with the only consumer, or a consumer that can be hastened with
//! the only producer. The place and that partner stay for the others. The net is no smaller, but fewer
//! markings have tokens in the place. The partner must not be movable itself, or a cycle would never end.

use petrace_model::PlaceId;

use super::Class::{Bound, OneSafe, Reachability, StableMarking};
use super::channel::{Channel, can_delay, can_hasten, fusions};
use super::{Effort, Lifting, Link, Rule, Scope, WorkingNet};

pub const RULE: Rule = Rule {
    name: "partial agglomeration",
    preserves: &[Reachability, Bound, OneSafe, StableMarking],
    lifting: Lifting::ByRecipes,
    effort: Effort::Medium,
    scope: Scope::Place(apply),
};

fn apply(net: &mut WorkingNet, place: PlaceId, links: &[Link]) -> bool {
    let Some(channel) = Channel::at(net, place, links) else { return false };
    let (pairs, replaced): (Vec<_>, Vec<_>) = match (&channel.producers[..], &channel.consumers[..]) {
        (&[producer], consumers) if channel.pairs_firings(net) => {
            let input = net.arcs(producer.0).find(|arc| arc.need() > 0);
            if input.is_some_and(|input| can_hasten(net, producer.0, input.place)) {
                return false;
            }
            let hastened = consumers.iter().filter(|&&consumer| can_hasten(net, consumer, place));
            hastened.map(|&consumer| ((producer, consumer), consumer)).unzip()
        }
        (producers, &[consumer]) => {
            let output = net.arcs(consumer).find(|arc| arc.put > 0);
            if output.is_some_and(|output| can_delay(net, consumer, output.place)) {
                return false;
            }
            let delayed =
                producers.iter().filter(|producer| producer.1 == 1 && can_delay(net, producer.0, place));
            delayed.map(|&producer| ((producer, consumer), producer.0)).unzip()
        }
        _ => return false,
    };
    let Some(fusions) = fusions(net, &pairs).filter(|fusions| !fusions.is_empty()) else { return false };
    net.replace_transitions(replaced, fusions);
    true
}
