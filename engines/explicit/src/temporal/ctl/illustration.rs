//! The run behind a CTL verdict: it follows the existential subformulas that the verdict rests on.

use index_vec::IndexVec;
use petrace_contract::{Evidence, Proof, Session, Stop};
use petrace_model::{Claim, HashMap, HashSet, QuestionId, Witness};

use super::conditions::signed;
use super::formula::{Formula, Formulas, Node, NodeId, Until};
use crate::temporal::graph::{Choice, Graph};
use crate::temporal::run::{self, Leg};
use crate::temporal::shortest_path::shortest_path;
use crate::{Semantics, StateId};

/// Once the shortcuts have this many steps in all, no more are kept, and illustrations may end early.
const MOST_LEGS: usize = 1 << 20;
/// The referee follows a run of a CTL formula firing by firing, so a longer one would hold the verdict up.
const MOST_FIRINGS: u64 = 1 << 22;

/// A path that meets an until, found away from the graph's remembered edges.
pub struct Shortcut {
    pub legs: Vec<Leg>,
    pub ending: Ending,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Goal(StateId),
    /// At a state that was known to meet the until.
    Joins(StateId),
    /// Back where it was after this many legs.
    Cycle(usize),
    /// At a deadlock, or after one round of a loop that pumps.
    Open,
}

#[derive(Default)]
pub struct Shortcuts {
    by_start: HashMap<(NodeId, StateId), Shortcut>,
    legs: usize,
}

impl Shortcuts {
    pub fn has_room(&self) -> bool {
        self.legs < MOST_LEGS
    }

    pub fn insert(&mut self, node: NodeId, start: StateId, shortcut: Shortcut) {
        if self.has_room() {
            self.legs += 1 + shortcut.legs.len();
            self.by_start.insert((node, start), shortcut);
        }
    }

    pub fn keep_only(&mut self, needed: &IndexVec<NodeId, bool>) {
        self.by_start.retain(|(node, _), _| needed[*node]);
        self.legs = self.by_start.values().map(|shortcut| 1 + shortcut.legs.len()).sum();
    }
}

/// Reports a verdict, with a run if one is wanted and shows anything. `known` gives the values of the
/// temporal subformulas, wherever the verdict needed them. After an error, a graph that was still growing is unfit
/// for use.
pub fn answer<S: Semantics>(
    formulas: &Formulas,
    (question, verdict): (QuestionId, bool),
    known: impl Fn(NodeId, StateId) -> Option<bool>,
    shortcuts: &Shortcuts,
    graph: &mut Graph<S>,
    session: &mut Session,
) -> Result<(), Stop> {
    let (stem, cycle, taken) = Default::default();
    let wanted = session.settings.wants_traces;
    let illustrator = Illustrator { formulas, known, shortcuts, taken, graph, session, stem, cycle };
    // The verdict stands, even if there is no room left for its run.
    let shown = if wanted { illustrator.show(signed(formulas.roots[&question], verdict)) } else { Ok(None) };
    let (run, ending) = match shown {
        Ok(run) => (run, Ok(())),
        Err(stop) => (None, Err(stop)),
    };
    session.answer(question, Claim::truth(verdict), Evidence::Proof(Proof::Exhaustion, run));
    ending
}

struct Illustrator<'a, 'link, S: Semantics, Known> {
    formulas: &'a Formulas,
    known: Known,
    shortcuts: &'a Shortcuts,
    taken: HashSet<(NodeId, StateId)>,
    graph: &'a mut Graph<S>,
    session: &'a mut Session<'link>,
    stem: Vec<Leg>,
    cycle: Vec<Leg>,
}

impl<S: Semantics, Known: Fn(NodeId, StateId) -> Option<bool>> Illustrator<'_, '_, S, Known> {
    fn show(mut self, formula: Formula) -> Result<Option<Witness>, Stop> {
        let is_shown = self.follow(formula, StateId::INITIAL)?
            && self.stem.iter().map(Leg::firing_count).fold(0, u64::saturating_add) <= MOST_FIRINGS;
        is_shown.then(|| run::witness(self.graph.semantics(), &self.stem, &self.cycle)).transpose()
    }

    /// Whether the formula is known to hold.
    fn holds(&self, formula: Formula, state: StateId) -> bool {
        match &self.formulas.nodes[formula.node] {
            Node::Proposition(proposition) => {
                self.graph.is_evaluated(state)
                    && self.graph.is_known_to_hold(state, *proposition) != formula.negated
            }
            _ if let Some(value) = (self.known)(formula.node, state) => value != formula.negated,
            Node::And(operands) if formula.negated => operands.iter().any(|&each| self.holds(!each, state)),
            Node::And(operands) => operands.iter().all(|&each| self.holds(each, state)),
            Node::Until(until) if !formula.negated => self.holds(until.goal, state),
            _ => false,
        }
    }

    /// Extends the run, which ends at `state`, to show why the formula holds there. Returns whether there
    /// was a path to show, if only an empty one.
    fn follow(&mut self, formula: Formula, state: StateId) -> Result<bool, Stop> {
        self.graph.evaluate(state, self.session)?;
        match (&self.formulas.nodes[formula.node], formula.negated) {
            (Node::And(operands), negated) => {
                let (mut is_shown, length) = (false, self.stem.len());
                for reason in operands.iter().map(|&each| signed(each, !negated)) {
                    is_shown |= (!negated || self.holds(reason, state)) && self.follow(reason, state)?;
                    // One disjunct is enough, and a run can go only one way.
                    if negated && is_shown || self.stem.len() > length || !self.cycle.is_empty() {
                        break;
                    }
                }
                Ok(is_shown)
            }
            (Node::Next(inner), false) => {
                let Some((choice, target)) = self.edge_into(*inner, state)? else { return Ok(false) };
                self.stem.push(self.graph.leg(state, choice)?);
                self.follow(*inner, target).map(|_| true)
            }
            (Node::Until(until), false) => self.follow_until(formula, *until, state),
            _ => Ok(false),
        }
    }

    /// A glance may have seen such an edge without storing it.
    fn edge_into(&mut self, formula: Formula, state: StateId) -> Result<Option<(Choice, StateId)>, Stop> {
        let find = |this: &Self| this.graph.known_edges(state).find(|edge| this.holds(formula, edge.1));
        if find(self).is_none() && matches!(self.formulas.nodes[formula.node], Node::Proposition(_)) {
            self.graph.expand(state, self.session)?;
            for target in self.graph.targets(state).to_vec() {
                self.graph.evaluate(target, self.session)?;
            }
        }
        Ok(find(self))
    }

    fn follow_until(&mut self, formula: Formula, until: Until, start: StateId) -> Result<bool, Stop> {
        let shortcut = |state| {
            self.shortcuts
                .by_start
                .get(&(formula.node, state))
                .filter(|_| !self.taken.contains(&(formula.node, state)))
        };
        let path = shortest_path(start, |state, edges| {
            edges.extend(self.onward(formula, state).map(|(choice, target)| ((state, choice), target)));
            let is_whole = until.weak && self.graph.is_known_deadlock(state);
            Ok(is_whole || self.holds(until.goal, state) || shortcut(state).is_some())
        })?;
        let Some((edges, end)) = path else {
            return if until.weak { self.follow_cycle(formula, start) } else { Ok(false) };
        };
        let shortcut = shortcut(end);
        for (state, choice) in edges {
            self.stem.push(self.graph.leg(state, choice)?);
        }
        let Some(Shortcut { legs, ending }) = shortcut else {
            return if self.holds(until.goal, end) {
                self.follow(until.goal, end).map(|_| true)
            } else {
                Ok(true)
            };
        };
        self.taken.insert((formula.node, end));
        self.stem.extend_from_slice(legs);
        match *ending {
            Ending::Goal(state) => _ = self.follow(until.goal, state)?,
            Ending::Joins(state) => _ = self.follow(formula, state)?,
            Ending::Cycle(position) => {
                self.cycle = self.stem.split_off(self.stem.len() - legs.len() + position)
            }
            Ending::Open => {}
        }
        Ok(true)
    }

    fn onward(&self, formula: Formula, state: StateId) -> impl Iterator<Item = (Choice, StateId)> {
        self.graph.known_edges(state).filter(move |edge| self.holds(formula, edge.1))
    }

    fn follow_cycle(&mut self, formula: Formula, start: StateId) -> Result<bool, Stop> {
        let mut visits = HashMap::from_iter([(start, self.stem.len())]);
        let mut state = start;
        while let Some((choice, target)) =
            self.onward(formula, state).min_by_key(|edge| !visits.contains_key(&edge.1))
        {
            self.stem.push(self.graph.leg(state, choice)?);
            if let Some(earlier) = visits.insert(target, self.stem.len()) {
                self.cycle = self.stem.split_off(earlier);
                break;
            }
            state = target;
        }
        Ok(!self.cycle.is_empty())
    }
}
