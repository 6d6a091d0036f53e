//! Short counterexamples to LTL, from the product of the explored graph with the formula's automaton.
//!
//! The nearest states that lie on an accepting cycle each get their shortest such cycle, by a search that
//! remembers which acceptance marks and fairness assumptions have been met on the way.

use itertools::Itertools;
use petrace_model::{Fairness, FairnessKind, Firing, Ltl, Net, Query, TokenGame, Witness};
use petrace_toolbox::automaton::{
    Automaton, AutomatonState, Marks, Strength, Valuation, strongly_connected_components,
};

use super::paths::{self, Tree};
use crate::graph::{Graph, StateId};

const MOST_PAIRS: usize = 100_000;
/// The shortest stem need not make the shortest lasso, so this many more are tried than are wanted.
const SPARE_LASSOS: usize = 16;

type Pair = (StateId, AutomatonState);

struct Product<'a> {
    net: &'a Net,
    graph: &'a Graph,
    automaton: Automaton,
    valuations: Vec<Valuation>,
    fairness: &'a [Fairness],
}

/// What part of a cycle has done. The last two have a bit for each fairness assumption.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Record {
    marks: Marks,
    owed: u64,
    met: u64,
}

pub(super) fn shortest(
    net: &Net,
    graph: &Graph,
    formula: &Ltl,
    fairness: &[Fairness],
    most: usize,
) -> Vec<Witness> {
    let automaton = Automaton::refuting(formula, Automaton::USUAL_LIMIT / 8).ok();
    let Some(automaton) = automaton.filter(|_| fairness.len() <= u64::BITS as usize) else {
        return Vec::new();
    };
    let valuation =
        |state| bits(automaton.propositions.iter().map(|each| each.holds(net, graph.marking(state))));
    let product =
        Product { net, graph, valuations: graph.states().map(valuation).collect(), automaton, fairness };
    let query = Query::Ltl(formula.clone(), fairness.to_vec());

    let mut runs = product.runs(most + SPARE_LASSOS, |lasso| net.replay(&query, lasso).is_ok());
    runs.sort_by_key(|run| run.traces().iter().map(|trace| trace.steps.len()).sum::<usize>());
    runs
}

fn bits(truths: impl Iterator<Item = bool>) -> u64 {
    truths.enumerate().map(|(bit, holds)| u64::from(holds) << bit).sum()
}

impl<'a> Product<'a> {
    fn edges(&self, (state, automaton): Pair) -> Vec<(Option<&'a Firing>, Pair, Marks)> {
        let moves = match self.graph.edges(state) {
            Some([]) => vec![(None, state)],
            edges => edges.into_iter().flatten().map(|edge| (Some(&edge.firing), edge.target)).collect(),
        };
        let readings = self.automaton.edges(automaton, self.valuations[state.index()]).collect_vec();
        let paired = moves.into_iter().cartesian_product(readings);
        paired.map(|((firing, next), reading)| (firing, (next, reading.target), reading.marks)).collect()
    }

    fn runs(&self, most: usize, is_closed: impl Fn(&Witness) -> bool) -> Vec<Witness> {
        let onward = |pair| self.edges(pair).into_iter().map(|(firing, next, _)| (firing, next));
        let (tree, _) = Tree::grow((Graph::INITIAL, Automaton::INITIAL), onward, |_| false, MOST_PAIRS);
        let successors = |position| onward(tree.node(position)).filter_map(|(_, next)| tree.position(next));
        let components = strongly_connected_components(tree.len(), [0], successors);
        let component = |pair| tree.position(pair).map(|position| components[position]);
        let mut marks = vec![0; tree.len()];
        for pair in (0..tree.len()).map(|position| tree.node(position)) {
            for (.., seen) in self.edges(pair).into_iter().filter(|edge| component(edge.1) == component(pair))
            {
                marks[component(pair).unwrap_or_default() as usize] |= seen;
            }
        }

        let mut budget = 4 * MOST_PAIRS;
        let run_through = |position: usize| {
            let pair = tree.node(position);
            if self.automaton.states[pair.1].strength == Strength::Terminal {
                // The automaton read the decisive marking on leaving it.
                return Some(paths::run(tree.path_to(tree.parent(position)), Vec::new(), &is_closed));
            }
            let may_accept = marks[components[position] as usize] == self.automaton.all_marks;
            let cycle = may_accept
                .then(|| self.cycle(pair, |next| component(next) == component(pair), &mut budget))??;
            Some(paths::run(tree.path_to(position), cycle, &is_closed))
        };
        (0..tree.len()).filter_map(run_through).take(most).collect()
    }

    fn cycle(
        &self,
        start: Pair,
        is_inside: impl Fn(Pair) -> bool,
        budget: &mut usize,
    ) -> Option<Vec<Firing>> {
        let weak = bits(self.fairness.iter().map(|each| each.kind == FairnessKind::Weak));
        let onward = |(pair, record): (Pair, Record)| {
            let marking = self.graph.marking(pair.0);
            let is_enabled =
                |each: &Fairness| each.transitions.iter().any(|&member| self.net.is_enabled(marking, member));
            let enabled = bits(self.fairness.iter().map(is_enabled));
            self.edges(pair).into_iter().filter(|edge| is_inside(edge.1)).map(move |(firing, next, marks)| {
                let fires = |each: &Fairness| {
                    firing
                        .iter()
                        .flat_map(|firing| self.net.fired(firing))
                        .any(|fired| each.transitions.contains(&fired))
                };
                let met = record.met | bits(self.fairness.iter().map(fires)) | weak & !enabled;
                (
                    firing,
                    (next, Record { marks: record.marks | marks, owed: (record.owed | enabled) & !met, met }),
                )
            })
        };
        let closes = |(pair, record): (Pair, Record)| {
            pair == start && record.marks == self.automaton.all_marks && record.owed == 0
        };
        let (tree, end) = Tree::grow((start, Record::default()), onward, closes, *budget);
        *budget = budget.saturating_sub(tree.len());
        end.map(|end| tree.path_to(end))
    }
}
