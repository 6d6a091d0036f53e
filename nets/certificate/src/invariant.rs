//! Inductive invariants: the initial state is in no excluded set, and no firing enters one from outside them all.
//!
//! Each of those claims has a refutation of its own. So the invariant need only be inductive among the states
//! that the state equation, traps and siphons allow.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use petrace_model::{HashMap, Overflow, PlaceId, PtNet, TransitionId};
use serde::{Deserialize, Serialize};

use crate::refutation::Assumptions;
use crate::{Arcs, Formula, Refusal, Step};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invariant<P: Ord = PlaceId, T: Ord = TransitionId> {
    pub excluded: Vec<Exclusion<P, T>>,
    /// Refutes the goal outside the excluded sets. Not read if the goal is one of them.
    pub goal: Vec<Step<P, T>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exclusion<P: Ord = PlaceId, T: Ord = TransitionId> {
    pub states: Formula<P, T>,
    /// Refutes each transition's [entry](Formula::entry). One that is left out is refuted by a clash.
    pub entries: BTreeMap<T, Vec<Step<P, T>>>,
}

impl Invariant {
    pub(crate) fn excludes(&self, assumptions: &mut Assumptions, goal: Formula) -> Result<(), Refusal> {
        let arcs = assumptions.arcs;
        for Exclusion { states, .. } in &self.excluded {
            if states.holds_at_first(arcs.net) {
                return Err(Refusal::NotInitial);
            }
            assumptions.assume(&states.negated()?);
        }
        for Exclusion { states, entries } in &self.excluded {
            for transition in states.helpers(arcs) {
                let steps = entries.get(&transition).map_or(&[Step::Clash][..], Vec::as_slice);
                assumptions.refute(states.entry(arcs.net, transition)?, steps)?;
            }
        }
        let is_excluded = self.excluded.iter().any(|exclusion| exclusion.states == goal);
        if is_excluded { Ok(()) } else { assumptions.refute(goal, &self.goal) }
    }
}

impl Formula {
    pub fn holds_at_first(&self, net: &PtNet) -> bool {
        match self {
            Self::AtMost(terms, limit) => {
                let tokens = terms.tokens.iter();
                let products =
                    tokens.map(|(&place, factor)| BigInt::from(net.places[place].initial) * factor);
                products.sum::<BigInt>() <= BigInt::from(*limit)
            }
            Self::All(operands) => operands.iter().all(|operand| operand.holds_at_first(net)),
            Self::Any(operands) => operands.iter().any(|operand| operand.holds_at_first(net)),
        }
    }

    /// The transitions that may lower one of its sums. No other can make it true.
    pub fn helpers(&self, arcs: &Arcs) -> BTreeSet<TransitionId> {
        match self {
            Self::All(operands) | Self::Any(operands) => {
                operands.iter().flat_map(|operand| operand.helpers(arcs)).collect()
            }
            Self::AtMost(terms, _) => {
                let mut helpers = BTreeSet::new();
                let mut changes: HashMap<_, BigInt> =
                    terms.firings.iter().map(|(&transition, &factor)| (transition, factor.into())).collect();
                for (&place, &factor) in &terms.tokens {
                    for &(transition, arc) in &arcs.of_place[place] {
                        *changes.entry(transition).or_default() += BigInt::from(factor) * arc.effect();
                        helpers.extend(arc.reset.then_some(transition));
                    }
                }
                helpers.extend(changes.into_iter().filter(|each| each.1 < BigInt::ZERO).map(|each| each.0));
                helpers
            }
        }
    }

    /// That the transition is enabled, and that this formula holds once it has fired.
    pub fn entry(&self, net: &PtNet, transition: TransitionId) -> Result<Self, Overflow> {
        Ok(Self::junction(true, [Self::enabled(net, transition), self.before(net, transition)?]))
    }

    fn before(&self, net: &PtNet, transition: TransitionId) -> Result<Self, Overflow> {
        let each = |operands: &BTreeSet<Self>| {
            operands.iter().map(|operand| operand.before(net, transition)).collect::<Result<_, _>>()
        };
        Ok(match self {
            Self::All(operands) => Self::All(each(operands)?),
            Self::Any(operands) => Self::Any(each(operands)?),
            Self::AtMost(terms, limit) => {
                let mut terms = terms.clone();
                let mut limit = BigInt::from(*limit) - terms.firings.get(&transition).unwrap_or(&0);
                for arc in net.transitions[transition].connections() {
                    let Some(&factor) = terms.tokens.get(&arc.place) else { continue };
                    if arc.reset {
                        terms.tokens.remove(&arc.place);
                    }
                    limit -= BigInt::from(factor) * if arc.reset { arc.put.into() } else { arc.effect() };
                }
                Self::AtMost(terms, limit.try_into().map_err(|_| Overflow)?)
            }
        })
    }
}
