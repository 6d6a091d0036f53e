//! Removes a hidden place that can be filled at will: by a source transition, or by one that needs nothing
//! but tokens that the place starts with.
//!
//! The filler takes nothing away, and adds only to hidden places. Each transition that needs tokens here
//! first fires the filler often enough to leave the place no poorer, so it is as if the place were not there.
//! The net before could also drain the place for good, or fill it for ever: only reachability is kept.

use petrace_contract::Recipe;
use petrace_model::{Connection, PlaceId};

use super::Class::{Bound, OneSafe, QuasiLive, Reachability, StableMarking};
use super::{Effort, Lifting, Link, Rule, Scope, WorkingNet};

pub const RULE: Rule = Rule {
    name: "refilled places",
    preserves: &[Reachability, Bound, OneSafe, StableMarking, QuasiLive],
    lifting: Lifting::ByRecipes,
    effort: Effort::Low,
    scope: Scope::Place(apply),
};

fn apply(net: &mut WorkingNet, place: PlaceId, links: &[Link]) -> bool {
    let is_harmless = |arc: &Connection| net.is_hidden(arc.place) && (arc.place == place || arc.need() == 0);
    let fills = |(transition, arc): &&Link| {
        arc.may_raise() && arc.need() <= net.initial(place) && net.arcs(*transition).all(is_harmless)
    };
    let Some(&(filler, supply)) = links.iter().find(fills) else { return false };
    for &(transition, arc) in links.iter().filter(|link| link.0 != filler && link.1.need() > 0) {
        let times = arc.need().div_ceil(supply.put - supply.take);
        net.set_recipe(
            transition,
            Recipe::Parts(vec![(net.recipe(filler), times), (net.recipe(transition), 1)]),
        );
    }
    net.remove_place(place);
    true
}
