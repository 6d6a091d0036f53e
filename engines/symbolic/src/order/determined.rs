//! No variable for a place that invariants determine.
//!
//! If each change to a place is the same linear combination of the changes to the places of a variable, then
//! that variable's value tells the place's count. The place joins it, and adds no value. A flag that mirrors
//! the state of a process is the usual case.

use std::cmp::Reverse;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::PlaceId;

use super::grouping::Grouping;
use super::hypergraph::Variable;
use super::invariants::{Row, residue, spans};
use crate::rules::Rules;

const MOST_STEPS: u64 = 1 << 22;

pub fn absorb(rules: &Rules, mut variables: Grouping) -> Grouping {
    let mut owners: IndexVec<PlaceId, _> = index_vec![None; rules.is_constant.len()];
    for (variable, places) in variables.iter_enumerated() {
        places.iter().for_each(|&place| owners[place] = Some(variable));
    }
    let mut rows: IndexVec<PlaceId, Row> = index_vec![Row::new(); owners.len()];
    let mut changers: IndexVec<Variable, Vec<u32>> = index_vec![Vec::new(); variables.len()];
    let mut changed: Vec<Vec<Variable>> = Vec::new();
    for (transition, effects) in (0..).zip(rules.changing()) {
        let changes = || effects.iter().map(|effect| effect.change).filter(|change| change.changes());
        for change in changes() {
            rows[change.place].extend(residue(change.effect()).map(|residue| (transition, residue)));
        }
        let own = changes().filter_map(|change| owners[change.place]).sorted_unstable().dedup().collect_vec();
        own.iter().for_each(|&variable| changers[variable].push(transition));
        changed.push(own);
    }

    let mut allowance = MOST_STEPS;
    for host in variables.indices().sorted_by_key(|&variable| Reverse(variables[variable].len())) {
        if variables[host].is_empty() || allowance == 0 {
            continue;
        }
        let met = changers[host].iter().flat_map(|&transition| &changed[transition as usize]).collect_vec();
        allowance = allowance.saturating_sub(met.len() as u64);
        // Only what never changes without the host can follow from it.
        let tallies = met.into_iter().sorted_unstable().dedup_with_count();
        let guests = tallies.filter(|&(count, &guest)| guest != host && count == changers[guest].len());
        let rows_of = |places: &[PlaceId]| places.iter().map(|&place| rows[place].clone()).collect_vec();
        let mut basis = None;
        for (_, &guest) in guests {
            let basis = basis.get_or_insert_with(|| rows_of(&variables[host]));
            if spans(basis, rows_of(&variables[guest]), &mut allowance) {
                let places = std::mem::take(&mut variables[guest]);
                variables[host].extend(places);
            }
        }
    }
    variables.retain(|places| !places.is_empty());
    variables
}
