//! Slicing (Rakow): keep only what can influence the questions.
//!
//! A transition matters if it changes an observed place, or supplies a place that one that matters takes from.
//! Any other at most uses up tokens that those need, so a run can do without it. This preserves reachability
//! and bounds, but not deadlock. Where run-time errors are sought, a transition that may err matters too.

use petrace_model::Flow;

use super::Workbench;

pub fn apply(bench: &mut Workbench) -> bool {
    if bench.keeps_deadlocks {
        return false;
    }
    let mut needed = bench.observed.clone();
    let mut matters = vec![false; bench.transitions.len()];
    let mut grew = true;
    while std::mem::take(&mut grew) {
        for (transition, matters) in bench.transitions.iter().zip(&mut matters) {
            let mut changes = transition.flows().iter().filter(|flow| !flow.only_reads());
            if !*matters
                && (transition.is_asked
                    || bench.seeks_errors && bench.net.transition_can_err(&transition.transition)
                    || changes.any(|flow| bench.observed[flow.place] || needed[flow.place] && flow.puts()))
            {
                (*matters, grew) = (true, true);
                transition.flows().iter().for_each(|flow| needed[flow.place] |= flow.takes());
            }
        }
    }
    let mut changed = matters.contains(&false);
    let mut matters = matters.into_iter();
    bench.transitions.retain(|_| matters.next() == Some(true));
    for transition in &mut bench.transitions {
        changed |= transition.retain_flows(bench.net, |flow| needed[flow.place] || can_err(flow));
    }
    changed
}

/// An output that errs keeps its binding from firing.
fn can_err(flow: &Flow) -> bool {
    let mut errs = false;
    flow.put.visit(&mut |term| errs |= term.can_err());
    errs
}
