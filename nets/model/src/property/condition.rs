//! Conditions on a single marking.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::{Observer, Overflow, PlaceId, TokenGame, TransitionId, Value};

/// Narrow enough that a sum over 64-bit token counts always fits in an `i128`.
pub type Coefficient = i32;

/// A weighted sum of token counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Sum {
    /// Whole places, over all their colours. Sorted, each place once, no coefficient zero.
    pub places: Vec<(PlaceId, Coefficient)>,
    /// Single colours of coloured places; always empty for a P/T net.
    pub colours: Vec<(PlaceId, Value, Coefficient)>,
    /// Always empty for a P/T net and a symmetric net.
    pub observers: Vec<(Observer, Coefficient)>,
}

impl Sum {
    /// Collects terms given in any order, adding those of one place.
    pub fn new(terms: impl IntoIterator<Item = (PlaceId, Coefficient)>) -> Result<Self, Overflow> {
        let mut merged = BTreeMap::<PlaceId, Coefficient>::new();
        for (place, factor) in terms {
            let total = merged.entry(place).or_default();
            *total = total.checked_add(factor).filter(|&total| total != Coefficient::MIN).ok_or(Overflow)?;
        }
        Ok(Self {
            places: merged.into_iter().filter(|&(_, factor)| factor != 0).collect(),
            ..Self::default()
        })
    }

    /// The tokens in a set of places.
    pub fn of(places: impl IntoIterator<Item = PlaceId>) -> Self {
        let mut places: Vec<_> = places.into_iter().map(|place| (place, 1)).collect();
        places.sort_unstable();
        places.dedup();
        Self { places, ..Self::default() }
    }

    pub fn observing(observer: Observer) -> Self {
        Self { observers: vec![(observer, 1)], ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty() && self.colours.is_empty() && self.observers.is_empty()
    }

    pub fn negated(&self) -> Self {
        Self {
            places: self.places.iter().map(|&(place, factor)| (place, -factor)).collect(),
            colours: self
                .colours
                .iter()
                .map(|(place, colour, factor)| (*place, colour.clone(), -factor))
                .collect(),
            observers: self.observers.iter().map(|(observer, factor)| (observer.clone(), -factor)).collect(),
        }
    }

    /// The weight of one token of this colour in this place.
    pub fn weight(&self, place: PlaceId, colour: &Value) -> i128 {
        let whole = self.places.binary_search_by_key(&place, |term| term.0).map_or(0, |at| self.places[at].1);
        let single = self.colours.iter().filter(|term| term.0 == place && term.1 == *colour);
        i128::from(whole) + single.map(|term| i128::from(term.2)).sum::<i128>()
    }
}

/// The first four variants are the atoms.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Condition {
    Constant(bool),
    AtMost(Sum, i128),
    /// Any of these transitions is enabled, under any binding.
    Fireable(Vec<TransitionId>),
    /// Nothing is enabled.
    Deadlock,
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
}

impl Condition {
    pub fn at_most(sum: Sum, limit: i128) -> Self {
        if sum.is_empty() { Self::Constant(0 <= limit) } else { Self::AtMost(sum, limit) }
    }

    pub fn at_least(sum: Sum, limit: i128) -> Self {
        !Self::at_most(sum, limit - 1)
    }

    pub fn equals(sum: Sum, value: i128) -> Self {
        Self::all([Self::at_most(sum.clone(), value), Self::at_least(sum, value)])
    }

    pub fn fireable(transitions: impl IntoIterator<Item = TransitionId>) -> Self {
        let mut transitions: Vec<_> = transitions.into_iter().collect();
        transitions.sort_unstable();
        transitions.dedup();
        if transitions.is_empty() { Self::Constant(false) } else { Self::Fireable(transitions) }
    }

    /// The conjunction, flattened and with constants folded.
    pub fn all(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(operands, true)
    }

    /// The disjunction, flattened and with constants folded.
    pub fn any(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(operands, false)
    }

    /// `neutral` is true for a conjunction, and false for a disjunction.
    fn junction(operands: impl IntoIterator<Item = Self>, neutral: bool) -> Self {
        let mut kept = Vec::new();
        for operand in operands {
            match operand {
                Self::Constant(value) if value == neutral => {}
                Self::Constant(value) => return Self::Constant(value),
                Self::And(inner) if neutral => kept.extend(inner),
                Self::Or(inner) if !neutral => kept.extend(inner),
                other => kept.push(other),
            }
        }
        match kept.len() {
            0 | 1 => kept.pop().unwrap_or(Self::Constant(neutral)),
            _ if neutral => Self::And(kept),
            _ => Self::Or(kept),
        }
    }

    pub fn holds<G: TokenGame>(&self, game: &G, marking: &G::Marking) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::AtMost(sum, limit) => game.value(marking, sum) <= *limit,
            Self::Fireable(transitions) => transitions.iter().any(|&each| game.is_enabled(marking, each)),
            Self::Deadlock => game.is_deadlock(marking),
            Self::Not(inner) => !inner.holds(game, marking),
            Self::And(operands) => operands.iter().all(|operand| operand.holds(game, marking)),
            Self::Or(operands) => operands.iter().any(|operand| operand.holds(game, marking)),
        }
    }

    /// Every atom, left to right.
    pub fn atoms(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Self::Not(inner) => pending.push(inner),
                    Self::And(operands) | Self::Or(operands) => pending.extend(operands.iter().rev()),
                    atom => return Some(atom),
                }
            }
        })
    }

    /// Replaces each atom, and folds the constants that result.
    pub fn try_map_atoms<E>(&self, replace: &mut impl FnMut(&Self) -> Result<Self, E>) -> Result<Self, E> {
        let mut map_all = |operands: &[Self]| -> Result<Vec<Self>, E> {
            operands.iter().map(|operand| operand.try_map_atoms(replace)).collect()
        };
        Ok(match self {
            Self::And(operands) => Self::all(map_all(operands)?),
            Self::Or(operands) => Self::any(map_all(operands)?),
            Self::Not(inner) => !inner.try_map_atoms(replace)?,
            atom => replace(atom)?,
        })
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}
