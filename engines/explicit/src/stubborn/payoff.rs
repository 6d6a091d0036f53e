//! Whether stubborn sets pay. Expanding a state in full is always sound, so they can rest at any time.

/// Stubborn sets are judged after each so many states.
const TRIAL: u64 = 512;
/// They pay if they prune half of the edges, or one for this much work, that of a full expansion included.
const WORTHWHILE: u64 = 12;
const LONGEST_REST: u64 = 64 * TRIAL;

#[derive(Default)]
pub struct Payoff {
    pub has_pruned: bool,
    /// What the sets of this trial have cost.
    pub work: u64,
    tried: u64,
    enabled: u64,
    pruned: u64,
    /// The states still to expand in full, and how many the last rest was.
    resting: u64,
    last_rest: u64,
}

impl Payoff {
    /// Whether the next state is to be expanded in full. Each call counts as one.
    #[inline]
    pub fn rests(&mut self) -> bool {
        let rests = self.resting > 0;
        self.resting -= u64::from(rests);
        rests
    }

    pub fn note(&mut self, enabled: u64, kept: u64) {
        self.has_pruned |= kept < enabled;
        self.tried += 1;
        self.enabled += enabled;
        self.pruned += enabled - kept;
        if self.tried == TRIAL {
            let paid =
                2 * self.pruned >= self.enabled || self.pruned * WORTHWHILE >= self.enabled + self.work;
            let rest = if paid { 0 } else { (4 * self.last_rest).clamp(TRIAL, LONGEST_REST) };
            let last_rest = rest.max(self.last_rest / 2);
            *self = Self { has_pruned: self.has_pruned, resting: rest, last_rest, ..Self::default() };
        }
    }
}
