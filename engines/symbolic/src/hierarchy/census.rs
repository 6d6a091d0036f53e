//! What is counted of a set of markings of one part.

use num_bigint::BigUint;
use petrace_model::{Measure, Tokens};

/// The default is that of the empty set.
#[derive(Clone, Default)]
pub struct Census {
    markings: BigUint,
    /// Pairs of a marking and an inner transition that it enables.
    edges: BigUint,
    /// The markings that enable no inner transition.
    stuck: BigUint,
    most_in_place: Tokens,
    most_in_total: u128,
}

impl Census {
    /// One marking of one place.
    pub fn of(tokens: Tokens) -> Self {
        let (markings, stuck) = (BigUint::from(1u8), BigUint::from(1u8));
        Self { markings, edges: BigUint::ZERO, stuck, most_in_place: tokens, most_in_total: tokens.into() }
    }

    /// Adds other markings, each of which enables this many transitions that have just become inner ones.
    pub fn add(&mut self, other: &Self, enabled: usize) {
        self.markings += &other.markings;
        self.edges += &other.edges;
        match enabled {
            0 => self.stuck += &other.stuck,
            _ => self.edges += &other.markings * enabled,
        }
        self.most_in_place = self.most_in_place.max(other.most_in_place);
        self.most_in_total = self.most_in_total.max(other.most_in_total);
    }

    /// Each of these markings beside each of another part's. Neither set is empty.
    pub fn beside(&self, other: &Self) -> Self {
        Self {
            markings: &self.markings * &other.markings,
            edges: &self.edges * &other.markings + &self.markings * &other.edges,
            stuck: &self.stuck * &other.stuck,
            most_in_place: self.most_in_place.max(other.most_in_place),
            most_in_total: self.most_in_total + other.most_in_total,
        }
    }

    pub fn measure(&self, measure: Measure) -> BigUint {
        match measure {
            Measure::States => self.markings.clone(),
            Measure::Edges => self.edges.clone(),
            Measure::Deadlocks => self.stuck.clone(),
            Measure::MaxTokensInPlace => self.most_in_place.into(),
            Measure::MaxTokensPerMarking => self.most_in_total.into(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + (self.markings.bits() + self.edges.bits() + self.stuck.bits()) as usize / 8
    }
}
