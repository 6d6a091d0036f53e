//! Removes the transitions that no run can enable, such as those behind an empty siphon.
//!
//! A test that fails at first can pass only after some firing has moved its place's count the right way.
//! The least fixed point of that finds all that may ever fire. The graph of markings stays as it is.

use petrace_contract::{Session, Stop};
use petrace_model::TransitionId;

use super::{Class, Effort, Lifting, Rule, Scope, WorkingNet};
use crate::reduce::net::{Fate, Interest};

pub const RULE: Rule = Rule {
    name: "dead transitions",
    preserves: &Class::ALL,
    lifting: Lifting::AsItIs,
    effort: Effort::Low,
    scope: Scope::Net(apply),
};

fn apply(net: &mut WorkingNet, _: &mut Session) -> Result<usize, Stop> {
    let mut failing_tests = net.for_transitions(0usize);
    for transition in net.transition_ids() {
        let guard = net.guard(transition);
        failing_tests[transition] =
            guard.filter(|&(place, window)| !window.contains(net.initial(place))).count();
    }
    let mut firable: Vec<TransitionId> =
        net.transition_ids().filter(|&each| failing_tests[each] == 0).collect();
    let mut moved = net.for_places(Interest::default());
    while let Some(transition) = firable.pop() {
        for arc in net.arcs(transition) {
            let (before, tokens) = (moved[arc.place], net.initial(arc.place));
            let now = before.or(Interest { more: arc.may_raise(), fewer: arc.may_lower() });
            moved[arc.place] = now;
            for (waiting, test) in net.links(arc.place).take_while(|_| now != before) {
                let window = net.window(test);
                let may_pass = |moved: Interest| {
                    (moved.more || window.least <= tokens) && (moved.fewer || tokens <= window.most)
                };
                if may_pass(now) && !may_pass(before) {
                    failing_tests[waiting] -= 1;
                    firable.extend((failing_tests[waiting] == 0).then_some(waiting));
                }
            }
        }
    }
    Ok(net.remove_transitions(|_, each| failing_tests[each] > 0, Fate::Dead))
}
