//! Narrows the range of a place's count by its arcs, then drops the tests that the range always passes and
//! the transitions that it never lets fire.
//!
//! The range holds in every reachable marking, by induction on runs, so the graph of markings stays as it is.

use petrace_model::{Connection, PlaceId, Tokens, Window};

use super::{Class, Effort, Lifting, Link, Rule, Scope, WorkingNet};
use crate::reduce::net::Fate;

pub const RULE: Rule = Rule {
    name: "redundant tests",
    preserves: &Class::ALL,
    lifting: Lifting::AsItIs,
    effort: Effort::Low,
    scope: Scope::Place(apply),
};

fn apply(net: &mut WorkingNet, place: PlaceId, links: &[Link]) -> bool {
    let mut range = Window { least: net.initial(place), most: net.initial(place) };
    for (_, arc) in links {
        match after(arc, net.window(arc)) {
            after if after.is_empty() => {}
            after => {
                range.least = if arc.may_lower() { range.least.min(after.least) } else { range.least };
                range.most = if arc.may_raise() { range.most.max(after.most) } else { range.most };
            }
        }
    }
    let mut range = meet(range, net.places[place].range);
    // `Tokens::MAX` stands for no upper limit, so it must not pass for a constant count.
    range.least = range.least.min(Tokens::MAX - 1);
    net.places[place].range = range;

    let mut changed = false;
    for (transition, arc) in links {
        let needed = needed(arc, range);
        if meet(after(arc, meet(net.window(arc), range)), range).is_empty() {
            net.remove_transition(*transition, Fate::Dead);
        } else if needed != *arc {
            net.set_arc(*transition, needed);
        } else {
            continue;
        }
        changed = true;
    }
    changed
}

fn meet(one: Window, other: Window) -> Window {
    Window { least: one.least.max(other.least), most: one.most.min(other.most) }
}

/// The counts after a firing from one of the counts `before`, which all enable it.
fn after(arc: &Connection, before: Window) -> Window {
    let moved = |tokens| arc.after(tokens).unwrap_or(Tokens::MAX);
    match before {
        _ if before.is_empty() => before,
        Window { least, most: Tokens::MAX } if !arc.reset => {
            Window { least: moved(least), most: Tokens::MAX }
        }
        Window { least, most } => Window { least: moved(least), most: moved(most) },
    }
}

/// The arc without the tests that every count in the range passes.
fn needed(arc: &Connection, range: Window) -> Connection {
    let looped = if arc.need() <= range.least && !arc.reset { arc.take.min(arc.put) } else { 0 };
    Connection {
        take: arc.take - looped,
        put: arc.put - looped,
        read: if arc.read <= range.least { 0 } else { arc.read },
        inhibit: arc.inhibit.filter(|&threshold| threshold <= range.most),
        ..*arc
    }
}
