//! A condition as arcs. A *cube* gives some cells a window of counts each, which is what read and inhibitor arcs
//! can test. The cubes come from Shannon's expansion, after the literals that the condition forces.

use std::collections::BTreeMap;

use itertools::Itertools;
use petrace_contract::Stop;
use petrace_model::{Condition, Connection, PlaceId, Tokens, Window};
use petrace_toolbox::constant_folding::fold;

use super::budget::Budget;
use super::cells::threshold;
use crate::rewrite::signed;

/// For each atom of a condition that is simplified.
const STEPS_TO_FOLD: usize = 4;

#[derive(Clone, Default)]
pub struct Cube(BTreeMap<PlaceId, Window>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cover {
    /// No marking is in two cubes, so that no edge is counted twice.
    Disjoint,
    /// Alternatives need no inhibitor arcs to keep them apart.
    Overlapping,
}

impl Cube {
    fn window(&self, cell: PlaceId) -> Window {
        self.0.get(&cell).copied().unwrap_or(Window { least: 0, most: Tokens::MAX })
    }

    fn truth(&self, atom: &Condition) -> Option<bool> {
        let (cell, limit) = threshold(atom)?;
        let Window { least, most } = self.window(cell);
        (i128::from(most) <= limit || i128::from(least) > limit).then_some(i128::from(most) <= limit)
    }

    /// The threshold is one that some count meets, and some does not. `None` if no marking is left.
    fn assuming(mut self, (cell, limit): (PlaceId, i128), truth: bool) -> Option<Self> {
        let (mut window, limit) = (self.window(cell), Tokens::try_from(limit).ok()?);
        if truth {
            window.most = window.most.min(limit);
        } else {
            window.least = window.least.max(limit + 1);
        }
        self.0.insert(cell, window);
        (!window.is_empty()).then_some(self)
    }

    pub fn arcs(&self) -> impl Iterator<Item = Connection> {
        self.0.iter().map(|(&cell, window)| Connection {
            read: window.least,
            inhibit: window.most.checked_add(1),
            ..Connection::to(cell)
        })
    }
}

pub fn cubes(condition: Condition, cover: Cover, budget: &mut Budget) -> Result<Vec<Cube>, Stop> {
    let (mut cubes, mut pending) = (Vec::new(), vec![(Cube::default(), condition)]);
    while let Some((cube, rest)) = pending.pop() {
        budget.spend(STEPS_TO_FOLD * (rest.atoms().count() + cube.0.len()))?;
        let mut conjuncts = match signed(&fold(&rest, |atom| cube.truth(atom)), true) {
            Condition::Constant(truth) => {
                cubes.extend(truth.then_some(cube));
                continue;
            }
            Condition::And(operands) => operands,
            other => vec![other],
        };
        let forced = conjuncts.iter().filter_map(literal).collect_vec();
        if !forced.is_empty() {
            let narrowed =
                forced.into_iter().try_fold(cube, |cube, (atom, truth)| cube.assuming(atom, truth));
            pending.extend(narrowed.map(|cube| (cube, Condition::all(conjuncts))));
        } else if cover == Cover::Overlapping
            && let Some(Condition::Or(choices)) = conjuncts.pop_if(|last| matches!(last, Condition::Or(_)))
        {
            let with = |choice| Condition::all(conjuncts.iter().cloned().chain([choice]));
            pending.extend(choices.into_iter().map(|choice| (cube.clone(), with(choice))));
        } else {
            let rest = Condition::all(conjuncts);
            let atom =
                most_telling(&rest).ok_or_else(|| Stop::declined("no arc can test what it compares"))?;
            let halves = [false, true].into_iter().filter_map(|truth| cube.clone().assuming(atom, truth));
            pending.extend(halves.map(|half| (half, rest.clone())));
        }
    }
    Ok(cubes)
}

fn literal(condition: &Condition) -> Option<((PlaceId, i128), bool)> {
    match condition {
        Condition::Not(atom) => Some((threshold(atom)?, false)),
        atom => Some((threshold(atom)?, true)),
    }
}

/// The highest threshold of the cell that is tested most often.
fn most_telling(condition: &Condition) -> Option<(PlaceId, i128)> {
    let atoms = condition.atoms().filter_map(threshold).sorted_unstable().collect_vec();
    atoms.chunk_by(|one, other| one.0 == other.0).max_by_key(|alike| alike.len())?.last().copied()
}
