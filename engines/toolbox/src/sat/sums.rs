//! Linear comparisons as decision diagrams (Eén and Sörensson), over numbers in the order encoding.
//!
//! The node `(level, slack)` says that the terms from `level` on add up to at most `slack`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Literal, Solver};

/// A positive weight on a number that counts its true digits.
struct Term {
    digits: Vec<Literal>,
    weight: i128,
}

/// `None` if the diagram has more than `most_nodes` nodes; no clause has then been added.
pub(super) fn at_most<'a>(
    solver: &mut Solver,
    numbers: impl Iterator<Item = (&'a [Literal], i64)>,
    mut limit: i128,
    most_nodes: usize,
) -> Option<Literal> {
    let mut terms = Vec::new();
    for (digits, factor) in numbers {
        let (mut digits, weight) = (digits.to_vec(), i128::from(factor).abs());
        if factor < 0 {
            // Count the digits that are false instead.
            limit = limit.checked_add(weight * digits.len() as i128)?;
            digits = digits.into_iter().rev().map(|digit| !digit).collect();
        }
        limit = limit
            .checked_sub(weight * digits.iter().filter(|&&digit| digit == Literal::TRUE).count() as i128)?;
        digits.retain(|&digit| digit != Literal::TRUE && digit != Literal::FALSE);
        terms.extend((!digits.is_empty()).then_some(Term { digits, weight }));
    }

    // Only a slack below the most that the remaining terms can add is a node; the others are constants.
    let mut most: i128 = terms.iter().map(Term::most).sum();
    let mut levels: Vec<BTreeSet<i128>> = Vec::new();
    let (mut slacks, mut nodes) = (BTreeSet::from([limit]), 0);
    for term in &terms {
        slacks.retain(|slack| (0..most).contains(slack));
        nodes += slacks.len() * term.digits.len();
        if nodes > most_nodes {
            return None;
        }
        let below = slacks.iter().flat_map(|&slack| term.choices(slack)).map(|choice| choice.1).collect();
        levels.push(std::mem::replace(&mut slacks, below));
        most -= term.most();
    }

    let node = |level: &BTreeMap<i128, Literal>, slack: i128| {
        level.get(&slack).copied().unwrap_or(Literal::constant(slack >= 0))
    };
    let mut below = BTreeMap::new();
    for (term, slacks) in terms.iter().zip(levels).rev() {
        let encode = |slack: i128| {
            let cases: Vec<Literal> =
                term.choices(slack).map(|(digit, rest)| solver.any([!digit, node(&below, rest)])).collect();
            (slack, solver.all(cases))
        };
        below = slacks.into_iter().map(encode).collect();
    }
    Some(node(&below, limit))
}

impl Term {
    fn most(&self) -> i128 {
        self.weight * self.digits.len() as i128
    }

    /// For each value from zero up: the literal for "at least this value", and the slack that it leaves.
    fn choices(&self, slack: i128) -> impl Iterator<Item = (Literal, i128)> {
        let at_least = std::iter::once(Literal::TRUE).chain(self.digits.iter().copied());
        at_least.zip(0..).map(move |(digit, value)| (digit, slack - self.weight * value))
    }
}
