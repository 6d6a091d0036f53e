//! The whole reachability graph, and every question answered on it by its definition.

mod ctl;
mod karp_miller;
mod ltl;

use std::collections::BTreeMap;

pub use karp_miller::KarpMiller;
use petrace_model::{Condition, Marking, Measure, PlaceId, PtNet, Query, Sum, Trace, TransitionId, Verdict};

/// A set of states, as a flag for each.
type States = Vec<bool>;

#[derive(Clone, Debug)]
pub struct Reference {
    /// In breadth-first order; the initial marking is the first.
    pub markings: Vec<Marking>,
    /// For each marking, each enabled transition with the index of the marking that it leads to.
    pub edges: Vec<Vec<(TransitionId, usize)>>,
}

fn successor(net: &PtNet, marking: &Marking, transition: TransitionId) -> Option<Marking> {
    let mut next = marking.clone();
    for arcs in net.transitions[transition].connections() {
        let tokens = marking[arcs.place];
        if tokens < arcs.take || tokens < arcs.read || arcs.inhibit.is_some_and(|limit| tokens >= limit) {
            return None;
        }
        next[arcs.place] = if arcs.reset { 0 } else { tokens - arcs.take } + arcs.put;
    }
    let fits =
        next.iter().zip(&net.places).all(|(&tokens, place)| place.capacity.is_none_or(|most| tokens <= most));
    fits.then_some(next)
}

fn value(marking: &Marking, sum: &Sum) -> i128 {
    sum.places.iter().map(|&(place, factor)| i128::from(factor) * i128::from(marking[place])).sum()
}

impl Reference {
    /// `None` if the net has more than `most_states` markings.
    pub fn explore(net: &PtNet, most_states: usize) -> Option<Self> {
        let initial: Marking = net.places.iter().map(|place| place.initial).collect();
        let mut known = BTreeMap::from([(initial.raw.clone(), 0)]);
        let mut graph = Self { markings: vec![initial], edges: Vec::new() };
        while let Some(marking) = graph.markings.get(graph.edges.len()).cloned() {
            let mut edges = Vec::new();
            for transition in net.transitions.indices() {
                let Some(next) = successor(net, &marking, transition) else { continue };
                let target = *known.entry(next.raw.clone()).or_insert_with(|| {
                    graph.markings.push(next);
                    graph.markings.len() - 1
                });
                edges.push((transition, target));
            }
            graph.edges.push(edges);
            if graph.markings.len() > most_states {
                return None;
            }
        }
        Some(graph)
    }

    pub fn verdict(&self, query: &Query) -> Verdict {
        let totals = |group: &[PlaceId]| self.values(&Sum::of(group.iter().copied()));
        let enabling = |group: &[TransitionId]| self.satisfying(&Condition::Fireable(group.to_vec()));
        let always_within_reach = |goal: States| !self.can_reach(goal).contains(&false);
        Verdict::Truth(match query {
            Query::Bound(sum) => return Verdict::number(self.values(sum).into_iter().max().unwrap_or(0)),
            Query::Count(measure) => return Verdict::number(self.count(*measure)),
            Query::Reachable(condition) => self.satisfying(condition).contains(&true),
            Query::Invariant(condition) => !self.satisfying(condition).contains(&false),
            Query::Ctl(formula) => self.ctl(formula)[0],
            Query::Ltl(formula, fairness) => self.ltl(formula, fairness),
            Query::OneSafe(groups) => {
                groups.iter().all(|group| totals(group).iter().all(|&total| total <= 1))
            }
            Query::StableMarking(groups) => {
                groups.iter().any(|group| totals(group).windows(2).all(|w| w[0] == w[1]))
            }
            Query::QuasiLive(groups) => groups.iter().all(|group| enabling(group).contains(&true)),
            Query::Live(groups) => groups.iter().all(|group| always_within_reach(enabling(group))),
            Query::Reversible => always_within_reach(self.states(|state| state == 0)),
            Query::Bounded => true,
        })
    }

    /// The sum's value in each marking.
    pub fn values(&self, sum: &Sum) -> Vec<i128> {
        self.markings.iter().map(|marking| value(marking, sum)).collect()
    }

    pub fn satisfying(&self, condition: &Condition) -> Vec<bool> {
        self.states(|state| self.holds(condition, state))
    }

    /// A shortest run from the initial marking to the given one.
    pub fn path_to(&self, mut state: usize) -> Trace {
        let mut backwards = Vec::new();
        while state != 0 {
            let edge_from =
                |source: usize| Some((source, self.edges[source].iter().find(|edge| edge.1 == state)?.0));
            let (source, transition) = (0..state).find_map(edge_from).expect("found from an earlier marking");
            backwards.push(transition);
            state = source;
        }
        backwards.into_iter().rev().collect()
    }

    fn count(&self, measure: Measure) -> u128 {
        let total = |marking: &Marking| marking.iter().map(|&tokens| u128::from(tokens)).sum();
        match measure {
            Measure::States => self.markings.len() as u128,
            Measure::Edges => self.edges.iter().flatten().count() as u128,
            Measure::Deadlocks => self.edges.iter().filter(|edges| edges.is_empty()).count() as u128,
            Measure::MaxTokensInPlace => self.markings.iter().flatten().max().map_or(0, |&most| most.into()),
            Measure::MaxTokensPerMarking => self.markings.iter().map(total).max().unwrap_or(0),
        }
    }

    fn holds(&self, condition: &Condition, state: usize) -> bool {
        match condition {
            Condition::Constant(value) => *value,
            Condition::AtMost(sum, limit) => value(&self.markings[state], sum) <= *limit,
            Condition::Fireable(any_of) => self.edges[state].iter().any(|edge| any_of.contains(&edge.0)),
            Condition::Deadlock => self.edges[state].is_empty(),
            Condition::Not(inner) => !self.holds(inner, state),
            Condition::And(operands) => operands.iter().all(|operand| self.holds(operand, state)),
            Condition::Or(operands) => operands.iter().any(|operand| self.holds(operand, state)),
        }
    }

    fn states(&self, belongs: impl FnMut(usize) -> bool) -> States {
        (0..self.markings.len()).map(belongs).collect()
    }

    /// Applies `step` to every state until nothing changes.
    fn fixed_point(&self, mut states: States, step: impl Fn(&States, usize) -> bool) -> States {
        loop {
            let next = self.states(|state| step(&states, state));
            if next == states {
                return states;
            }
            states = next;
        }
    }

    fn can_reach(&self, goal: States) -> States {
        self.fixed_point(goal, |known, state| {
            known[state] || self.edges[state].iter().any(|edge| known[edge.1])
        })
    }
}
