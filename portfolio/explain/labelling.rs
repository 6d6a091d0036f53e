//! CTL by labelling a complete graph, after Clarke, Emerson and Sistla. A path may end in a deadlock.

use std::cell::RefCell;
use std::rc::Rc;

use index_vec::{IndexVec, index_vec};
use petrace_model::{Ctl, HashMap, Net, Quantifier};

use crate::graph::{Edge, Graph, StateId};

/// Where a formula holds.
pub(crate) type Labels = IndexVec<StateId, bool>;

pub(crate) struct Labeller<'a> {
    net: &'a Net,
    graph: &'a Graph,
    /// One entry for each edge.
    predecessors: IndexVec<StateId, Vec<StateId>>,
    known: RefCell<HashMap<Ctl, Rc<Labels>>>,
}

impl<'a> Labeller<'a> {
    /// The graph must be complete.
    pub fn new(net: &'a Net, graph: &'a Graph) -> Self {
        let mut predecessors = index_vec![Vec::new(); graph.state_count()];
        for state in graph.states() {
            graph.edges(state).into_iter().flatten().for_each(|edge| predecessors[edge.target].push(state));
        }
        Self { net, graph, predecessors, known: RefCell::default() }
    }

    pub fn edges(&self, state: StateId) -> &'a [Edge] {
        self.graph.edges(state).unwrap_or_default()
    }

    pub fn label(&self, formula: &Ctl) -> Rc<Labels> {
        if let Some(labels) = self.known.borrow().get(formula) {
            return labels.clone();
        }
        let all = |operands: &[Ctl]| operands.iter().map(|each| self.label(each)).collect::<Vec<_>>();
        let labels = Rc::new(match formula {
            Ctl::State(condition) => self.each(|state| condition.holds(self.net, self.graph.marking(state))),
            Ctl::Not(inner) => negated(&self.label(inner)),
            Ctl::And(operands) => {
                let operands = all(operands);
                self.each(|state| operands.iter().all(|labels| labels[state]))
            }
            Ctl::Or(operands) => {
                let operands = all(operands);
                self.each(|state| operands.iter().any(|labels| labels[state]))
            }
            Ctl::Next(paths, inner) => {
                let inner = self.label(inner);
                self.each(|state| match paths {
                    Quantifier::Exists => self.edges(state).iter().any(|edge| inner[edge.target]),
                    Quantifier::All => self.edges(state).iter().all(|edge| inner[edge.target]),
                })
            }
            Ctl::Finally(paths, goal) => self.until(*paths, |_| true, (*self.label(goal)).clone()),
            Ctl::Globally(paths, inner) => {
                negated(&self.until(paths.dual(), |_| true, negated(&self.label(inner))))
            }
            Ctl::Until(paths, before, goal) => {
                let before = self.label(before);
                self.until(*paths, |state| before[state], (*self.label(goal)).clone())
            }
        });
        self.known.borrow_mut().insert(formula.clone(), labels.clone());
        labels
    }

    /// The states from which some path leads to a goal.
    pub fn can_reach(&self, goal: impl Fn(StateId) -> bool) -> Labels {
        self.until(Quantifier::Exists, |_| true, self.each(goal))
    }

    fn each(&self, holds: impl Fn(StateId) -> bool) -> Labels {
        self.graph.states().map(holds).collect()
    }

    fn until(&self, paths: Quantifier, before: impl Fn(StateId) -> bool, mut labels: Labels) -> Labels {
        let needed = |state| if paths == Quantifier::All { self.edges(state).len() } else { 1 };
        let mut missing: IndexVec<StateId, usize> = self.graph.states().map(needed).collect();
        let mut pending: Vec<StateId> = self.graph.states().filter(|&state| labels[state]).collect();
        while let Some(state) = pending.pop() {
            for &earlier in &self.predecessors[state] {
                missing[earlier] = missing[earlier].saturating_sub(1);
                if missing[earlier] == 0 && !labels[earlier] && before(earlier) {
                    labels[earlier] = true;
                    pending.push(earlier);
                }
            }
        }
        labels
    }
}

fn negated(labels: &Labels) -> Labels {
    labels.iter().map(|&holds| !holds).collect()
}
