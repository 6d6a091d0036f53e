//! Orders that split the places with many tokens into binary digits.
//!
//! With the digits of all places interleaved, a linear constraint has a diagram whose width does not depend on
//! its constants (Boudet and Comon; Wolper and Boigelot): a level remembers a carry, and not a partial sum.

use index_vec::IndexVec;
use petrace_model::PlaceId;

use super::{Order, Structure};

/// A place that holds at most about this many tokens may be a scarce resource, which is better left whole.
const SCARCE: f64 = 32.0;

pub struct Digits {
    pub is_split: IndexVec<PlaceId, bool>,
    /// Of each split place. The highest takes any value, so this is only a guess at how many are worthwhile.
    pub count: usize,
}

impl Digits {
    /// `None` unless some place seems to hold `many` tokens.
    pub fn new(structure: &Structure, many: u64) -> Option<Self> {
        let Structure { likely_bounds, rules, .. } = structure;
        let bound = |place: PlaceId| if rules.is_constant[place] { 0.0 } else { likely_bounds[place] };
        let fullest = likely_bounds.indices().map(bound).fold(1.0, f64::max);
        let is_split =
            likely_bounds.indices().map(|place| bound(place) > fullest.sqrt().min(SCARCE)).collect();
        (fullest >= many as f64).then(|| Self { is_split, count: (fullest as u64).ilog2() as usize + 1 })
    }

    /// The levels that stay whole, and above them the split ones again and again, in the same order.
    pub(super) fn interleave(&self, whole: Order, split: &Order) -> Order {
        whole.into_iter().chain(std::iter::repeat_n(split, self.count).flatten().cloned()).collect()
    }
}
