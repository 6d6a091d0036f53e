//! Linear expressions over token counts, and their comparisons. An operation gives `None` on overflow.

use std::collections::BTreeMap;

use petrace_model::{Coefficient, Condition, Observer, PlaceId, Sum, Value};

pub const TOO_LARGE: &str = "the numbers here are too large";
pub const TOO_LARGE_HELP: &str = "a place's factor must fit in 32 bits, and a constant in 64";

#[derive(Clone, Debug, Default)]
pub struct Linear {
    /// The factor of each.
    terms: BTreeMap<Term, i128>,
    constant: i128,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    /// Of a place, or of one colour in it.
    Tokens(PlaceId, Option<Value>),
    Observed(Observer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Linear {
    pub fn constant(value: u64) -> Self {
        Self { constant: value.into(), ..Self::default() }
    }

    pub fn tokens(places: impl IntoIterator<Item = PlaceId>) -> Self {
        let mut sum = Self::default();
        for place in places {
            *sum.terms.entry(Term::Tokens(place, None)).or_default() += 1;
        }
        sum
    }

    /// The tokens of a place, or of one colour in it.
    pub fn count(place: PlaceId, colour: Option<Value>) -> Self {
        Self { terms: [(Term::Tokens(place, colour), 1)].into(), constant: 0 }
    }

    pub fn observing(observer: Observer) -> Self {
        Self { terms: [(Term::Observed(observer), 1)].into(), constant: 0 }
    }

    /// Its value, if it mentions no place.
    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Whether it is a sum of places with positive factors, and nothing else.
    pub fn counts_tokens(&self) -> bool {
        self.constant == 0 && !self.terms.is_empty() && self.terms.values().all(|&factor| factor > 0)
    }

    pub fn plus(mut self, other: Self) -> Option<Self> {
        for (term, factor) in other.terms {
            let total = self.terms.entry(term).or_default();
            *total = total.checked_add(factor)?;
        }
        self.constant = self.constant.checked_add(other.constant)?;
        Some(self)
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(other.times(-1)?)
    }

    pub fn times(mut self, scale: i128) -> Option<Self> {
        for factor in self.terms.values_mut().chain([&mut self.constant]) {
            *factor = factor.checked_mul(scale)?;
        }
        Some(self)
    }

    /// The expression without its constant.
    pub fn sum(&self) -> Option<Sum> {
        let mut sum = Sum::default();
        for (term, &factor) in self.terms.iter().filter(|&(_, &factor)| factor != 0) {
            let factor = Coefficient::try_from(factor).ok().filter(|&factor| factor != Coefficient::MIN)?;
            match term {
                Term::Tokens(place, None) => sum.places.push((*place, factor)),
                Term::Tokens(place, Some(colour)) => sum.colours.push((*place, colour.clone(), factor)),
                Term::Observed(observer) => sum.observers.push((observer.clone(), factor)),
            }
        }
        Some(sum)
    }

    pub fn compare(self, comparison: Comparison, other: Self) -> Option<Condition> {
        let difference = self.minus(other)?;
        u64::try_from(difference.constant.unsigned_abs()).ok()?;
        // `3 <= p` is the same atom as `p >= 3`.
        if difference.terms.values().find(|&&factor| factor != 0).is_some_and(|&first| first < 0) {
            return difference.times(-1)?.compare(comparison.mirrored(), Self::default());
        }
        let (sum, limit) = (difference.sum()?, -difference.constant);
        Some(match comparison {
            Comparison::Less => Condition::at_most(sum, limit - 1),
            Comparison::AtMost => Condition::at_most(sum, limit),
            Comparison::Equal => Condition::equals(sum, limit),
            Comparison::Unequal => !Condition::equals(sum, limit),
            Comparison::AtLeast => Condition::at_least(sum, limit),
            Comparison::Greater => Condition::at_least(sum, limit + 1),
        })
    }
}

impl Comparison {
    fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            Self::Equal | Self::Unequal => self,
        }
    }
}
