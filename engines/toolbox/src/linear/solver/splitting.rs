//! Finding a disjunction that the current point violates, and choosing the case to try.
//!
//! Many disjunctions need no cases: that some place of a safe transition is empty, for one, is a linear
//! constraint. In a careful search, such a relaxation joins the program when a point first violates it.

use super::formulas::Meaning;
use super::{Literal, Outcome, Solver, Variable};

/// Once a violated disjunction is found, the search for a better one ends after this much work.
const LOOK_AHEAD: u64 = 2000;

/// A disjunction, and a sum that is at least the number if it holds.
type Relaxation = (Literal, Vec<(Variable, i64)>, i128);

impl Solver {
    /// Excludes the current point by a case or by relaxations, unless it ends the search.
    pub(super) fn split(&mut self) -> Option<Outcome> {
        let mut relaxations = Vec::new();
        let mut best: Option<(f64, Literal)> = None;
        let (mut work, mut any_violated) = (0, false);
        for _ in 0..self.disjunctions.len() {
            if best.is_some() && work > LOOK_AHEAD && relaxations.is_empty() {
                break;
            }
            self.cursor = if self.cursor + 1 < self.disjunctions.len() { self.cursor + 1 } else { 0 };
            let disjunction = self.disjunctions[self.cursor].1;
            let Meaning::Any(cases) = &self.meanings[disjunction.proposition()] else { continue };
            let Some(case) = self.nearest_case(cases, &mut work) else { continue };
            any_violated = true;
            if self.is_careful() {
                relaxations.extend(self.violated_relaxation(disjunction, cases));
            }
            let urgency =
                cases.iter().map(|&case| self.trail.activity(case)).sum::<f64>() / cases.len() as f64;
            if !self.trail.is_false(case) && best.is_none_or(|best| urgency > best.0) {
                best = Some((urgency, case));
            }
        }
        self.trail.work += work;
        let mut is_excluded = false;
        for (disjunction, terms, least) in relaxations {
            let relaxed = self.sum_at_least(terms, least).0;
            if !self.trail.is_true(relaxed) {
                self.trail.add_clause(vec![self.careful.negated(), disjunction.negated(), relaxed]);
                is_excluded = true;
            }
        }
        match best {
            _ if is_excluded => None,
            Some((_, case)) => {
                self.branch(case);
                None
            }
            None => Some(if any_violated { Outcome::Inexact } else { Outcome::Solution }),
        }
    }

    /// The case that the current point comes closest to; `None` if it satisfies one.
    fn nearest_case(&self, cases: &[Literal], work: &mut u64) -> Option<Literal> {
        let mut nearest = (f64::INFINITY, *cases.first()?);
        for &case in cases {
            let distance = self.distance(case, work);
            if distance == 0.0 {
                return None;
            } else if distance < nearest.0 {
                nearest = (distance, case);
            }
        }
        Some(nearest.1)
    }

    /// How far the current point is from satisfying a literal. What is true on the trail is seen to elsewhere.
    fn distance(&self, literal: Literal, work: &mut u64) -> f64 {
        *work += 4;
        if self.trail.is_true(literal) {
            return 0.0;
        } else if self.trail.is_false(literal) {
            return f64::INFINITY;
        }
        match &self.meanings[literal.proposition()] {
            &Meaning::AtLeast(variable, least) => {
                let shortfall = least as f64 - self.value(variable);
                let distance = if literal.is_positive() { shortfall } else { 1.0 - shortfall };
                if distance > self.tolerance() { distance } else { 0.0 }
            }
            Meaning::Auxiliary => 0.0,
            Meaning::All(operands) => {
                operands.iter().map(|&operand| self.distance(operand, work)).sum::<f64>().min(f64::MAX)
            }
            Meaning::Any(operands) => {
                operands.iter().map(|&operand| self.distance(operand, work)).fold(f64::MAX, f64::min)
            }
        }
    }

    /// If each case says that a variable is off one end of its range, then the sum of their distances from
    /// those ends is at least one.
    fn violated_relaxation(&self, disjunction: Literal, cases: &[Literal]) -> Option<Relaxation> {
        let mut terms = Vec::new();
        let (mut least, mut value) = (1_i128, 0.0);
        for &case in cases.iter().filter(|&&case| !self.trail.is_false(case) || self.trail.level_of(case) > 0)
        {
            let (variable, bound) = self.bound_of(case)?;
            let sign = if case.is_positive() { 1 } else { -1 };
            let end = self.range(variable).least_times(sign)?;
            if bound.least_times(sign)?.checked_sub(end)? != 1 {
                return None;
            }
            terms.push((variable, sign as i64));
            least = least.checked_add(end)?;
            value += sign as f64 * self.value(variable);
        }
        terms.sort_unstable();
        let are_distinct = terms.windows(2).all(|pair| pair[0].0 != pair[1].0);
        (are_distinct && value < least as f64 - 0.01).then_some((disjunction, terms, least))
    }
}
