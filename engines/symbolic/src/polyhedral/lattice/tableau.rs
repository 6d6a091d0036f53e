//! The invariants, solved for a *basis* of coordinates in whole numbers (Edmonds' and Bareiss' pivoting).
//!
//! Row `i` says that `divisor` times the coordinate `basis[i]`, plus its other entries times their coordinates,
//! is the same in every point.

use petrace_contract::Stop;

use super::region::modest;

/// A set of coordinates, a bit for each.
pub type Columns = u64;

pub fn members(mut columns: Columns) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (columns != 0).then(|| columns.trailing_zeros() as usize)?;
        columns &= columns - 1;
        Some(lowest)
    })
}

#[derive(Clone)]
pub struct Tableau {
    pub rows: Vec<Vec<i64>>,
    pub basis: Vec<usize>,
    /// Positive.
    pub divisor: i64,
}

impl Tableau {
    /// Solves for some of the `free` coordinates. Also gives the rows that turn out to have none of those.
    pub fn new(invariants: &[Vec<i64>], free: Columns) -> Result<(Self, Vec<Vec<i64>>), Stop> {
        let mut tableau = Self { rows: invariants.to_vec(), basis: vec![0; invariants.len()], divisor: 1 };
        let mut others = Vec::new();
        for row in (0..invariants.len()).rev() {
            let entries = &tableau.rows[row];
            match members(free)
                .filter(|&column| entries[column] != 0)
                .min_by_key(|&column| entries[column].abs())
            {
                Some(column) => tableau = tableau.pivot(row, column)?,
                None => {
                    others.push(tableau.rows.remove(row));
                    tableau.basis.remove(row);
                }
            }
        }
        Ok((tableau, others))
    }

    pub fn basic(&self) -> Columns {
        self.basis.iter().map(|column| 1 << column).sum()
    }

    /// Every entry stays a minor of the invariants, so the divisions leave nothing over.
    pub fn pivot(&self, row: usize, column: usize) -> Result<Self, Stop> {
        let sign = self.rows[row][column].signum();
        let pivot_row: Vec<i64> = self.rows[row].iter().map(|entry| entry * sign).collect();
        let divisor = pivot_row[column];
        let mut rows = self.rows.clone();
        for entries in &mut rows {
            let factor = i128::from(entries[column]);
            for (entry, &other) in entries.iter_mut().zip(&pivot_row) {
                let scaled = i128::from(*entry) * i128::from(divisor) - factor * i128::from(other);
                *entry = modest(if self.divisor == 1 { scaled } else { scaled / i128::from(self.divisor) })?;
            }
        }
        rows[row] = pivot_row;
        let mut basis = self.basis.clone();
        basis[row] = column;
        Ok(Self { rows, basis, divisor })
    }
}
