//! LTL by the full tableau (Lichtenstein and Pnueli). A deadlock repeats for ever.
//!
//! A node is a marking with a guess, for each temporal operator, about the next position. The formula fails
//! if a node that refutes it leads to a fair cycle on which no eventuality is put off for ever.

use std::collections::{BTreeMap, BTreeSet};

use petrace_model::{Fairness, FairnessKind, Ltl, TransitionId};

use super::Reference;

/// The truth of a formula's parts at one node, with a bit for each temporal operator.
#[derive(Clone, Copy, Default)]
struct Node {
    state: usize,
    holds: bool,
    /// What the previous node must have guessed.
    expected: usize,
    /// The operators that still wait for their goal (or, for `G`, for their counterexample).
    waiting: usize,
}

struct Tableau<'a> {
    graph: &'a Reference,
    nodes: Vec<Node>,
    /// A deadlock's edge to itself has no transition.
    edges: Vec<Vec<(Option<TransitionId>, usize)>>,
}

impl Reference {
    pub(super) fn ltl(&self, formula: &Ltl, fairness: &[Fairness]) -> bool {
        let mut operators = 0;
        self.evaluate(formula, 0, &mut operators, &mut Node::default());
        let guesses = 1 << operators;

        let mut nodes = Vec::new();
        let mut expecting = BTreeMap::<(usize, usize), Vec<usize>>::new();
        for index in 0..self.markings.len() * guesses {
            let mut node = Node { state: index / guesses, ..Node::default() };
            node.holds = self.evaluate(formula, index % guesses, &mut 0, &mut node);
            expecting.entry((node.state, node.expected)).or_default().push(index);
            nodes.push(node);
        }
        let edges_from = |index: usize| {
            let state = index / guesses;
            let fired = self.edges[state].iter().map(|&(transition, target)| (Some(transition), target));
            let moves = fired.chain(self.edges[state].is_empty().then_some((None, state)));
            let nodes_at = |target| expecting.get(&(target, index % guesses)).into_iter().flatten();
            moves.flat_map(|(label, target)| nodes_at(target).map(move |&next| (label, next))).collect()
        };
        let tableau = Tableau { graph: self, edges: (0..nodes.len()).map(edges_from).collect(), nodes };

        let mut pending: Vec<usize> = (0..guesses).filter(|&index| !tableau.nodes[index].holds).collect();
        let mut reached: BTreeSet<usize> = pending.iter().copied().collect();
        while let Some(node) = pending.pop() {
            pending
                .extend(tableau.edges[node].iter().map(|edge| edge.1).filter(|&next| reached.insert(next)));
        }
        !tableau.has_fair_cycle(&reached, fairness)
    }

    fn evaluate(&self, formula: &Ltl, guess: usize, operators: &mut usize, node: &mut Node) -> bool {
        let mut of = |operand: &Ltl| self.evaluate(operand, guess, operators, node);
        let (before, goal) = match formula {
            Ltl::State(condition) => return self.holds(condition, node.state),
            Ltl::Not(inner) => return !of(inner),
            Ltl::And(operands) => return operands.iter().map(of).filter(|holds| !holds).count() == 0,
            Ltl::Or(operands) => return operands.iter().map(of).filter(|&holds| holds).count() > 0,
            Ltl::Next(inner) | Ltl::Finally(inner) => (true, of(inner)),
            Ltl::Globally(inner) => (true, !of(inner)),
            Ltl::Until(before, goal) => (of(before), of(goal)),
        };
        let bit = 1 << *operators;
        *operators += 1;
        let guessed = guess & bit != 0;
        if let Ltl::Next(_) = formula {
            node.expected |= if goal { bit } else { 0 };
            return guessed;
        }
        let until = goal || before && guessed;
        node.expected |= if until { bit } else { 0 };
        node.waiting |= if until && !goal { bit } else { 0 };
        until != matches!(formula, Ltl::Globally(_))
    }
}

impl Tableau<'_> {
    fn has_fair_cycle(&self, within: &BTreeSet<usize>, fairness: &[Fairness]) -> bool {
        self.components(within).iter().any(|component| {
            let inner = component
                .iter()
                .flat_map(|&node| &self.edges[node])
                .filter(|edge| component.contains(&edge.1));
            let fired: Vec<Option<TransitionId>> = inner.map(|edge| edge.0).collect();
            let always_waiting =
                component.iter().fold(usize::MAX, |all, &node| all & self.nodes[node].waiting);
            if fired.is_empty() || always_waiting != 0 {
                return false;
            }
            for Fairness { kind, transitions } in fairness {
                let enables = |node: usize| {
                    self.graph.edges[self.nodes[node].state].iter().any(|edge| transitions.contains(&edge.0))
                };
                let disabling: BTreeSet<usize> =
                    component.iter().copied().filter(|&node| !enables(node)).collect();
                match kind {
                    _ if fired.iter().flatten().any(|each| transitions.contains(each)) => {}
                    FairnessKind::Weak if disabling.is_empty() => return false,
                    FairnessKind::Strong if disabling != *component => {
                        return self.has_fair_cycle(&disabling, fairness);
                    }
                    _ => {}
                }
            }
            true
        })
    }

    /// Strongly connected components, by Kosaraju's two searches.
    fn components(&self, within: &BTreeSet<usize>) -> Vec<BTreeSet<usize>> {
        let mut predecessors = BTreeMap::<usize, Vec<usize>>::new();
        let mut unvisited = within.clone();
        let mut finished = Vec::new();
        while let Some(root) = unvisited.pop_first() {
            let mut stack = vec![(root, self.edges[root].iter())];
            while let Some((node, edges)) = stack.last_mut() {
                let Some(&(_, next)) = edges.next() else {
                    finished.push(*node);
                    stack.pop();
                    continue;
                };
                predecessors.entry(next).or_default().push(*node);
                if unvisited.remove(&next) {
                    stack.push((next, self.edges[next].iter()));
                }
            }
        }

        let mut unassigned = within.clone();
        let mut components = Vec::new();
        for root in finished.into_iter().rev() {
            let (mut component, mut pending) = (BTreeSet::new(), vec![root]);
            while let Some(node) = pending.pop() {
                if unassigned.remove(&node) {
                    component.insert(node);
                    pending.extend(predecessors.get(&node).into_iter().flatten());
                }
            }
            components.extend((!component.is_empty()).then_some(component));
        }
        components
    }
}
