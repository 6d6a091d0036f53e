//! The invariants that an order cuts (the i-rank of Amparore, Ciardo, Donatelli and Miner).
//!
//! The nodes of a level must remember a partial sum for each independent invariant that has places on both
//! sides of it. In a basis where no two invariants begin at the same place and no two end at the same place,
//! those are exactly the ones whose span covers the level. Arithmetic is modulo a prime: this is only advice.

use index_vec::IndexVec;
use itertools::{EitherOrBoth, Itertools};
use petrace_model::{HashMap, PlaceId};
use petrace_toolbox::linear::PlaceInvariant;

const PRIME: u64 = (1 << 31) - 1;

/// Sorted by position; no residue is zero.
pub type Row = Vec<(u32, u64)>;

/// The positions in each invariant of that basis. Where `allowance` runs out, spans are left longer.
pub fn shortest_supports(
    invariants: &[PlaceInvariant],
    positions: &IndexVec<PlaceId, Option<u32>>,
    allowance: &mut u64,
) -> Vec<Vec<u32>> {
    let row = |invariant: &PlaceInvariant| -> Row {
        let terms = invariant
            .weights
            .iter()
            .filter_map(|&(place, weight)| Some((positions[place]?, residue(weight.into())?)));
        terms.sorted_unstable().collect()
    };
    let mut rows = invariants.iter().map(row).collect_vec();
    // Each pass subtracts only rows that end sooner at the other side, so that no span grows.
    rows.sort_by_key(|row| row.last().map(|term| term.0));
    separate(&mut rows, |row| row.first(), allowance);
    rows.sort_by_key(|row| std::cmp::Reverse(row.first().map(|term| term.0)));
    separate(&mut rows, |row| row.last(), allowance);
    rows.into_iter().map(|row| row.into_iter().map(|term| term.0).collect()).collect()
}

/// `None` for zero.
pub fn residue(number: i128) -> Option<u64> {
    Some(number.rem_euclid(PRIME.into()) as u64).filter(|&residue| residue != 0)
}

/// Whether all of `rows` are combinations of `basis`, which is left simpler for the next call.
pub fn spans(basis: &mut Vec<Row>, rows: Vec<Row>, allowance: &mut u64) -> bool {
    let count = basis.len();
    *allowance = allowance.saturating_sub(count as u64);
    basis.extend(rows);
    separate(basis, |row| row.first(), allowance);
    basis.drain(count..).all(|row| row.is_empty())
}

/// Subtracts earlier rows from later ones until no two have their `end` at the same position.
fn separate(rows: &mut [Row], end: fn(&Row) -> Option<&(u32, u64)>, allowance: &mut u64) {
    let mut owners = HashMap::<u32, (usize, u64)>::default();
    for index in 0..rows.len() {
        while let Some(&(position, residue)) = end(&rows[index]) {
            let (owner, pivot) = *owners.entry(position).or_insert((index, residue));
            if owner == index || *allowance == 0 {
                break;
            }
            *allowance = allowance.saturating_sub((rows[index].len() + rows[owner].len()) as u64);
            rows[index] = combine(&rows[index], pivot, &rows[owner], PRIME - residue);
        }
    }
}

fn combine(one: &Row, one_factor: u64, other: &Row, other_factor: u64) -> Row {
    let terms = one.iter().merge_join_by(other, |left, right| left.0.cmp(&right.0)).map(|pair| match pair {
        EitherOrBoth::Left(left) => (left.0, left.1 * one_factor % PRIME),
        EitherOrBoth::Right(right) => (right.0, right.1 * other_factor % PRIME),
        EitherOrBoth::Both(left, right) => (left.0, (left.1 * one_factor + right.1 * other_factor) % PRIME),
    });
    terms.filter(|term| term.1 != 0).collect()
}
