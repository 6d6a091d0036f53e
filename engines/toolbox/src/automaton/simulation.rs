//! Reduction by direct simulation (Etessami and Holzmann; Somenzi and Bloem).
//!
//! A state simulates another if it can answer each of its edges, on the same valuation, with at least the
//! same marks, into a state that simulates the target. States that simulate each other are merged. An edge
//! gives up the valuations on which a better one exists, which also makes the automaton more deterministic.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use super::{AutomatonState, Budget, Draft, Edge, TooLarge};

const MOST_SPLITS: u32 = 64;

/// For each state, those that simulate it.
struct Simulation(IndexVec<AutomatonState, FixedBitSet>);

impl Simulation {
    fn of(draft: &Draft, budget: &mut Budget) -> Result<Self, TooLarge> {
        let count = draft.edges.len();
        budget.spend(count.saturating_mul(count).saturating_mul(8))?;
        let mut everything = FixedBitSet::with_capacity(count);
        everything.insert_range(..);
        let mut relation = Self(index_vec![everything; count]);
        let mut answers = Vec::new();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (state, edges) in draft.edges.iter_enumerated().rev() {
                for (rival, rival_edges) in draft.edges.iter_enumerated() {
                    if rival == state || !relation.holds(state, rival) {
                        continue;
                    }
                    let mut steps = 0;
                    let is_answered = |edge: &Edge| {
                        let good = rival_edges.iter().filter(|other| relation.is_as_good(other, edge));
                        answers.clear();
                        answers.extend(good.flat_map(|other| other.guard.cubes()));
                        steps += rival_edges.len() + answers.len() * edge.guard.cubes().len();
                        edge.guard
                            .cubes()
                            .iter()
                            .all(|cube| cube.is_covered_by(&answers, &mut { MOST_SPLITS }))
                    };
                    if !edges.iter().all(is_answered) {
                        relation.0[state].remove(rival.index());
                        changed = true;
                    }
                    budget.spend(steps + 1)?;
                }
            }
        }
        // A cover test that gave up may have left gaps. The closure of a simulation is a simulation.
        for middle in draft.edges.indices() {
            let above = relation.0[middle].clone();
            relation.0.iter_mut().filter(|row| row[middle.index()]).for_each(|row| row.union_with(&above));
        }
        Ok(relation)
    }

    fn holds(&self, state: AutomatonState, simulator: AutomatonState) -> bool {
        self.0[state][simulator.index()]
    }

    fn is_as_good(&self, edge: &Edge, than: &Edge) -> bool {
        than.marks & !edge.marks == 0 && self.holds(than.target, edge.target)
    }

    /// The first of the states that are equivalent to this one.
    fn representative(&self, state: AutomatonState) -> Option<AutomatonState> {
        self.0[state].ones().map(AutomatonState::new).find(|&other| self.holds(other, state))
    }
}

pub(super) fn reduce(draft: &Draft, budget: &mut Budget) -> Result<Draft, TooLarge> {
    let simulation = Simulation::of(draft, budget)?;
    let mut reduced = Draft { edges: IndexVec::new(), all_marks: draft.all_marks };
    for edges in &draft.edges {
        let cubes: usize = edges.iter().map(|edge| edge.guard.cubes().len()).sum();
        budget.spend(cubes.saturating_mul(cubes))?;
        let narrowed = |edge: &Edge| {
            let is_better =
                |other: &&Edge| simulation.is_as_good(other, edge) && !simulation.is_as_good(edge, other);
            let mut guard = edge.guard.clone();
            let better = edges.iter().filter(is_better).flat_map(|other| other.guard.cubes());
            better.for_each(|&cube| guard.try_remove(cube));
            (!guard.cubes().is_empty()).then_some(Edge { guard, ..*edge })
        };
        reduced.edges.push(edges.iter().filter_map(narrowed).collect());
    }
    let representatives: IndexVec<AutomatonState, _> =
        draft.edges.indices().map(|state| simulation.representative(state)).collect();
    reduced.redirect(|state| representatives[state]);
    Ok(reduced)
}
