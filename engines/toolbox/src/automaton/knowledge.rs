//! Simplifying an automaton by what is known of the net (after Duret-Lutz, Poitrenaud and Thierry-Mieg).
//!
//! The automaton may do anything on words that no run of the net spells. So edges and marks that no run can
//! use are dropped, and guards are widened where no marking can tell. It accepts the same runs as before,
//! under any fairness. If it becomes empty, the formula holds.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::Knowledge;
use petrace_model::Condition;

use super::acceptance::bits;
use super::{
    Automaton, AutomatonState, Budget, Cube, Draft, Edge, FirstMarkings, Guard, Strength, Valuation,
};

/// Beyond this many edges, an automaton is left as it is.
const MOST_EDGES: usize = 512;
const MOST_CUBES_DOUBTED: usize = 64;
/// A component is tried under every limit of at most this many converging propositions.
const MOST_LIMIT_BITS: usize = 5;
const MOST_SPLITS: u32 = 64;

/// Who is asked about the net. A yes is certain, and a no means nothing.
pub trait Oracle {
    fn rules_out(&mut self, goal: &Condition) -> bool;
    /// Whether the condition changes its truth only finitely often on each run.
    fn converges(&mut self, condition: &Condition) -> bool;
    /// Whether every run ends in a deadlock.
    fn terminates(&mut self) -> bool;
}

impl Oracle for &Knowledge {
    fn rules_out(&mut self, goal: &Condition) -> bool {
        self.can_reach(goal) == Some(false)
    }

    fn converges(&mut self, condition: &Condition) -> bool {
        Knowledge::converges(self, condition)
    }

    fn terminates(&mut self) -> bool {
        self.terminates
    }
}

impl Automaton {
    /// A simpler automaton that accepts the same runs of the net, if one is found.
    pub fn given(&self, first: &FirstMarkings, oracle: &mut impl Oracle) -> Option<Self> {
        let mut draft = self.draft();
        if draft.size().1 > MOST_EDGES {
            return None;
        }
        draft.keep_to_first_markings(&self.first_valuations(first));
        let cubes = draft.edges.iter().flatten().flat_map(|edge| edge.guard.cubes()).copied();
        let doubted = cubes.filter(|cube| cube.support() != 0).unique().take(MOST_CUBES_DOUBTED);
        let impossible = doubted.filter(|&cube| oracle.rules_out(&self.goal(cube, false))).collect_vec();
        draft.keep_to_possible_valuations(&impossible);
        self.keep_to_possible_limits(&mut draft, oracle);
        (draft.edges != self.draft().edges)
            .then(|| draft.shrunk(&mut Budget(Self::USUAL_LIMIT)).finish(self.propositions.clone()))
    }

    /// The cube as a condition, in one form whatever the order of the propositions.
    fn goal(&self, cube: Cube, at_a_deadlock: bool) -> Condition {
        let literals = self.condition(&Guard::from_iter([cube]));
        let mut goal =
            Condition::all([literals].into_iter().chain(at_a_deadlock.then_some(Condition::Deadlock)));
        if let Condition::And(operands) = &mut goal {
            operands.sort_unstable();
        }
        goal
    }

    /// The valuations that a run can read at each of its first steps.
    fn first_valuations(&self, first: &FirstMarkings) -> Vec<Vec<Valuation>> {
        let layer = |steps| {
            let mut valuations = first.truths(steps, &Condition::Constant(true))?.map(|_| 0).collect_vec();
            for (bit, proposition) in self.propositions.iter().enumerate() {
                for (valuation, holds) in valuations.iter_mut().zip(first.truths(steps, proposition)?) {
                    *valuation |= Valuation::from(holds) << bit;
                }
            }
            Some(valuations.into_iter().sorted_unstable().dedup().collect())
        };
        (0..).map_while(layer).collect()
    }

    /// From some point on, a run reads one *limit* of the converging propositions, and keeps to edges that
    /// allow it. Only the edges on an accepting cycle of those need their marks. If every run ends in a
    /// deadlock, then the limit is that of a deadlock.
    fn keep_to_possible_limits(&self, draft: &mut Draft, oracle: &mut impl Oracle) {
        let components = draft.components();
        let strengths = draft.strengths(&components);
        for component in components.iter().copied().unique() {
            if strengths[component as usize] == Strength::Rejecting {
                continue;
            }
            let is_inner = |state: AutomatonState, edge: &Edge| {
                components[state] == component && components[edge.target] == component
            };
            let inner = draft.inner_edges(&components).filter(|&(state, edge)| is_inner(state, edge));
            let support = inner.fold(0, |support, (_, edge)| support | edge.guard.support());
            let converges =
                |bit: &Valuation| oracle.converges(&self.propositions[bit.trailing_zeros() as usize]);
            let converging = bits(support).filter(converges).take(MOST_LIMIT_BITS).collect_vec();
            if converging.is_empty() {
                continue;
            }
            let mut useful: Vec<(AutomatonState, usize)> = Vec::new();
            for chosen in converging.iter().powerset() {
                let positive: Valuation = chosen.into_iter().sum();
                let limit = Cube { positive, negative: converging.iter().sum::<Valuation>() & !positive };
                let allows = |edge: &Edge| edge.guard.cubes().iter().any(|cube| cube.and(limit).is_some());
                let accepting = draft.accepting_edges(|state, edge| is_inner(state, edge) && allows(edge));
                if !accepting.is_empty() {
                    let goal = self.goal(limit, oracle.terminates());
                    useful.extend(if oracle.rules_out(&goal) { Vec::new() } else { accepting });
                }
            }
            for (state, edges) in draft.edges.iter_mut_enumerated() {
                for (position, edge) in edges.iter_mut().enumerate() {
                    if is_inner(state, edge) && !useful.contains(&(state, position)) {
                        edge.marks = 0;
                    }
                }
            }
        }
    }
}

impl Draft {
    /// A state that is only ever met in the first steps reads only the valuations of those steps.
    fn keep_to_first_markings(&mut self, layers: &[Vec<Valuation>]) {
        let mut read: IndexVec<AutomatonState, Vec<Valuation>> = index_vec![Vec::new(); self.edges.len()];
        let mut frontier = vec![Automaton::INITIAL];
        for layer in layers {
            frontier.iter().for_each(|&state| read[state].extend(layer));
            let edges = frontier.iter().flat_map(|&state| &self.edges[state]);
            let taken = edges.filter(|edge| layer.iter().any(|&valuation| edge.guard.holds(valuation)));
            frontier = taken.map(|edge| edge.target).unique().collect();
        }
        let mut is_met_later = index_vec![false; self.edges.len()];
        while let Some(state) = frontier.pop() {
            if !std::mem::replace(&mut is_met_later[state], true) {
                frontier.extend(self.edges[state].iter().map(|edge| edge.target));
            }
        }
        for (state, edges) in self.edges.iter_mut_enumerated().filter(|each| !is_met_later[each.0]) {
            edges.retain(|edge| read[state].iter().any(|&valuation| edge.guard.holds(valuation)));
            for edge in edges {
                if read[state].iter().all(|&valuation| edge.guard.holds(valuation)) {
                    edge.guard = Guard::from_iter([Cube::default()]);
                }
            }
        }
    }

    /// Drops the cubes that cannot hold, and from the others each literal that the impossible ones make idle.
    fn keep_to_possible_valuations(&mut self, impossible: &[Cube]) {
        let covers = |cubes: &[Cube], cube: Cube| cube.is_covered_by(cubes, &mut { MOST_SPLITS });
        for edges in self.edges.iter_mut().filter(|_| !impossible.is_empty()) {
            for edge in edges.iter_mut() {
                let harmless = [edge.guard.cubes(), impossible].concat();
                let widened = |&cube: &Cube| {
                    bits(cube.support()).fold(cube, |cube, bit| {
                        let wider = Cube { positive: cube.positive & !bit, negative: cube.negative & !bit };
                        if covers(&harmless, wider) { wider } else { cube }
                    })
                };
                let possible = edge.guard.cubes().iter().filter(|&&cube| !covers(impossible, cube));
                edge.guard = possible.map(widened).collect();
            }
            edges.retain(|edge| !edge.guard.cubes().is_empty());
        }
    }

    /// Of the edges that it `follows`, those that lie on an accepting cycle of such, by state and position.
    fn accepting_edges(
        &self,
        follows: impl Fn(AutomatonState, &Edge) -> bool,
    ) -> Vec<(AutomatonState, usize)> {
        let components = self.components_along(&follows);
        let mut marks = vec![0; self.edges.len()];
        let mut inner = Vec::new();
        for (state, edges) in self.edges.iter_enumerated() {
            for (position, edge) in edges.iter().enumerate() {
                if follows(state, edge) && components[state] == components[edge.target] {
                    marks[components[state] as usize] |= edge.marks;
                    inner.push((state, position));
                }
            }
        }
        inner.retain(|&(state, _)| marks[components[state] as usize] == self.all_marks);
        inner
    }
}
