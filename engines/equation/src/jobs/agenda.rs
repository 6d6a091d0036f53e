//! Growing budgets, so that no goal starves the rest.

use std::collections::VecDeque;

use super::Progress;
use crate::prover::{Prover, Reach};

/// A goal is given up once it has ended unsettled this often.
const MOST_SETBACKS: u32 = 12;

/// The budget for one goal, which grows with each attempt.
#[derive(Clone, Copy, Default)]
pub struct Patience {
    attempts: u32,
    setbacks: u32,
}

impl Patience {
    /// Enough for most single solves. The first attempts only pick up what is nearly free.
    pub const FAIR: Self = Self { attempts: 3, setbacks: 0 };

    pub fn budget(self, prover: &Prover) -> u64 {
        (1000 + prover.size / 4).saturating_mul(self.share())
    }

    /// The budget, in multiples of the first.
    fn share(self) -> u64 {
        3_u64.saturating_pow(self.attempts)
    }

    /// Takes note of a failed attempt.
    pub fn after(&mut self, reach: &Reach) -> Progress {
        self.attempts += 1;
        self.setbacks += u32::from(matches!(reach, Reach::Unsettled(_)));
        if self.setbacks.max(self.attempts / 2) < MOST_SETBACKS {
            Progress::Continuing
        } else {
            Progress::Finished
        }
    }
}

/// Many goals of one question, by their positions. They are sorted into tiers by their attempts so far, and
/// each tier gets the same share of work: some goals go deep long before all have had a first try.
pub struct Agenda(Vec<Tier>);

#[derive(Default)]
struct Tier {
    goals: VecDeque<(usize, Patience)>,
    granted: u64,
}

impl Agenda {
    pub fn of(count: usize) -> Self {
        Self(vec![Tier { goals: (0..count).map(|index| (index, Patience::default())).collect(), granted: 0 }])
    }

    /// The next goal that is still `wanted`.
    pub fn next(&mut self, mut wanted: impl FnMut(usize) -> bool) -> Option<(usize, Patience)> {
        loop {
            let waiting = self.0.iter_mut().filter(|tier| !tier.goals.is_empty());
            let tier = waiting.min_by_key(|tier| tier.granted.saturating_add(tier.goals[0].1.share()))?;
            if let Some((index, patience)) = tier.goals.pop_front().filter(|goal| wanted(goal.0)) {
                tier.granted = tier.granted.saturating_add(patience.share());
                return Some((index, patience));
            }
        }
    }

    pub fn retry(&mut self, index: usize, mut patience: Patience, reach: &Reach) {
        if patience.after(reach) == Progress::Continuing {
            let tier = patience.attempts as usize;
            self.0.resize_with(self.0.len().max(tier + 1), Tier::default);
            self.0[tier].goals.push_back((index, patience));
        }
    }

    pub fn bring_forward(&mut self, is_urgent: impl Fn(usize) -> bool) {
        self.0
            .iter_mut()
            .for_each(|tier| tier.goals.make_contiguous().sort_by_key(|goal| !is_urgent(goal.0)));
    }
}
