//! Intervals of integers.

/// The integers `least..=most`. `None` leaves that side open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub least: Option<i128>,
    pub most: Option<i128>,
}

impl Range {
    pub fn at_least(least: i128) -> Self {
        Self { least: Some(least), most: None }
    }

    pub fn at_most(most: i128) -> Self {
        Self { least: None, most: Some(most) }
    }

    pub fn exactly(value: i128) -> Self {
        Self { least: Some(value), most: Some(value) }
    }

    pub fn meet(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), most: self.most.into_iter().chain(other.most).min() }
    }

    /// This range plus `factor` times the other. An overflow loses the limit.
    pub fn plus(self, factor: i128, other: Self) -> Self {
        let (low, high) = if factor > 0 { (other.least, other.most) } else { (other.most, other.least) };
        let add = |total: Option<i128>, term: Option<i128>| total?.checked_add(term?.checked_mul(factor)?);
        Self { least: add(self.least, low), most: add(self.most, high) }
    }

    pub fn is_empty(self) -> bool {
        self.least.zip(self.most).is_some_and(|(least, most)| least > most)
    }

    /// Its member, if it has exactly one.
    pub fn only_value(self) -> Option<i128> {
        self.least.filter(|_| self.least == self.most)
    }

    /// The smallest product of a member and `factor`; `None` if there is none, or it overflows.
    pub(super) fn least_times(self, factor: i128) -> Option<i128> {
        if factor > 0 { self.least } else { self.most }?.checked_mul(factor)
    }

    /// The integers whose product with `factor`, which is not zero, is at most `limit`.
    pub(super) fn with_product_at_most(factor: i128, limit: i128) -> Self {
        let quotient = factor.checked_abs().and_then(|size| limit.checked_div_euclid(size));
        if factor > 0 {
            Self { least: None, most: quotient }
        } else {
            Self { least: quotient.and_then(i128::checked_neg), most: None }
        }
    }
}
