//! Which methods get a try at an until, and in what order.

use petrace_contract::Stop;

use super::tools::Target;
use super::{Approach, Checker, SMALLEST_SHARE, Shares, Value};
use crate::temporal::ctl::Frequency;
use crate::temporal::ctl::foresight::Method;
use crate::temporal::ctl::formula::{Formula, Node, NodeId, Until};
use crate::{Semantics, StateId};

/// A search that settles a formula as false counts as wasted for one part in this many.
const PARTS_OF_A_REFUTATION: u64 = 4;

impl<S: Semantics> Checker<'_, '_, '_, S> {
    /// Evaluates a temporal node: by foresight where that is affordable, and otherwise by searching.
    pub(super) fn temporal(
        &mut self,
        node: NodeId,
        state: StateId,
        shares: &mut Shares,
    ) -> Result<Option<bool>, Stop> {
        if let Some(value) = self.foresee(node, state)? {
            self.assignment.values[node].set(state, Value::from(value));
            return Ok(Some(value));
        }
        let before = self.session.work_done();
        let value = match self.formulas.nodes[node] {
            Node::Until(until) => {
                let [hold, goal] = [until.hold, until.goal].map(|operand| self.simplest(operand));
                let until = Until { hold, goal, ..until };
                let value = self.until(node, until, state, shares)?;
                if let Some(value) = value.filter(|_| until.is_reachability()) {
                    self.tools.foresight.note_reachability(node, value, self.formulas);
                }
                value
            }
            Node::Next(inner) => self.next(node, inner, state, shares)?,
            _ => None,
        };
        if value != Some(true) {
            // The searches nested in it count their own waste too.
            let parts =
                self.formulas.depths[node].untils.max(1) as u64 * value.map_or(1, |_| PARTS_OF_A_REFUTATION);
            self.tools.foresight.note_waste(node, (self.session.work_done() - before) / parts);
        }
        Ok(value)
    }

    fn simplest(&self, formula: Formula) -> Formula {
        let constant = self.tools.foresight.constant(formula.node);
        constant
            .map_or(formula, |value| if value == formula.negated { Formula::FALSE } else { Formula::TRUE })
    }

    #[inline]
    fn foresee(&mut self, node: NodeId, state: StateId) -> Result<Option<bool>, Stop> {
        for method in [Method::Outlook, Method::Equation] {
            if self.tools.foresight.can_afford(node, method) && self.needs_a_search(node, state)? {
                let value = self.tools.foresight.consult(
                    (node, state),
                    method,
                    self.formulas,
                    self.graph,
                    self.session,
                )?;
                if value.is_some() {
                    return Ok(value);
                }
            }
        }
        Ok(None)
    }

    /// A next-step formula is worth foresight only at the start, where that finds its constant parts.
    fn needs_a_search(&mut self, node: NodeId, state: StateId) -> Result<bool, Stop> {
        let Node::Until(until) = self.formulas.nodes[node] else { return Ok(state == StateId::INITIAL) };
        Ok(self.peek(until.goal, state)? != Some(true) && self.peek(until.hold, state)? != Some(false))
    }

    /// Whether the outlook from a state that a search has reached shows that no path goes on from there.
    #[inline]
    pub(super) fn is_dead_end(&mut self, node: NodeId, state: StateId) -> Result<bool, Stop> {
        let foresight = &mut self.tools.foresight;
        Ok(foresight.can_afford(node, Method::Outlook)
            && foresight.consult((node, state), Method::Outlook, self.formulas, self.graph, self.session)?
                == Some(false))
    }

    /// Walks come between a brief search, which settles the easy cases either way, and a longer one.
    fn until(
        &mut self,
        node: NodeId,
        until: Until,
        state: StateId,
        shares: &mut Shares,
    ) -> Result<Option<bool>, Stop> {
        if self.tactic.walks == Frequency::Never {
            return self.search(node, until, state, shares);
        }
        let now = self.session.work_done();
        let left = shares.deadline.saturating_sub(now);
        if self.replay(node, until, state, now + left / 2)? {
            return Ok(Some(true));
        }
        if self.tactic.walks == Frequency::Sometimes {
            let deadline = shares.deadline.min(self.session.work_done() + SMALLEST_SHARE + left.isqrt() * 4);
            if let Some(value) = self.search(node, until, state, &mut Shares { deadline, ..*shares })? {
                return Ok(Some(value));
            }
        }
        if self.walks(node, until, state, now + left / 4 * 3)? {
            return Ok(Some(true));
        }
        self.search(node, until, state, shares)
    }

    fn search(
        &mut self,
        node: NodeId,
        until: Until,
        state: StateId,
        shares: &mut Shares,
    ) -> Result<Option<bool>, Stop> {
        if self.tactic.is_stubborn
            && until.is_reachability()
            && let Some(aim) = self.tools.aim(Target::Necessary(until.goal), self.formulas, self.graph)
        {
            self.stubborn_search(node, until, (state, aim), shares)
        } else if !until.weak && self.tactic.approach == Approach::BreadthFirst {
            self.breadth_first(node, until, state, shares)
        } else {
            self.depth_first(node, until, state, shares)
        }
    }

    /// Records a path that leaves the remembered edges. An illustration could follow it only from its start.
    pub(super) fn note_path(&mut self, node: NodeId, start: StateId, others: impl Iterator<Item = StateId>) {
        let others = others.filter(|_| !self.session.settings.wants_traces);
        others.chain([start]).for_each(|state| self.assignment.values[node].set(state, Value::True));
    }
}
