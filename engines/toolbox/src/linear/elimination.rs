//! The integer solutions of a sparse homogeneous system, by Gaussian elimination without fractions.
//!
//! Short equations go first, which keeps the system sparse. Before all others go those in which one unknown
//! is alone with its sign: it is then a positive combination of the rest, so that the solutions tend to come
//! out non-negative (an observation of Colom and Silva's).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::{EitherOrBoth, Itertools};
use num_integer::Integer;

/// Non-zero entries, sorted by index. None is `i64::MIN`.
pub(super) type Vector = Vec<(usize, i64)>;

/// The work that is still allowed.
pub(super) struct Allowance(pub u64);

impl Allowance {
    pub fn spend(&mut self, work: usize) -> Option<()> {
        self.0 = self.0.checked_sub(work as u64)?;
        Some(())
    }
}

/// A basis of the solutions of `equation · y = 0`, or `None` if a number or the work grows too large.
pub(super) fn null_space(
    equations: Vec<Vector>,
    unknowns: usize,
    allowance: &mut Allowance,
) -> Option<Vec<Vector>> {
    let pivots = eliminate(equations, unknowns, allowance)?;
    let mut is_free = vec![true; unknowns];
    let mut mentioned_by = vec![Vec::new(); unknowns];
    for (step, pivot) in pivots.iter().enumerate() {
        is_free[pivot.unknown] = false;
        let others = pivot.equation.iter().filter(|entry| entry.0 != pivot.unknown);
        others.for_each(|&(unknown, factor)| mentioned_by[unknown].push((step, factor)));
    }
    let free = (0..unknowns).filter(|&unknown| is_free[unknown]);
    free.map(|unknown| substitute_back(unknown, &pivots, &mentioned_by, allowance)).collect()
}

/// An equation, solved for one unknown in terms of those eliminated later or never.
struct Pivot {
    unknown: usize,
    factor: i64,
    equation: Vector,
}

fn eliminate(mut equations: Vec<Vector>, unknowns: usize, allowance: &mut Allowance) -> Option<Vec<Pivot>> {
    // May list an equation twice, or one that the unknown has since left.
    let mut occurrences = vec![Vec::new(); unknowns];
    for (index, equation) in equations.iter().enumerate() {
        equation.iter().for_each(|entry| occurrences[entry.0].push(index));
    }
    let mut ranks: Vec<_> = equations.iter().map(rank).collect();
    let mut queue: BinaryHeap<_> = ranks.iter().copied().zip(0..).map(Reverse).collect();
    let mut pivots = Vec::new();
    while let Some(Reverse((queued_rank, index))) = queue.pop() {
        if queued_rank != ranks[index] {
            continue;
        }
        let equation = std::mem::take(&mut equations[index]);
        let positive = equation.iter().filter(|entry| entry.1 > 0).count();
        let alone = |factor: i64| if factor > 0 { positive == 1 } else { positive + 1 == equation.len() };
        let cost = |entry: &&(usize, i64)| (!alone(entry.1), entry.1.abs() != 1, occurrences[entry.0].len());
        let Some(&(unknown, factor)) = equation.iter().min_by_key(cost) else { continue };
        for other in std::mem::take(&mut occurrences[unknown]) {
            let Some(other_factor) = entry(&equations[other], unknown) else { continue };
            allowance.spend(equation.len() + equations[other].len())?;
            let newcomers = equation.iter().filter(|each| entry(&equations[other], each.0).is_none());
            newcomers.for_each(|each| occurrences[each.0].push(other));
            equations[other] = combine(&equations[other], factor, &equation, -other_factor)?;
            ranks[other] = rank(&equations[other]);
            queue.push(Reverse((ranks[other], other)));
        }
        pivots.push(Pivot { unknown, factor, equation });
    }
    Some(pivots)
}

/// Lower goes first.
fn rank(equation: &Vector) -> (u8, usize) {
    let positive = equation.iter().filter(|entry| entry.1 > 0).count();
    let class = match positive.min(equation.len() - positive) {
        1 => 0,
        0 if equation.len() <= 1 => 0,
        0 => 2,
        _ => 1,
    };
    (class, equation.len())
}

/// The solution in which `free` is the only free unknown that is not zero.
fn substitute_back(
    free: usize,
    pivots: &[Pivot],
    mentioned_by: &[Vec<(usize, i64)>],
    allowance: &mut Allowance,
) -> Option<Vector> {
    let mut solution = vec![(free, 1_i64)];
    // The terms of the equations still to solve, latest step first: a step, a factor, an entry of `solution`.
    let mut terms: BinaryHeap<_> =
        mentioned_by[free].iter().map(|&(step, factor)| (step, factor, 0)).collect();
    let mut sum = 0_i64;
    while let Some((step, factor, position)) = terms.pop() {
        allowance.spend(4)?;
        sum = sum.checked_sub(factor.checked_mul(solution[position].1)?).filter(|&sum| sum != i64::MIN)?;
        if sum == 0 || terms.peek().is_some_and(|next| next.0 == step) {
            continue;
        }
        let pivot = &pivots[step];
        let common = sum.gcd(&pivot.factor) * pivot.factor.signum();
        if common != pivot.factor {
            allowance.spend(solution.len())?;
            for (_, value) in &mut solution {
                *value = value.checked_mul(pivot.factor / common).filter(|&value| value != i64::MIN)?;
            }
        }
        terms
            .extend(mentioned_by[pivot.unknown].iter().map(|&(step, factor)| (step, factor, solution.len())));
        solution.push((pivot.unknown, std::mem::take(&mut sum) / common));
    }
    solution.sort_unstable();
    Some(solution)
}

pub(super) fn entry(vector: &Vector, index: usize) -> Option<i64> {
    vector.binary_search_by_key(&index, |entry| entry.0).ok().map(|position| vector[position].1)
}

/// `left * left_factor + right * right_factor`, divided by the common divisor of its entries.
pub(super) fn combine(left: &Vector, left_factor: i64, right: &Vector, right_factor: i64) -> Option<Vector> {
    let mut combined = Vec::with_capacity(left.len() + right.len());
    let mut divisor = 0;
    for pair in left.iter().merge_join_by(right, |one, other| one.0.cmp(&other.0)) {
        let (index, one, other) = match pair {
            EitherOrBoth::Left(one) => (one.0, one.1, 0),
            EitherOrBoth::Right(other) => (other.0, 0, other.1),
            EitherOrBoth::Both(one, other) => (one.0, one.1, other.1),
        };
        match one.checked_mul(left_factor)?.checked_add(other.checked_mul(right_factor)?)? {
            0 => {}
            i64::MIN => return None,
            value => {
                divisor = if divisor == 1 { 1 } else { value.gcd(&divisor) };
                combined.push((index, value));
            }
        }
    }
    if divisor > 1 {
        combined.iter_mut().for_each(|entry| entry.1 /= divisor);
    }
    Some(combined)
}
