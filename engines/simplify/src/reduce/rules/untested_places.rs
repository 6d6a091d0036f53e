//! Removes a place that no transition tests and no question observes.

use petrace_model::PlaceId;

use super::{EVERY_RUN, Effort, Lifting, Link, Rule, Scope, WorkingNet};
use crate::reduce::net::ANY_COUNT;

pub const RULE: Rule = Rule {
    name: "untested places",
    preserves: EVERY_RUN,
    lifting: Lifting::AsItIs,
    effort: Effort::Low,
    scope: Scope::Place(apply),
};

fn apply(net: &mut WorkingNet, place: PlaceId, links: &[Link]) -> bool {
    let fires =
        !net.places[place].observed.any() && links.iter().all(|(_, arc)| net.window(arc) == ANY_COUNT);
    if fires {
        net.remove_place(place);
    }
    fires
}
