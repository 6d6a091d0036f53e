//! The net as the ordering heuristics see it: variables, and for each transition the variables that it ties.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::PlaceId;

use crate::rules::Rules;

index_vec::define_index_type! {
    pub struct Variable = u32;
}

/// Each variable once, from the bottom level up.
pub type Sequence = Vec<Variable>;
pub type Positions = IndexVec<Variable, u32>;

pub struct Hypergraph {
    pub variables: IndexVec<Variable, Vec<PlaceId>>,
    /// Distinct, and of at least two variables each.
    pub ties: Vec<Vec<Variable>>,
}

impl Hypergraph {
    /// `variables` hold each place that is not constant.
    pub fn new(rules: &Rules, variables: IndexVec<Variable, Vec<PlaceId>>) -> Self {
        let mut owners: IndexVec<PlaceId, _> = index_vec![Variable::new(0); rules.is_constant.len()];
        for (variable, places) in variables.iter_enumerated() {
            places.iter().for_each(|&place| owners[place] = variable);
        }
        let tied = rules.changing().map(|effects| {
            effects.iter().map(|effect| owners[effect.change.place]).sorted_unstable().dedup().collect_vec()
        });
        Self { variables, ties: tied.filter(|tie| tie.len() > 1).sorted_unstable().dedup().collect() }
    }

    /// The work of one pass over it.
    pub fn size(&self) -> u64 {
        (self.variables.len() + self.ties.iter().map(Vec::len).sum::<usize>()) as u64
    }

    /// The lowest and the highest position of each tie.
    pub fn extents(&self, sequence: &[Variable]) -> impl Iterator<Item = (u64, u64)> {
        let positions = positions(sequence);
        self.ties.iter().map(move |tie| {
            let ends = tie.iter().map(|&variable| u64::from(positions[variable]));
            ends.fold((u64::MAX, 0), |(low, high), position| (low.min(position), high.max(position)))
        })
    }

    pub fn total_span(&self, sequence: &[Variable]) -> u64 {
        self.extents(sequence).map(|(low, high)| high - low).sum()
    }
}

pub fn positions(sequence: &[Variable]) -> Positions {
    let mut positions = index_vec![0; sequence.len()];
    (0..).zip(sequence).for_each(|(position, &variable)| positions[variable] = position);
    positions
}
