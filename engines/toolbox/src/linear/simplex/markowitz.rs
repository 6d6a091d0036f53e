//! LU decomposition of a sparse matrix, with pivots chosen to keep it sparse (Markowitz).
//!
//! The bases of a state equation are nearly triangular, so most of the work is to peel off the columns that
//! have a single entry.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::lines::Lines;
use super::scatter::NEGLIGIBLE;

/// A pivot is at least this share of the largest entry in its column.
const STABILITY: f64 = 0.1;
const SMALLEST_PIVOT: f64 = 1e-10;

/// One entry for each step of the elimination. Indices are those of the original matrix.
#[derive(Default)]
pub struct Decomposition {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
    pub pivots: Vec<f64>,
    /// The multiples of the pivot's row that were subtracted from other rows.
    pub lower: Lines,
    /// The rest of the pivot's row.
    pub upper: Lines,
    pub work: usize,
}

impl Decomposition {
    /// `None` if the square matrix with these columns is singular.
    pub fn of(columns: &Lines) -> Option<Self> {
        let rows = columns.transposed();
        let size = columns.line_count();
        let mut decomposition = Self { work: 12 * (size + columns.entry_count()), ..Self::default() };
        let mut counts: Vec<usize> = (0..size).map(|column| columns.line(column).len()).collect();
        let mut singletons: Vec<usize> = (0..size).filter(|&column| counts[column] == 1).collect();
        let mut is_peeled = vec![false; size];
        while let Some(column) = singletons.pop() {
            let &(row, pivot) = columns.line(column).iter().find(|entry| !is_peeled[entry.0])?;
            is_peeled[row] = true;
            for &(other, _) in rows.line(row) {
                counts[other] -= 1;
                if counts[other] == 1 {
                    singletons.push(other);
                }
            }
            decomposition.record(row, column, pivot, rows.line(row));
            decomposition.lower.push([]);
        }
        if decomposition.rows.len() < size {
            decomposition.eliminate(&rows, &is_peeled)?;
        }
        (decomposition.rows.len() == size).then_some(decomposition)
    }

    fn record(&mut self, row: usize, column: usize, pivot: f64, entries: &[(usize, f64)]) {
        self.rows.push(row);
        self.columns.push(column);
        self.pivots.push(pivot);
        self.upper.push(entries.iter().copied().filter(|entry| entry.0 != column));
    }

    fn eliminate(&mut self, all_rows: &Lines, is_peeled: &[bool]) -> Option<()> {
        let mut nucleus = Nucleus::new(all_rows, is_peeled);
        let mut multiples = Vec::new();
        while let Some((row, column)) = nucleus.choose_pivot() {
            let pivot = Some(nucleus.entry(row, column)).filter(|pivot| pivot.abs() > SMALLEST_PIVOT)?;
            let pivot_row = std::mem::take(&mut nucleus.rows[row]);
            self.record(row, column, pivot, &pivot_row);
            for other in std::mem::take(&mut nucleus.columns[column]) {
                if other != row {
                    let multiple = nucleus.entry(other, column) / pivot;
                    self.work += 16 + 3 * (pivot_row.len() + nucleus.rows[other].len());
                    nucleus.subtract(other, multiple, &pivot_row, column);
                    multiples.push((other, multiple));
                }
            }
            self.lower.push(multiples.drain(..));
            for &(other, _) in pivot_row.iter().filter(|entry| entry.0 != column) {
                nucleus.columns[other].retain(|&each| each != row);
                nucleus.shortest_columns.push(Reverse((nucleus.columns[other].len(), other)));
            }
            self.work += 64 * pivot_row.len();
        }
        Some(())
    }
}

/// The part of the matrix that is still to be eliminated.
struct Nucleus {
    rows: Vec<Vec<(usize, f64)>>,
    /// The rows in which each column has an entry.
    columns: Vec<Vec<usize>>,
    singleton_rows: Vec<usize>,
    /// Lengths and columns; stale where the length has changed since.
    shortest_columns: BinaryHeap<Reverse<(usize, usize)>>,
    /// Zero between uses.
    scratch: Vec<f64>,
}

impl Nucleus {
    fn new(all_rows: &Lines, is_peeled: &[bool]) -> Self {
        let size = is_peeled.len();
        let (mut rows, mut columns) = (vec![Vec::new(); size], vec![Vec::new(); size]);
        for row in (0..size).filter(|&row| !is_peeled[row]) {
            rows[row] = all_rows.line(row).to_vec();
            rows[row].iter().for_each(|entry| columns[entry.0].push(row));
        }
        let singleton_rows = (0..size).filter(|&row| rows[row].len() == 1).collect();
        let shortest_columns = columns.iter().map(Vec::len).zip(0..).filter(|each| each.0 > 0).map(Reverse);
        let shortest_columns = shortest_columns.collect();
        Self { rows, columns, singleton_rows, shortest_columns, scratch: vec![0.0; size] }
    }

    fn entry(&self, row: usize, column: usize) -> f64 {
        self.rows[row].iter().find(|entry| entry.0 == column).map_or(0.0, |entry| entry.1)
    }

    fn choose_pivot(&mut self) -> Option<(usize, usize)> {
        while let Some(row) = self.singleton_rows.pop() {
            if let [(column, _)] = self.rows[row][..] {
                return Some((row, column));
            }
        }
        let column = loop {
            let Reverse((length, column)) = self.shortest_columns.pop()?;
            if length > 0 && length == self.columns[column].len() {
                break column;
            }
        };
        let sizes = self.columns[column].iter().map(|&row| (row, self.entry(row, column).abs()));
        let largest = sizes.clone().map(|each| each.1).fold(0.0, f64::max);
        let stable = sizes.filter(|each| each.1 >= STABILITY * largest).map(|each| each.0);
        Some((stable.min_by_key(|&row| self.rows[row].len())?, column))
    }

    fn subtract(&mut self, row: usize, multiple: f64, pivot_row: &[(usize, f64)], pivot_column: usize) {
        let Self { rows, columns, scratch, .. } = self;
        pivot_row.iter().for_each(|&(column, value)| scratch[column] = -multiple * value);
        rows[row].retain_mut(|(column, value)| {
            *value += std::mem::take(&mut scratch[*column]);
            let stays = *column != pivot_column && value.abs() > NEGLIGIBLE;
            if !stays {
                columns[*column].retain(|&each| each != row);
            }
            stays
        });
        for &(column, _) in pivot_row {
            let fill = std::mem::take(&mut scratch[column]);
            if fill.abs() > NEGLIGIBLE {
                rows[row].push((column, fill));
                columns[column].push(row);
            }
        }
        if rows[row].len() == 1 {
            self.singleton_rows.push(row);
        }
    }
}
