//! Which formulas of LTL with `next` may use the rules for those without (after Paviot-Adet, Poitrenaud,
//! Renault and Thierry-Mieg).
//!
//! Those rules only take unseen steps out of runs: each run of the reduced net is a shortening of one of the
//! parent's, and each of the parent's is a lengthening of one of the reduced net's. So a verdict that survives
//! lengthening carries back, and if both do, the reduction is exact.

use petrace_model::{HashMap, Ltl, Query};
use petrace_toolbox::automaton::Stuttering;

use super::Class;

/// The outcomes of the test, which is asked for after every round of rules.
#[derive(Clone, Default)]
pub struct Shortening(HashMap<Ltl, Stuttering>);

impl Shortening {
    /// As [`Class::of`]. If `only` one verdict has to carry back, that may allow more rules.
    pub fn class(&mut self, query: &Query, transitions: usize, only: Option<bool>) -> Class {
        let class = Class::of(query, transitions);
        let is_kept = |kept: Stuttering| match only {
            Some(true) => kept.keeps_truth,
            Some(false) => kept.keeps_violation,
            None => kept.is_harmless(),
        };
        if class == Class::LtlWithNext && is_kept(self.stuttering(query)) { Class::Ltl } else { class }
    }

    /// The verdict that would carry back, if just one would.
    pub fn only_verdict(&mut self, query: &Query) -> Option<bool> {
        let has_next = matches!(query, Query::Ltl(..)) && Class::of(query, 0) == Class::LtlWithNext;
        let kept = has_next.then(|| self.stuttering(query))?;
        (kept.keeps_truth != kept.keeps_violation).then_some(kept.keeps_truth)
    }

    fn stuttering(&mut self, query: &Query) -> Stuttering {
        let Query::Ltl(formula, _) = query else { return Stuttering::default() };
        if let Some(&known) = self.0.get(formula) {
            return known;
        }
        *self.0.entry(formula.clone()).or_insert(Stuttering::of(formula))
    }
}
