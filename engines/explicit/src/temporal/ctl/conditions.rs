//! What a subformula says about a single marking.

use std::ops::Not;

use index_vec::{IndexVec, index_vec};
use petrace_model::{Condition, PlaceId};
use petrace_toolbox::firing::CompiledNet;

use super::formula::{Formula, Formulas, Node, Until};
use crate::temporal::propositions::PropositionId;

/// Gives the condition that stands for a proposition having a truth value.
pub type Leaf<'a> = &'a dyn Fn(PropositionId, bool) -> Condition;

/// The formula or condition, negated unless `truth`.
pub fn signed<T: Not<Output = T>>(formula: T, truth: bool) -> T {
    if truth { formula } else { !formula }
}

impl Formulas {
    /// A condition that a search for the formula may well head for. It proves nothing.
    pub fn sketch(&self, formula: Formula, leaf: Leaf) -> Condition {
        self.condition(formula, leaf, &|node, truth| {
            let inner = match *node {
                Node::Until(until) if until.weak => until.hold,
                Node::Until(Until { goal: inner, .. }) | Node::Next(inner) => inner,
                _ => Formula::TRUE,
            };
            self.sketch(signed(inner, truth), leaf)
        })
    }

    /// A condition that holds wherever the formula does.
    pub fn necessary(&self, formula: Formula, leaf: Leaf) -> Condition {
        self.condition(formula, leaf, &|node, truth| match node {
            Node::Until(until) if truth && until.weak => self.necessary(until.hold, leaf),
            Node::Until(until) if truth => {
                Condition::any([until.goal, until.hold].map(|operand| self.necessary(operand, leaf)))
            }
            Node::Until(until) => self.necessary(!until.goal, leaf),
            _ => Condition::Constant(true),
        })
    }

    /// What the formula comes to at a deadlock, which is a whole path by itself.
    pub fn at_deadlock(&self, formula: Formula, leaf: Leaf) -> Condition {
        self.condition(formula, leaf, &|node, truth| {
            let Node::Until(until) = node else { return Condition::Constant(!truth) };
            self.at_deadlock(signed(if until.weak { until.hold } else { until.goal }, truth), leaf)
        })
    }

    /// Pushes negations down to the leaves and the temporal nodes, which each get the truth wanted of them.
    fn condition(
        &self,
        formula: Formula,
        leaf: Leaf,
        temporal: &dyn Fn(&Node, bool) -> Condition,
    ) -> Condition {
        let truth = !formula.negated;
        match &self.nodes[formula.node] {
            Node::Proposition(proposition) => leaf(*proposition, truth),
            Node::And(operands) => junction(
                operands.iter().map(|&each| self.condition(signed(each, truth), leaf, temporal)),
                truth,
            ),
            node => temporal(node, truth),
        }
    }
}

/// The places on whose counts the conditions depend.
pub fn places_read<'a>(
    conditions: impl IntoIterator<Item = &'a Condition>,
    net: &CompiledNet,
) -> IndexVec<PlaceId, bool> {
    let mut is_read = index_vec![false; net.place_count()];
    for atom in conditions.into_iter().flat_map(Condition::atoms) {
        let read = |place: PlaceId| is_read[place] = true;
        match atom {
            Condition::AtMost(sum, _) => sum.places.iter().map(|term| term.0).for_each(read),
            Condition::Fireable(all) => {
                all.iter().flat_map(|&each| &net.guards[each]).map(|guard| guard.place).for_each(read)
            }
            Condition::Deadlock => net.guards.items().iter().map(|guard| guard.place).for_each(read),
            _ => {}
        }
    }
    is_read
}

pub fn junction(operands: impl IntoIterator<Item = Condition>, needs_all: bool) -> Condition {
    if needs_all { Condition::all(operands) } else { Condition::any(operands) }
}
