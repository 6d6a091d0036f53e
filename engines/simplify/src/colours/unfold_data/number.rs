//! Numbers that depend on the marking, and their comparisons as conditions.

use std::collections::BTreeMap;

use petrace_contract::Stop;
use petrace_model::{Coefficient, Comparison, Condition, Overflow, PlaceId, Sum, Tokens};

use super::budget::{Budget, too_large};

/// How many flags a comparison may need at once. Each makes its condition nest deeper.
const MOST_FLAGS_AT_ONCE: usize = 32;
/// How many values a number may have, for them to be gone through one by one.
const MOST_VALUES: i128 = 256;
const MODEST: i128 = 1 << 36;

/// A constant, plus counts of tokens, plus *flags*: weights that count where a condition holds.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Number {
    constant: i128,
    /// Each cell with its factor and its bound.
    counts: BTreeMap<PlaceId, (i128, Option<Tokens>)>,
    flags: Vec<(Condition, i128)>,
}

/// `None` stands for no limit.
#[derive(Clone, Copy)]
struct Range {
    least: Option<i128>,
    most: Option<i128>,
}

impl Number {
    pub fn constant(value: impl Into<i128>) -> Self {
        Self { constant: value.into(), ..Self::default() }
    }

    pub fn count(cell: PlaceId, bound: Option<Tokens>) -> Self {
        Self { counts: [(cell, (1, bound))].into(), ..Self::default() }
    }

    pub fn flag(condition: Condition) -> Self {
        match condition {
            Condition::Constant(truth) => Self::constant(truth),
            other => Self { flags: vec![(other, 1)], ..Self::default() },
        }
    }

    /// The cell, if this is just its count.
    pub fn as_count(&self) -> Option<PlaceId> {
        let (&cell, &(_, bound)) = self.counts.first_key_value()?;
        (*self == Self::count(cell, bound)).then_some(cell)
    }

    /// Whether sums of such numbers stay far from the 64 bits at which the net's own arithmetic errs.
    pub fn is_modest(&self) -> bool {
        let weights = self.flags.iter().map(|flag| flag.1).chain(self.counts.values().map(|count| count.0));
        weights.chain([self.constant]).all(|weight| weight.abs() < MODEST)
    }

    pub fn has_modest_constant(&self) -> bool {
        self.constant.abs() < MODEST
    }

    pub fn plus(mut self, factor: i64, other: Self) -> Self {
        let factor = i128::from(factor);
        self.constant += factor * other.constant;
        for (cell, (weight, bound)) in other.counts {
            self.counts.entry(cell).or_insert((0, bound)).0 += factor * weight;
        }
        self.flags.extend(other.flags.into_iter().map(|(condition, weight)| (condition, factor * weight)));
        self
    }

    /// Where it compares so with zero.
    pub fn compare(&self, comparison: Comparison, budget: &mut Budget) -> Result<Condition, Stop> {
        Ok(match comparison {
            Comparison::Greater => self.exceeds(0, budget)?,
            Comparison::GreaterOrEqual => self.exceeds(-1, budget)?,
            Comparison::LessOrEqual => !self.exceeds(0, budget)?,
            Comparison::Less => !self.exceeds(-1, budget)?,
            Comparison::Equal => self.between(0, 0, budget)?,
            Comparison::NotEqual => !self.between(0, 0, budget)?,
        })
    }

    pub fn between(&self, least: i128, most: i128, budget: &mut Budget) -> Result<Condition, Stop> {
        Ok(Condition::all([self.exceeds(least - 1, budget)?, !self.exceeds(most, budget)?]))
    }

    /// Each value that it may have, with where it has it.
    pub fn values(&self, budget: &mut Budget) -> Result<Vec<(Condition, i64)>, Stop> {
        let Range { least: Some(least), most: Some(most) } = self.range_of_counts() else {
            return Err(Stop::declined("a proposition computes with a count that has no capacity"));
        };
        let flags = |end: fn(i128, i128) -> i128| self.flags.iter().map(|flag| end(flag.1, 0)).sum::<i128>();
        let (least, most) =
            (self.constant + least + flags(i128::min), self.constant + most + flags(i128::max));
        if most - least > MOST_VALUES {
            return Err(too_large());
        }
        let case =
            |value| Ok((self.between(value, value, budget)?, i64::try_from(value).map_err(|_| Overflow)?));
        (least..=most).map(case).collect()
    }

    fn range_of_counts(&self) -> Range {
        let end = |sign: i128| {
            let counts = self.counts.values().filter(|count| count.0.signum() == sign);
            counts.copied().try_fold(0i128, |total, (weight, bound)| {
                total.checked_add(weight.checked_mul(bound?.into())?)
            })
        };
        Range { least: end(-1), most: end(1) }
    }

    fn exceeds(&self, limit: i128, budget: &mut Budget) -> Result<Condition, Stop> {
        let term =
            |(&cell, &(weight, _)): (&PlaceId, &(i128, _))| Some((cell, Coefficient::try_from(weight).ok()?));
        let sum = Sum::new(self.counts.iter().map(term).collect::<Option<Vec<_>>>().ok_or(Overflow)?)?;
        // A negative weight is taken at once, and given back where its condition fails.
        let taken: i128 = self.flags.iter().map(|flag| flag.1.min(0)).sum();
        let mut flags = Vec::new();
        for (condition, weight) in self.flags.iter().filter(|flag| flag.1 != 0) {
            let condition = budget.copy(condition)?;
            flags.push((if *weight < 0 { !condition } else { condition }, weight.abs()));
        }
        let mut threshold = Threshold { sum, range: self.range_of_counts(), budget };
        threshold.is_exceeded(&flags, limit - self.constant - taken, 0)
    }
}

struct Threshold<'a> {
    sum: Sum,
    range: Range,
    budget: &'a mut Budget,
}

impl Threshold<'_> {
    /// The sum exceeds the limit by itself, or with some first flag and those after it. All weights are positive.
    fn is_exceeded(
        &mut self,
        flags: &[(Condition, i128)],
        limit: i128,
        raised: usize,
    ) -> Result<Condition, Stop> {
        let Range { least, most } = self.range;
        let is_out_of_reach = |weights: i128| most.is_some_and(|most| most + weights <= limit);
        if least.is_some_and(|least| least > limit) {
            return Ok(Condition::Constant(true));
        } else if raised > MOST_FLAGS_AT_ONCE {
            return Err(too_large());
        }
        self.budget.spend(1 + flags.len())?;
        let mut ways = Vec::new();
        if !is_out_of_reach(0) {
            self.budget.add_atoms(1 + self.sum.places.len() / 8)?;
            ways.push(match self.sum.places.first() {
                Some((_, ..0)) => Condition::at_most(self.sum.negated(), -limit - 1),
                _ => !Condition::at_most(self.sum.clone(), limit),
            });
        }
        let mut weights: i128 = flags.iter().map(|flag| flag.1).sum();
        for (at, (condition, weight)) in flags.iter().enumerate() {
            if is_out_of_reach(weights) {
                break;
            }
            let rest = self.is_exceeded(&flags[at + 1..], limit - weight, raised + 1)?;
            ways.push(Condition::all([self.budget.copy(condition)?, rest]));
            weights -= weight;
        }
        Ok(Condition::any(ways))
    }
}
