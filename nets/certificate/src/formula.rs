//! Statements about a run: linear inequalities over its last marking and its firing counts, under `all` and
//! `any`. Maps and sets keep each in one form, however its parts are listed.
//!
//! `P` and `T` stand for places and transitions: numbers in memory, and the user's ids in a file.

use std::collections::{BTreeMap, BTreeSet};

use petrace_model::{Condition, Overflow, PlaceId, PtNet, Tokens, TransitionId};
use serde::{Deserialize, Serialize};

/// A weighted sum.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms<P: Ord = PlaceId, T: Ord = TransitionId> {
    /// Of the tokens in places at the end of the run.
    #[serde(default = "BTreeMap::new", skip_serializing_if = "BTreeMap::is_empty")]
    pub tokens: BTreeMap<P, i64>,
    /// Of how often the run fires transitions.
    #[serde(default = "BTreeMap::new", skip_serializing_if = "BTreeMap::is_empty")]
    pub firings: BTreeMap<T, i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Formula<P: Ord = PlaceId, T: Ord = TransitionId> {
    AtMost(Terms<P, T>, i128),
    All(BTreeSet<Self>),
    Any(BTreeSet<Self>),
}

impl Terms {
    /// The sum in which each of these has the same factor.
    pub fn of(places: &[PlaceId], transitions: &[TransitionId], factor: i64) -> Self {
        Self {
            tokens: places.iter().map(|&place| (place, factor)).collect(),
            firings: transitions.iter().map(|&transition| (transition, factor)).collect(),
        }
    }

    pub fn factors(&self) -> impl Iterator<Item = i64> {
        self.tokens.values().chain(self.firings.values()).copied()
    }

    pub fn negated(&self) -> Result<Self, Overflow> {
        let mut negated = self.clone();
        for factor in negated.tokens.values_mut().chain(negated.firings.values_mut()) {
            *factor = factor.checked_neg().ok_or(Overflow)?;
        }
        Ok(negated)
    }
}

impl Formula {
    /// A condition on the net's markings.
    pub fn of(net: &PtNet, condition: &Condition) -> Result<Self, Overflow> {
        let each = |operands: &[Condition]| -> Result<Vec<_>, _> {
            operands.iter().map(|operand| Self::of(net, operand)).collect()
        };
        let enabled = |transition| Self::enabled(net, transition);
        Ok(match condition {
            Condition::Constant(truth) => Self::junction(*truth, []),
            Condition::AtMost(sum, limit) => {
                let tokens = sum.places.iter().map(|&(place, factor)| (place, factor.into())).collect();
                Self::AtMost(Terms { tokens, firings: BTreeMap::new() }, *limit)
            }
            Condition::Fireable(any_of) => Self::junction(false, any_of.iter().copied().map(enabled)),
            Condition::Deadlock => Self::junction(false, net.transitions.indices().map(enabled)).negated()?,
            Condition::Not(inner) => Self::of(net, inner)?.negated()?,
            Condition::And(operands) => Self::junction(true, each(operands)?),
            Condition::Or(operands) => Self::junction(false, each(operands)?),
        })
    }

    /// Each place of the transition holds a count that lets it fire, whatever the kinds of its arcs.
    pub fn enabled(net: &PtNet, transition: TransitionId) -> Self {
        let limits = net.transitions[transition].connections().iter().flat_map(|connection| {
            let (window, tokens) = (net.window(connection), |sign| Terms::of(&[connection.place], &[], sign));
            let enough = (window.least > 0).then(|| Self::AtMost(tokens(-1), -i128::from(window.least)));
            let room = (window.most < Tokens::MAX).then(|| Self::AtMost(tokens(1), window.most.into()));
            enough.into_iter().chain(room)
        });
        Self::junction(true, limits)
    }

    /// No place holds more than its capacity, as in every reachable marking.
    pub fn within_capacities(net: &PtNet) -> Self {
        let limits = net.places.iter_enumerated().filter_map(|(id, place)| {
            Some(Self::AtMost(Terms::of(&[id], &[], 1), place.capacity?.max(place.initial).into()))
        });
        Self::junction(true, limits)
    }

    /// `all` of the operands, or else `any`. Operands of the same kind are opened, and a single one stands alone.
    pub fn junction(all: bool, operands: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = BTreeSet::new();
        for operand in operands {
            match operand {
                Self::All(inner) if all => kept.extend(inner),
                Self::Any(inner) if !all => kept.extend(inner),
                other => _ = kept.insert(other),
            }
        }
        match kept.first() {
            Some(only) if kept.len() == 1 => only.clone(),
            _ if all => Self::All(kept),
            _ => Self::Any(kept),
        }
    }

    /// Over the integers, `sum > limit` is `-sum <= -limit - 1`, and that number is `!limit`.
    pub fn negated(&self) -> Result<Self, Overflow> {
        let each = |operands: &BTreeSet<Self>| operands.iter().map(Self::negated).collect::<Result<_, _>>();
        Ok(match self {
            Self::AtMost(terms, limit) => Self::AtMost(terms.negated()?, !limit),
            Self::All(operands) => Self::Any(each(operands)?),
            Self::Any(operands) => Self::All(each(operands)?),
        })
    }
}
