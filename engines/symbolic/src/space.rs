//! The reachable markings, and conditions on them. Every set here is a subset of the reachable one.

use itertools::Itertools;
use petrace_model::{Condition, Marking, PtNet, TokenGame, TransitionId};

use crate::clock::Outcome;
use crate::diagram::{Forest, Relation, Set};
use crate::rules::Rules;

pub struct StateSpace<'a> {
    pub net: &'a PtNet,
    pub forest: Forest<'a>,
    pub initial: Marking,
    pub reachable: Set,
    rules: &'a Rules,
    all_steps: Option<Relation>,
    deadlocks: Option<Set>,
}

impl<'a> StateSpace<'a> {
    pub fn new(net: &'a PtNet, rules: &'a Rules, forest: Forest<'a>, reachable: Set) -> Self {
        Self {
            net,
            forest,
            initial: net.initial_marking(),
            reachable,
            rules,
            all_steps: None,
            deadlocks: None,
        }
    }

    pub fn steps(&mut self, transitions: impl IntoIterator<Item = TransitionId>) -> Outcome<Relation> {
        self.forest.relation(self.rules.steps(transitions))
    }

    pub fn all_steps(&mut self) -> Outcome<Relation> {
        let steps = self.all_steps.map_or_else(|| self.steps(self.net.transitions.indices()), Ok)?;
        Ok(*self.all_steps.insert(steps))
    }

    pub fn guards(&mut self, transitions: impl IntoIterator<Item = TransitionId>) -> Outcome<Relation> {
        self.forest.relation(self.rules.guards(transitions))
    }

    pub fn deadlocks(&mut self) -> Outcome<Set> {
        if let Some(known) = &self.deadlocks {
            return Ok(known.clone());
        }
        let guards = self.guards(self.net.transitions.indices())?;
        let deadlocks = self.forest.disabling(&self.reachable, guards)?;
        Ok(self.deadlocks.insert(deadlocks).clone())
    }

    /// The markings of `set` in which `condition` has the truth value `wanted`.
    pub fn select(&mut self, set: &Set, condition: &Condition, wanted: bool) -> Outcome<Set> {
        match condition {
            _ if set.is_empty() => Ok(Set::empty()),
            Condition::Constant(value) => Ok(if *value == wanted { set.clone() } else { Set::empty() }),
            Condition::Not(inner) => self.select(set, inner, !wanted),
            Condition::AtMost(sum, limit) if wanted => self.forest.at_most(set, sum, *limit),
            Condition::AtMost(sum, limit) => self.forest.at_most(set, &sum.negated(), -1 - limit),
            Condition::Fireable(transitions) => {
                let guards = self.guards(transitions.iter().copied())?;
                let disabling = self.forest.disabling(set, guards)?;
                self.part(set, disabling, !wanted)
            }
            Condition::Deadlock => {
                let deadlocks = self.deadlocks()?;
                let dead = self.forest.intersection(set, &deadlocks)?;
                self.part(set, dead, wanted)
            }
            Condition::And(operands) | Condition::Or(operands) => {
                // A disjunction fails where every operand does. Either way the set only shrinks.
                let neutral = matches!(condition, Condition::And(_));
                let narrowed = cheapest_first(operands)
                    .try_fold(set.clone(), |rest, operand| self.select(&rest, operand, neutral))?;
                self.part(set, narrowed, wanted == neutral)
            }
        }
    }

    /// Some of what [`Self::select`] would give, and nothing only if that is nothing.
    pub fn find(&mut self, set: &Set, condition: &Condition, wanted: bool) -> Outcome<Set> {
        match (condition, wanted) {
            (Condition::Not(inner), _) => self.find(set, inner, !wanted),
            (Condition::Or(operands), true) | (Condition::And(operands), false) => {
                let mut findings = cheapest_first(operands).map(|operand| self.find(set, operand, wanted));
                findings.find(|found| !found.as_ref().is_ok_and(Set::is_empty)).unwrap_or(Ok(Set::empty()))
            }
            (Condition::And(operands), true) | (Condition::Or(operands), false) => {
                let mut operands = cheapest_first(operands);
                let Some(dearest) = operands.next_back() else { return Ok(set.clone()) };
                let rest =
                    operands.try_fold(set.clone(), |rest, operand| self.select(&rest, operand, wanted))?;
                self.find(&rest, dearest, wanted)
            }
            _ => self.select(set, condition, wanted),
        }
    }

    /// `subset` itself, or else the rest of `set`.
    pub fn part(&mut self, set: &Set, subset: Set, itself: bool) -> Outcome<Set> {
        if itself { Ok(subset) } else { self.forest.difference(set, &subset) }
    }
}

/// How many places and transitions the condition names: a guess at its cost.
pub fn size(condition: &Condition) -> usize {
    let named = |atom: &Condition| match atom {
        Condition::AtMost(sum, _) => sum.places.len(),
        Condition::Fireable(transitions) => transitions.len(),
        _ => 1,
    };
    condition.atoms().map(named).sum()
}

fn cheapest_first(operands: &[Condition]) -> impl DoubleEndedIterator<Item = &Condition> {
    operands.iter().sorted_by_cached_key(|operand| size(operand))
}
