//! Multisets of colours.

use std::collections::BTreeMap;

use crate::{Overflow, Tokens, Value};

/// How many tokens there are of each colour. The total is kept too, and fits in [`Tokens`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bag {
    /// No count is zero.
    counts: BTreeMap<Value, Tokens>,
    total: Tokens,
}

impl Bag {
    /// Collects tokens given in any order.
    pub fn new(mut tokens: Vec<(Value, Tokens)>) -> Result<Self, Overflow> {
        tokens.retain(|&(_, count)| count > 0);
        let total = tokens.iter().try_fold(0, |total: Tokens, (_, count)| total.checked_add(*count));
        let total = total.ok_or(Overflow)?;
        tokens.sort_unstable();
        tokens.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 += next.1;
            }
            same
        });
        Ok(Self { counts: tokens.into_iter().collect(), total })
    }

    pub fn count(&self, colour: &Value) -> Tokens {
        self.counts.get(colour).copied().unwrap_or(0)
    }

    pub fn total(&self) -> Tokens {
        self.total
    }

    /// The colours that are present, in ascending order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Value, Tokens)> + Clone {
        self.counts.iter().map(|(colour, &count)| (colour, count))
    }

    pub fn contains(&self, other: &Self) -> bool {
        other.iter().all(|(colour, count)| count <= self.count(colour))
    }

    pub fn add(&mut self, other: &Self) -> Result<(), Overflow> {
        self.total = self.total.checked_add(other.total).ok_or(Overflow)?;
        other.iter().for_each(|(colour, count)| *self.counts.entry(colour.clone()).or_default() += count);
        Ok(())
    }

    /// Stops at zero for each colour.
    pub fn subtract(&mut self, other: &Self) {
        for (colour, count) in other.iter() {
            let Some(present) = self.counts.get_mut(colour) else { continue };
            let removed = count.min(*present);
            *present -= removed;
            self.total -= removed;
            if *present == 0 {
                self.counts.remove(colour);
            }
        }
    }
}
