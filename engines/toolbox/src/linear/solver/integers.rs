//! From rational points to integer ones, by branching on variables and on sums.
//!
//! A Gomory cut is a sum whose value is fractional, and cannot be larger; a failure of divisibility is one
//! that cannot be smaller either. Both are only offered as something to branch on (as in "Cuts from Proofs"
//! by Dillig, Dillig and Aiken), so that the usual checked refutation is all that needs to be trusted.

use num_integer::Integer;

use super::super::simplex::Identity;
use super::{Solver, Variable};

/// How many fractional variables are tested for divisibility before each branch.
const ROWS_EXAMINED: usize = 2;
/// Cuts slow every later solve down, so they are rationed.
const BRANCHES_PER_CUT: u64 = 8;
const LARGEST_FACTOR: i64 = 1 << 16;

impl Solver {
    /// After a solution, excludes it unless all these variables are whole, and says whether it did. Earlier
    /// variables are made whole first.
    pub fn branch_on_fractions(&mut self, variables: &[Variable]) -> bool {
        self.trail.work += variables.len() as u64;
        let fractional = variables.iter().copied().filter(|&variable| !self.is_whole(self.value(variable)));
        let mut fractional: Vec<_> = fractional.collect();
        let Some(&first) = fractional.first() else { return false };
        self.branches += 1;
        let turn = self.branches as usize % fractional.len();
        fractional.rotate_left(turn);
        let wants_cut = self.branches.is_multiple_of(BRANCHES_PER_CUT + self.cuts / 4);
        let mut rows = fractional.into_iter().take(ROWS_EXAMINED);
        let variable = rows.find_map(|basic| self.cut(basic, wants_cut)).unwrap_or(first);
        let above = self.at_least(variable, self.value(variable).ceil() as i128);
        self.branch(above.0)
    }

    fn is_whole(&self, value: f64) -> bool {
        (value - value.round()).abs() <= self.tolerance()
    }

    /// A sum with a fractional value that cannot grow, from the variable's row of the tableau.
    fn cut(&mut self, basic: Variable, even_if_divisible: bool) -> Option<Variable> {
        let row = self.simplex.tableau_row(basic)?;
        let unfixed = row.iter().filter(|term| self.simplex.range(term.0).only_value().is_none());
        let divisor = unfixed.fold(0, |divisor, term| term.1.gcd(&divisor));
        let own_weight = row.iter().find(|term| term.0 == basic)?.1;
        let terms = self.rounded(&row, divisor);
        let terms = terms.or_else(|| self.rounded(&row, own_weight).filter(|_| even_if_divisible))?;
        self.cuts += 1;
        Some(self.sum(terms))
    }

    /// The row divided by `divisor`, each factor rounded away from the side on which its variable has room.
    /// `None` unless that leaves a fractional value.
    fn rounded(&self, row: &Identity, divisor: i128) -> Option<Vec<(Variable, i64)>> {
        let mut terms = Vec::new();
        for &(variable, weight) in row {
            let least = self.simplex.range(variable).least;
            let is_at_least = least.is_some_and(|least| self.value(variable) < least as f64 + 0.5);
            let round = if is_at_least { Integer::div_floor } else { Integer::div_ceil };
            let factor = (divisor != 0).then(|| round(&weight, &divisor))?;
            let factor = i64::try_from(factor)
                .ok()
                .filter(|factor| (-LARGEST_FACTOR..LARGEST_FACTOR).contains(factor))?;
            terms.extend((factor != 0).then_some((variable, factor)));
        }
        let value = terms.iter().map(|&(variable, factor)| factor as f64 * self.value(variable)).sum();
        (!self.is_whole(value)).then_some(terms)
    }
}
