//! Fires a transition in the initial marking, as often as it ever can.
//!
//! It shares no input, drains a place that nothing refills, and adds only where more tokens do no harm. So
//! it commutes with every other firing, and no question sees it happen. It does so only finitely often, so
//! neither LTL nor CTL can tell without `next`.

use petrace_model::{Connection, PlaceId, Tokens};

use super::Class::{Bound, Ctl, Deadlock, Live, Ltl, OneSafe, Reachability, StableMarking};
use super::{Effort, Lifting, Link, Rule, Scope, WorkingNet};

pub const RULE: Rule = Rule {
    name: "initial firings",
    preserves: &[Reachability, Bound, Deadlock, OneSafe, StableMarking, Live, Ltl, Ctl],
    lifting: Lifting::ByRecipes,
    effort: Effort::Low,
    scope: Scope::Place(apply),
};

fn apply(net: &mut WorkingNet, _: PlaceId, links: &[Link]) -> bool {
    let &[(transition, drained)] = links else { return false };
    let commutes = |arc: &Connection| match arc.need() {
        0 => net.tolerates_more(arc.place),
        need => {
            net.is_hidden(arc.place) && net.places[arc.place].testers == 1 && need <= net.initial(arc.place)
        }
    };
    if drained.effect() >= 0 || !net.arcs(transition).all(commutes) {
        return false;
    }
    let inputs = net.arcs(transition).filter(|arc| arc.effect() < 0);
    let times: Option<Tokens> =
        inputs.map(|arc| (net.initial(arc.place) - arc.need()) / (arc.take - arc.put) + 1).min();
    times.is_some_and(|times| net.fire_initially(transition, times))
}
