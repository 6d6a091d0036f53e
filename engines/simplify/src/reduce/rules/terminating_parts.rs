//! Slicing that keeps deadlocks and lingering: removes what neither lies on a cycle, nor influences one or a
//! question.
//!
//! Each removed transition drains some place, and no tokens flow round among them, so left alone they stop.
//! They change nothing that a question or a remaining transition tests. So their firings are invisible steps
//! that commute with all others, and the net before can stop wherever the sliced one does. That keeps the runs
//! for LTL, and for CTL their branching too, as far as formulas without `next` can tell.

use itertools::Either;
use petrace_contract::{Session, Stop};
use petrace_model::{Connection, PlaceId, TransitionId};
use petrace_toolbox::automaton::strongly_connected_components;

use super::Class::{Bound, Ctl, Deadlock, Ltl, OneSafe, Reachability, StableMarking};
use super::slicing::{either_way, keep_influences};
use super::{Effort, Lifting, Rule, Scope, WorkingNet};

pub const RULE: Rule = Rule {
    name: "terminating parts",
    preserves: &[Reachability, Bound, Deadlock, OneSafe, StableMarking, Ltl, Ctl],
    lifting: Lifting::ThenFiresOn,
    effort: Effort::Low,
    scope: Scope::Net(apply),
};

fn apply(net: &mut WorkingNet, _: &mut Session) -> Result<usize, Stop> {
    // The flow of tokens, as a graph with the places first and then the transitions.
    let places = net.places.len();
    let node = |transition: TransitionId| places + transition.index();
    let drains = |arc: &Connection| arc.effect() < 0;
    let successors = |from: usize| match from.checked_sub(places) {
        None => {
            Either::Left(net.links(PlaceId::new(from)).filter(|link| drains(link.1)).map(|link| node(link.0)))
        }
        Some(transition) => Either::Right(
            net.arcs(transition.into()).filter(|arc| arc.may_raise()).map(|arc| arc.place.index()),
        ),
    };
    let nodes = net.transition_ids().last().map_or(places, |last| node(last) + 1);
    let components = strongly_connected_components(nodes, net.transition_ids().map(node), successors);

    let may_go_on = |&transition: &TransitionId| {
        let on_a_cycle = |arc: &Connection| components[arc.place.index()] == components[node(transition)];
        !net.arcs(transition).any(drains) || net.arcs(transition).filter(|arc| drains(arc)).any(on_a_cycle)
    };
    let lasting = net.transition_ids().filter(may_go_on).collect();
    Ok(keep_influences(net, lasting, either_way))
}
