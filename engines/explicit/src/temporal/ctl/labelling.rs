//! CTL by labelling a complete graph with each subformula in turn (Clarke, Emerson and Sistla).
//!
//! A fixed point starts with sweeps over the undecided states, which read memory in order and usually finish
//! in a few passes. Once they stop paying, a backward search along the predecessors does the rest, which
//! keeps the whole linear.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};

use super::formula::{Formula, Formulas, Node, NodeId, Until};
use super::illustration::{self, Shortcuts};
use crate::temporal::graph::Graph;
use crate::{Semantics, StateId};

/// Sweeps may look at this many times as many states as the graph has.
const MOST_SWEPT: usize = 4;
const STATES_PER_WORK: usize = 4;

/// Answers the open questions.
pub fn label<S: Semantics>(
    formulas: &Formulas,
    graph: &mut Graph<S>,
    session: &mut Session,
) -> Result<(), Stop> {
    let mut labelling =
        Labelling { formulas, sets: index_vec![None; formulas.nodes.len()], predecessors: None };
    for question in formulas.open_questions(session) {
        if session.is_open(question) {
            let verdict = labelling.holds_initially(formulas.roots[&question], graph, session)?;
            let known = |node: NodeId, state: StateId| Some(labelling.sets[node].as_ref()?[state.index()]);
            // This graph is complete, so running out of room for a run does it no harm.
            _ = illustration::answer(
                formulas,
                (question, verdict),
                known,
                &Shortcuts::default(),
                graph,
                session,
            );
            let needed = formulas.needed_by(&formulas.open_questions(session));
            labelling.sets.iter_mut().zip(needed).filter(|each| !each.1).for_each(|(set, _)| *set = None);
        }
    }
    Ok(())
}

struct Labelling<'a> {
    formulas: &'a Formulas,
    sets: IndexVec<NodeId, Option<FixedBitSet>>,
    predecessors: Option<Predecessors>,
}

impl Labelling<'_> {
    fn holds_initially<S: Semantics>(
        &mut self,
        formula: Formula,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<bool, Stop> {
        let Node::And(operands) = &self.formulas.nodes[formula.node] else {
            return Ok(self.satisfying(formula, graph, session)?[StateId::INITIAL.index()]);
        };
        for &operand in operands {
            if !self.holds_initially(operand, graph, session)? {
                return Ok(formula.negated);
            }
        }
        Ok(!formula.negated)
    }

    fn satisfying<S: Semantics>(
        &mut self,
        formula: Formula,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<FixedBitSet, Stop> {
        let mut set = match self.sets[formula.node].take() {
            Some(set) => set,
            None => self.compute(formula.node, graph, session)?,
        };
        self.sets[formula.node] = Some(set.clone());
        if formula.negated {
            set.toggle_range(..);
        }
        Ok(set)
    }

    fn compute<S: Semantics>(
        &mut self,
        node: NodeId,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<FixedBitSet, Stop> {
        let count = graph.state_count();
        graph.leave_room(self.bytes(count), session)?;
        session.work((1 + count / STATES_PER_WORK) as u64)?;
        Ok(match &self.formulas.nodes[node] {
            Node::Proposition(proposition) => {
                states_where(count, |state| graph.is_known_to_hold(state, *proposition))
            }
            Node::And(operands) => {
                let mut set = states_where(count, |_| true);
                for &operand in operands {
                    if !set.is_clear() {
                        set &= self.satisfying(operand, graph, session)?;
                    }
                }
                set
            }
            Node::Next(inner) => {
                let inner = self.satisfying(*inner, graph, session)?;
                states_where(count, |state| graph.targets(state).iter().any(|target| inner[target.index()]))
            }
            Node::Until(until) => self.until(*until, graph, session)?,
        })
    }

    /// A strong until *falls* true at a state once it has at any successor; a weak one falls false once it
    /// has at all of them, if there are any.
    fn until<S: Semantics>(
        &mut self,
        until: Until,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<FixedBitSet, Stop> {
        let goal = self.satisfying(until.goal, graph, session)?;
        if goal.is_full() || goal.is_clear() && !until.weak {
            return Ok(goal);
        }
        let mut undecided = self.satisfying(until.hold, graph, session)?;
        undecided.difference_with(&goal);
        let mut fallen = goal;
        if until.weak {
            fallen.union_with(&undecided);
            fallen.toggle_range(..);
        }
        if !sweep(until.weak, &mut undecided, &mut fallen, graph, session)? {
            let predecessors = match self.predecessors.take() {
                Some(predecessors) => predecessors,
                None => Predecessors::new(graph, self.bytes(graph.state_count()), session)?,
            };
            self.predecessors.insert(predecessors).spread(
                until.weak,
                &undecided,
                &mut fallen,
                graph,
                session,
            )?;
        }
        if until.weak {
            fallen.toggle_range(..);
        }
        Ok(fallen)
    }

    /// With room for the work on one fixed point.
    fn bytes(&self, states: usize) -> usize {
        let predecessors =
            self.predecessors.as_ref().map_or(0, |each| each.starts.len() + each.sources.len());
        self.sets.iter().flatten().count() * states / 8 + (predecessors + 3 * states) * size_of::<u32>()
    }
}

fn states_where(count: usize, test: impl Fn(StateId) -> bool) -> FixedBitSet {
    const BITS: usize = usize::BITS as usize;
    let block = |first: usize| {
        (first..count.min(first + BITS))
            .fold(0, |block, at| block | usize::from(test(StateId::new(at))) << (at % BITS))
    };
    FixedBitSet::with_capacity_and_blocks(count, (0..count).step_by(BITS).map(block))
}

/// Returns whether it reached the fixed point.
fn sweep<S: Semantics>(
    needs_all: bool,
    undecided: &mut FixedBitSet,
    fallen: &mut FixedBitSet,
    graph: &Graph<S>,
    session: &mut Session,
) -> Result<bool, Stop> {
    // Most edges lead to later states, so values travel furthest from the last to the first.
    let mut pending: Vec<_> =
        if fallen.is_clear() { Vec::new() } else { undecided.ones().map(StateId::new).collect() };
    pending.reverse();
    let mut allowance = MOST_SWEPT * graph.state_count();
    let mut is_stable = false;
    while !is_stable && pending.len() <= allowance {
        let before = pending.len();
        allowance -= before;
        session.work(before as u64)?;
        pending.retain(|&state| {
            let targets = graph.targets(state);
            let has_fallen = |target: &StateId| fallen[target.index()];
            let falls = if needs_all {
                !targets.is_empty() && targets.iter().all(has_fallen)
            } else {
                targets.iter().any(has_fallen)
            };
            if falls {
                fallen.insert(state.index());
            }
            !falls
        });
        is_stable = pending.len() == before;
    }
    undecided.difference_with(fallen);
    Ok(is_stable)
}

struct Predecessors {
    starts: Vec<u32>,
    sources: Vec<StateId>,
}

impl Predecessors {
    fn new<S: Semantics>(
        graph: &mut Graph<S>,
        bytes_elsewhere: usize,
        session: &mut Session,
    ) -> Result<Self, Stop> {
        let states = (0..graph.state_count()).map(StateId::new);
        let mut starts = vec![0_u32; graph.state_count() + 1];
        states.clone().flat_map(|state| graph.targets(state)).for_each(|target| starts[target.index()] += 1);
        let mut edges = 0;
        for start in &mut starts {
            edges += *start;
            *start = edges;
        }
        graph.leave_room(bytes_elsewhere + (starts.len() + edges as usize) * size_of::<u32>(), session)?;
        let mut sources = vec![StateId::INITIAL; edges as usize];
        for state in states {
            for target in graph.targets(state) {
                starts[target.index()] -= 1;
                sources[starts[target.index()] as usize] = state;
            }
            session.work(2)?;
        }
        Ok(Self { starts, sources })
    }

    fn spread<S: Semantics>(
        &self,
        needs_all: bool,
        undecided: &FixedBitSet,
        fallen: &mut FixedBitSet,
        graph: &Graph<S>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        // How many more successors must fall; zero for a state that never will, or already has.
        let mut awaited = vec![0_u32; graph.state_count()];
        let mut falling = Vec::new();
        for state in undecided.ones().map(StateId::new) {
            let targets = graph.targets(state);
            let required = if needs_all { targets.len().max(1) } else { 1 };
            let missing =
                required.saturating_sub(targets.iter().filter(|target| fallen[target.index()]).count());
            awaited[state.index()] = missing as u32;
            falling.extend((missing == 0).then_some(state));
        }
        while let Some(state) = falling.pop() {
            fallen.insert(state.index());
            for &source in
                &self.sources[self.starts[state.index()] as usize..self.starts[state.index() + 1] as usize]
            {
                let awaited = &mut awaited[source.index()];
                falling.extend((*awaited == 1).then_some(source));
                *awaited = awaited.saturating_sub(1);
            }
            session.work(2)?;
        }
        Ok(())
    }
}
