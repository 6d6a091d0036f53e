//! The Boolean content of linear constraints, such as that a one-token invariant has one marked place.
//!
//! Unit propagation over these clauses settles in microseconds what takes the simplex method many pivots.

use super::formulas::Meaning;
use super::{Atom, Literal, Solver, Variable};

impl Solver {
    /// Takes note of a sum that the constraints already keep at most `limit`.
    pub fn note_at_most(&mut self, terms: &[(Variable, i128)], limit: i128) -> Option<()> {
        let least = |solver: &Self, term: &(Variable, i128)| solver.range(term.0).least_times(term.1);
        let room = terms.iter().try_fold(limit, |room, term| room.checked_sub(least(self, term)?))?;
        let mut rivals = Vec::new();
        for &(variable, weight) in terms {
            let range = self.range(variable);
            // Only sums are worth the atoms: formulas seldom speak of the other variables.
            if self.domains[variable].is_sum && weight.saturating_abs() > room / 2 {
                let is_raised = match weight > 0 {
                    true => self.at_least(variable, range.least?.checked_add(1)?),
                    false => self.at_most(variable, range.most?.checked_sub(1)?),
                };
                rivals.extend(Some(is_raised.0).filter(|&rival| rival != Literal::FALSE));
            }
        }
        self.allow_at_most_one(&rivals);
        Some(())
    }

    /// Takes note of atoms on distinct variables, of which the constraints already imply one.
    pub fn note_any(&mut self, atoms: impl IntoIterator<Item = Atom>) {
        let clause: Vec<_> = atoms.into_iter().map(Literal::from).collect();
        if !clause.contains(&Literal::TRUE) {
            self.trail.add_clause(clause);
        }
    }

    /// Sinz's sequential encoding: a new proposition for each prefix says that one of its members is true.
    fn allow_at_most_one(&mut self, rivals: &[Literal]) {
        let Some((&first, others)) = rivals.split_first() else { return };
        let mut earlier = first;
        for (index, &rival) in others.iter().enumerate() {
            self.trail.add_clause(vec![earlier.negated(), rival.negated()]);
            if index + 1 < others.len() {
                let so_far = self.proposition(Meaning::Auxiliary);
                self.trail.add_clause(vec![earlier.negated(), so_far]);
                self.trail.add_clause(vec![rival.negated(), so_far]);
                earlier = so_far;
            }
        }
    }
}
