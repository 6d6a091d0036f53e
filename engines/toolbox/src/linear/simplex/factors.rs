//! The inverse of the basis: LU factors, followed by one elementary matrix for each pivot since.
//!
//! The basis is kept in the order of the elimination, so that a *position* in it is also a step.

use super::lines::Lines;
use super::markowitz::Decomposition;
use super::scatter::{NEGLIGIBLE, Scatter};

#[derive(Clone, Default)]
pub struct Factors {
    pub position_of_row: Vec<usize>,
    pub row_of_position: Vec<usize>,
    diagonal: Vec<f64>,
    lower_columns: Lines,
    lower_rows: Lines,
    upper_columns: Lines,
    upper_rows: Lines,
    /// For each update, the position and the pivot; the rest of its column is in `update_columns`.
    updates: Vec<(usize, f64)>,
    update_columns: Lines,
    decomposition_work: usize,
    update_work: usize,
}

impl Factors {
    /// Also returns the columns in their new order.
    pub fn new(decomposition: Decomposition) -> (Self, Vec<usize>) {
        let Decomposition { rows, columns, pivots, mut lower, mut upper, work } = decomposition;
        let position_of_row = inverse(&rows);
        lower.renumber(&position_of_row);
        upper.renumber(&inverse(&columns));
        let factors = Self {
            position_of_row,
            row_of_position: rows,
            diagonal: pivots,
            lower_rows: lower.transposed(),
            lower_columns: lower,
            upper_columns: upper.transposed(),
            upper_rows: upper,
            decomposition_work: work,
            ..Self::default()
        };
        (factors, columns)
    }

    /// Whether the updates have cost as much as a new decomposition would.
    pub fn are_worn(&self) -> bool {
        self.update_work > 2 * self.decomposition_work + 2000
    }

    pub fn are_fresh(&self) -> bool {
        self.updates.is_empty()
    }

    /// Replaces the column at `position` by one for which [`Self::solve`] gave `solved`.
    pub fn update(&mut self, position: usize, pivot: f64, solved: &[(usize, f64)]) {
        self.updates.push((position, pivot));
        self.update_columns.push(solved.iter().copied().filter(|entry| entry.0 != position));
    }

    /// Multiplies by the inverse from the left, and returns the work done.
    pub fn solve(&mut self, vector: &mut Scatter) -> usize {
        let work = self.substitute(vector, &self.lower_columns, &self.upper_columns, false);
        let mut update_work = self.updates.len();
        for (update, &(position, pivot)) in self.updates.iter().enumerate() {
            if vector.get(position) != 0.0 {
                update_work += push_on(vector, position, pivot, self.update_columns.line(update));
            }
        }
        self.update_work += update_work;
        work + update_work
    }

    /// Multiplies by the inverse from the right, and returns the work done.
    pub fn solve_transposed(&mut self, vector: &mut Scatter) -> usize {
        for (update, &(position, pivot)) in self.updates.iter().enumerate().rev() {
            let column = self.update_columns.line(update);
            let product: f64 = column.iter().map(|&(index, value)| value * vector.get(index)).sum();
            if product != 0.0 {
                vector.add(position, -product);
            }
            vector.divide(position, pivot);
        }
        let update_work = self.updates.len() + self.update_columns.entry_count() / 2;
        self.update_work += update_work;
        update_work + self.substitute(vector, &self.upper_rows, &self.lower_rows, true)
    }

    fn substitute(&self, vector: &mut Scatter, forward: &Lines, backward: &Lines, transposed: bool) -> usize {
        let divisor = |position: usize, is_upper: bool| if is_upper { self.diagonal[position] } else { 1.0 };
        let mut work = self.diagonal.len() / 64;
        let mut edge = 0;
        while let Some(position) = vector.first_from(edge) {
            work += push_on(vector, position, divisor(position, transposed), forward.line(position));
            edge = position + 1;
        }
        while let Some(position) = vector.last_before(edge) {
            work += push_on(vector, position, divisor(position, !transposed), backward.line(position));
            edge = position;
        }
        work
    }
}

/// Settles one entry, and subtracts its share from those that depend on it.
#[inline]
fn push_on(vector: &mut Scatter, position: usize, divisor: f64, dependents: &[(usize, f64)]) -> usize {
    if vector.get(position).abs() <= NEGLIGIBLE {
        return 1;
    }
    let value = vector.divide(position, divisor);
    dependents.iter().for_each(|&(index, factor)| vector.add(index, -factor * value));
    3 + dependents.len()
}

fn inverse(permutation: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; permutation.len()];
    permutation.iter().enumerate().for_each(|(index, &image)| inverse[image] = index);
    inverse
}
