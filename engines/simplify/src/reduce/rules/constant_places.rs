//! Removes a place whose count never changes, with the transitions that this count disables.
//!
//! The graph of markings stays as it is. Formulas get the count as a constant, and the counts of tokens have
//! it added back.

use petrace_model::{PlaceId, Window};

use super::{Class, Effort, Lifting, Link, Rule, Scope, WorkingNet};
use crate::reduce::net::Fate;

pub const RULE: Rule = Rule {
    name: "constant places",
    preserves: &Class::ALL,
    lifting: Lifting::AsItIs,
    effort: Effort::Low,
    scope: Scope::Place(apply),
};

fn apply(net: &mut WorkingNet, place: PlaceId, links: &[Link]) -> bool {
    let tokens = net.initial(place);
    if links.iter().any(|(_, arc)| net.window(arc).contains(tokens) && arc.after(tokens) != Some(tokens)) {
        return false;
    }
    for (transition, arc) in links {
        if !net.window(arc).contains(tokens) {
            net.remove_transition(*transition, Fate::Dead);
        }
    }
    net.places[place].range = Window { least: tokens, most: tokens };
    net.remove_place(place);
    true
}
