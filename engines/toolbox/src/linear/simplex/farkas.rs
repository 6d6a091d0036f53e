//! From a row of the floating-point tableau to an exact identity.
//!
//! Any integer combination of the definitions is a true identity, however its multipliers were guessed. So
//! only [`Simplex::combine`] and the test in [`Simplex::prove_infeasible`] need to be trusted.

use petrace_model::HashMap;

use super::super::elimination::{Allowance, Vector, null_space};
use super::{Identity, Simplex, Variable};

/// Multipliers below this share of the largest are taken for rounding errors.
const NOISE: f64 = 1e-11;
const LARGEST_DENOMINATOR: f64 = 1e9;
/// The work allowed for finding multipliers by elimination, for each term of their rows.
const ELIMINATION_WORK: usize = 400;

impl Simplex {
    /// The identity behind `multipliers`, if no point within the ranges satisfies it (Farkas's lemma).
    pub(super) fn prove_infeasible(&mut self, leaving: Variable) -> Option<Identity> {
        self.exact_row(leaving, |simplex, identity| {
            let mut least =
                identity.iter().map(|&(variable, weight)| simplex.ranges[variable].least_times(weight));
            least.try_fold(0_i128, |sum, term| sum.checked_add(term?)).is_some_and(|least| least > 0)
        })
    }

    /// The identity that gives a basic variable in terms of those outside the basis.
    pub fn tableau_row(&mut self, basic: Variable) -> Option<Identity> {
        let position = self.states[basic].position.filter(|_| !self.is_stale)?;
        self.compute_row(position as usize, 1.0);
        self.exact_row(basic, |simplex, identity| {
            identity
                .iter()
                .filter(|term| simplex.states[term.0].position.is_some())
                .map(|term| term.0)
                .eq([basic])
        })
    }

    /// Rounds the multipliers to fractions; failing that, solves for them. `accept` judges the outcome.
    fn exact_row(&mut self, basic: Variable, accept: impl Fn(&Self, &Identity) -> bool) -> Option<Identity> {
        let largest = self.multipliers.iter().map(|entry| entry.1.abs()).fold(0.0, f64::max);
        let significant = self.multipliers.iter().filter(|entry| entry.1.abs() > NOISE * largest);
        let (rows, guesses): (Vec<usize>, Vec<f64>) =
            significant.map(|&(position, value)| (self.factors.row_of_position[position], -value)).unzip();
        let size: usize = rows.iter().map(|&row| self.rows[row].len()).sum();
        self.work += 12 * size as u64;
        let check = |simplex: &Self, multipliers: Vector| {
            simplex.combine(&rows, &multipliers).filter(|identity| accept(simplex, identity))
        };
        round(&guesses).and_then(|multipliers| check(self, multipliers)).or_else(|| {
            let mut allowance = Allowance((ELIMINATION_WORK * size) as u64);
            self.work += allowance.0 / 4;
            let mut multipliers =
                null_space(self.basic_columns(&rows, basic), rows.len(), &mut allowance)?.pop()?;
            if multipliers.first().is_some_and(|&(index, value)| (value > 0) != (guesses[index] > 0.0)) {
                multipliers.iter_mut().for_each(|entry| entry.1 = -entry.1);
            }
            check(self, multipliers)
        })
    }

    /// The columns of the basis but for `excepted`, within `rows`. The multipliers cancel each of them.
    fn basic_columns(&self, rows: &[usize], excepted: Variable) -> Vec<Vector> {
        let mut columns = HashMap::<Variable, Vector>::default();
        for (index, &row) in rows.iter().enumerate() {
            for &(variable, factor) in &self.rows[row] {
                if variable != excepted && self.states[variable].position.is_some() {
                    columns.entry(variable).or_default().push((index, factor));
                }
            }
        }
        columns.into_values().collect()
    }

    fn combine(&self, rows: &[usize], multipliers: &Vector) -> Option<Identity> {
        let mut weights = HashMap::<Variable, i128>::default();
        for &(index, multiplier) in multipliers {
            for &(variable, factor) in &self.rows[rows[index]] {
                let weight = weights.entry(variable).or_default();
                *weight = weight.checked_add(i128::from(multiplier) * i128::from(factor))?;
            }
        }
        Some(weights.into_iter().filter(|term| term.1 != 0).collect())
    }
}

/// Small integers in about the same proportions.
fn round(values: &[f64]) -> Option<Vector> {
    let unit = values.iter().map(|value| value.abs()).fold(f64::INFINITY, f64::min);
    let mut scale = 1.0;
    for value in values {
        scale *= denominator(value.abs() / unit * scale);
        if scale > LARGEST_DENOMINATOR {
            return None;
        }
    }
    Some(values.iter().map(|value| (value / unit * scale).round() as i64).enumerate().collect())
}

/// The denominator of the first convergent of a continued fraction that is as good as exact.
fn denominator(value: f64) -> f64 {
    let (mut previous, mut current, mut rest) = (0.0, 1.0, value.fract());
    let is_whole = |product: f64| (product - product.round()).abs() <= 1e-6 + 1e-11 * product;
    while current <= LARGEST_DENOMINATOR && rest > 0.0 && !is_whole(value * current) {
        (previous, current) = (current, rest.recip().floor() * current + previous);
        rest = rest.recip().fract();
    }
    current
}
