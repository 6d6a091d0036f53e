//! The run behind a CTL verdict: it follows the existential subformulas that the verdict rests on.

use petrace_contract::{Evidence, Proof, Session, Stop};
use petrace_model::{Claim, HashMap, QuestionId};

use super::formula::{Formula, Formulas, Node, NodeId, Until};
use crate::temporal::graph::Graph;
use crate::temporal::run::{Run, shortest_path};
use crate::{Semantics, StateId};

/// Reports a verdict, with a run if one is wanted and shows anything. `known` gives the values of the
/// temporal subformulas, wherever the verdict needed them.
pub fn answer<S: Semantics>(
    formulas: &Formulas,
    question: QuestionId,
    verdict: bool,
    known: impl Fn(NodeId, StateId) -> Option<bool>,
    graph: &mut Graph<S>,
    session: &mut Session,
) -> Result<(), Stop> {
    let mut run = Run::default();
    let root = formulas.roots[&question];
    let is_shown = session.settings.wants_traces
        && Illustrator { formulas, known, graph }.follow(
            if verdict { root } else { !root },
            StateId::INITIAL,
            &mut run,
        )?;
    let illustration = is_shown.then(|| run.witness(graph.semantics())).transpose()?;
    session.answer(question, Claim::truth(verdict), Evidence::Proof(Proof::Exhaustion, illustration));
    Ok(())
}

struct Illustrator<'a, S: Semantics, Known> {
    formulas: &'a Formulas,
    known: Known,
    graph: &'a Graph<S>,
}

impl<S: Semantics, Known: Fn(NodeId, StateId) -> Option<bool>> Illustrator<'_, S, Known> {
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
            _ => false,
        }
    }

    /// Extends the run, which ends at `state`, to show why the formula holds there. Returns whether there
    /// was a path to show, if only an empty one.
    fn follow(&self, formula: Formula, state: StateId, run: &mut Run) -> Result<bool, Stop> {
        match (&self.formulas.nodes[formula.node], formula.negated) {
            (Node::And(operands), negated) => {
                let reasons = operands.iter().map(|&each| if negated { !each } else { each });
                let mut is_shown = false;
                let length = run.stem.len();
                for reason in reasons.filter(|&reason| self.holds(reason, state)) {
                    is_shown |= self.follow(reason, state, run)?;
                    // One disjunct is enough, and a run can go only one way.
                    if negated && is_shown || run.stem.len() > length || !run.cycle.is_empty() {
                        break;
                    }
                }
                Ok(is_shown)
            }
            (Node::Next(inner), false) => {
                let edge = self.graph.known_edges(state).find(|edge| self.holds(*inner, edge.1));
                let Some((choice, target)) = edge else { return Ok(false) };
                run.stem.push(choice);
                self.follow(*inner, target, run).map(|_| true)
            }
            (Node::Until(until), false) => self.follow_until(formula, *until, state, run).map(|()| true),
            _ => Ok(false),
        }
    }

    fn follow_until(
        &self,
        formula: Formula,
        until: Until,
        start: StateId,
        run: &mut Run,
    ) -> Result<(), Stop> {
        let onward = |state| self.graph.known_edges(state).filter(|edge| self.holds(formula, edge.1));
        let path = shortest_path(start, |state, edges| {
            edges.extend(onward(state));
            Ok(self.holds(until.goal, state) || until.weak && self.graph.is_known_deadlock(state))
        })?;
        if let Some((choices, end)) = path {
            run.stem.extend(choices);
            if self.holds(until.goal, end) {
                self.follow(until.goal, end, run)?;
            }
            return Ok(());
        }
        let mut visits = HashMap::from_iter([(start, run.stem.len())]);
        let mut state = start;
        while let Some((choice, target)) = onward(state).min_by_key(|edge| !visits.contains_key(&edge.1)) {
            run.stem.push(choice);
            if let Some(earlier) = visits.insert(target, run.stem.len()) {
                run.cycle = run.stem.split_off(earlier);
                break;
            }
            state = target;
        }
        Ok(())
    }
}
