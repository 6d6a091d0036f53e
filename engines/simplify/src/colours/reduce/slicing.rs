//! Slicing (Rakow): keep only what can influence the questions.
//!
//! A transition matters if it changes an observed place, or supplies a place that one that matters takes from.
//! Any other at most uses up tokens that those need, so a run can do without it. This preserves reachability
//! and bounds, but not deadlock.

use super::Workbench;

pub fn apply(bench: &mut Workbench) -> bool {
    if bench.keeps_deadlocks {
        return false;
    }
    let mut needed = bench.observed.clone();
    let mut matters: Vec<bool> = bench.transitions.iter().map(|each| each.is_asked).collect();
    let mut grew = true;
    while std::mem::take(&mut grew) {
        for (transition, matters) in bench.transitions.iter().zip(&mut matters) {
            let mut changes = transition.flows().iter().filter(|flow| !flow.only_reads());
            if !*matters
                && changes.any(|flow| bench.observed[flow.place] || needed[flow.place] && flow.puts())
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
        changed |= transition.retain_flows(bench.net, |flow| needed[flow.place]);
    }
    changed
}
