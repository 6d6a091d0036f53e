//! Proves a proposed invariant, from the goal backwards. Only the sets that some refutation uses are kept.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use petrace_certificate::{Exclusion, Formula, Invariant, Step};

use crate::refuter::{Budget, Halt, Refuter};

/// None of the sets may hold the initial marking.
pub fn prove(
    refuter: &mut Refuter,
    sets: &[Formula],
    goal: &Formula,
    budget: &mut Budget,
) -> Result<Invariant, Halt> {
    let arcs = refuter.arcs;
    refuter.start_from(&sets.iter().map(Formula::negated).try_collect::<_, Vec<_>, _>()?)?;
    let (goal, mut pending) = match sets.iter().position(|set| set == goal) {
        Some(itself) => (Vec::new(), vec![itself]),
        None => refuter.refute(goal, budget).map(|found| (found.steps, found.premises))?,
    };
    let mut needed = BTreeSet::from_iter(pending.clone());
    let mut excluded = Vec::new();
    while let Some(states) = pending.pop().map(|position| sets[position].clone()) {
        let mut entries = BTreeMap::new();
        for transition in states.helpers(arcs) {
            let found = refuter.refute(&states.entry(arcs.net, transition)?, budget)?;
            pending.extend(found.premises.into_iter().filter(|&position| needed.insert(position)));
            if found.steps != [Step::Clash] {
                entries.insert(transition, found.steps);
            }
        }
        excluded.push(Exclusion { states, entries });
    }
    Ok(Invariant { excluded, goal })
}
