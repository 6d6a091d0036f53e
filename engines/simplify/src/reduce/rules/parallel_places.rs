//! Removes a hidden place that a single other place makes implicit.
//!
//! If no transition changes the place by less than `ratio` times what it does to the other, then its count
//! never falls below `ratio` times the other's, plus the initial surplus. If that covers each need, the
//! place never holds a transition back.

use petrace_model::{Connection, PlaceId};

use super::{EVERY_RUN, Effort, Lifting, Link, Rule, Scope, WorkingNet};

pub const RULE: Rule = Rule {
    name: "parallel places",
    preserves: EVERY_RUN,
    lifting: Lifting::AsItIs,
    effort: Effort::Low,
    scope: Scope::Place(apply),
};

/// Keeps a join of thousands of places from costing the square of that.
const MOST_CANDIDATES: usize = 64;

fn apply(net: &mut WorkingNet, place: PlaceId, links: &[Link]) -> bool {
    let Some((consumer, own)) = links.iter().find(|(_, arc)| arc.effect() < 0) else { return false };
    let is_candidate = |arc: &&Connection| arc.place != place && arc.effect() < 0 && net.is_plain(arc.place);
    let is_followed = |other: &Connection| {
        net.places[other.place].producers <= net.places[place].producers
            && follows(net, links, own, other) == Some(true)
    };
    let fires = net.is_hidden(place)
        && net.arcs(*consumer).filter(is_candidate).take(MOST_CANDIDATES).any(is_followed);
    if fires {
        net.remove_place(place);
    }
    fires
}

/// `own` and `other` are two input arcs of one transition, which give the ratio. `None` on overflow.
fn follows(net: &WorkingNet, links: &[Link], own: &Connection, other: &Connection) -> Option<bool> {
    // What the place has beyond its share, scaled to a whole number.
    let surplus = |here: i128, there: i128| {
        here.checked_mul(-other.effect())?.checked_sub(there.checked_mul(-own.effect())?)
    };
    let at_first = surplus(net.initial(own.place).into(), net.initial(other.place).into())?;
    let mut shared_producers = 0;
    for (transition, here) in links {
        let there = net.arc(*transition, other.place).copied().unwrap_or(Connection::to(other.place));
        let is_covered = here.need() == 0 || surplus(here.need().into(), there.need().into())? <= at_first;
        if !is_covered || surplus(here.effect(), there.effect())? < 0 {
            return Some(false);
        }
        shared_producers += isize::from(there.may_raise());
    }
    Some(shared_producers == net.places[other.place].producers)
}
