//! The net as the ordering heuristics see it: variables, and ties between those that should lie close.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;

index_vec::define_index_type! {
    pub struct Variable = u32;
}

/// Each variable once, from the bottom level up.
pub type Sequence = Vec<Variable>;
pub type Positions = IndexVec<Variable, u32>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tie {
    /// Sorted and distinct.
    pub members: Vec<Variable>,
    pub weight: i64,
}

impl Tie {
    pub fn new(members: impl IntoIterator<Item = Variable>, weight: i64) -> Self {
        Self { members: members.into_iter().sorted_unstable().dedup().collect(), weight }
    }
}

pub struct Hypergraph {
    /// How many levels each vertex stands for.
    pub sizes: IndexVec<Variable, i64>,
    /// Distinct, and of at least two members each.
    pub ties: Vec<Tie>,
    /// For each vertex, the positions of its ties.
    pub incident: IndexVec<Variable, Vec<usize>>,
}

impl Hypergraph {
    /// Ties with the same members add up.
    pub fn new(sizes: IndexVec<Variable, i64>, ties: impl IntoIterator<Item = Tie>) -> Self {
        let ties = ties.into_iter().filter(|tie| tie.members.len() > 1).sorted_unstable();
        let add = |one: Tie, other: Tie| match one.members == other.members {
            true => Ok(Tie { weight: one.weight + other.weight, ..one }),
            false => Err((one, other)),
        };
        let ties = ties.coalesce(add).collect_vec();
        let mut incident = index_vec![Vec::new(); sizes.len()];
        for (position, tie) in ties.iter().enumerate() {
            tie.members.iter().for_each(|&member| incident[member].push(position));
        }
        Self { sizes, ties, incident }
    }

    /// The work of one pass over it.
    pub fn size(&self) -> u64 {
        (self.sizes.len() + self.ties.iter().map(|tie| tie.members.len()).sum::<usize>()) as u64
    }

    /// The weight, the lowest and the highest position of each tie.
    pub fn extents(&self, sequence: &[Variable]) -> impl Iterator<Item = (i64, u32, u32)> {
        let positions = positions(sequence);
        self.ties.iter().map(move |tie| {
            let ends = tie.members.iter().map(|&member| positions[member]);
            let (low, high) = ends.fold((u32::MAX, 0), |(low, high), each| (low.min(each), high.max(each)));
            (tie.weight, low, high)
        })
    }

    pub fn total_span(&self, sequence: &[Variable]) -> i64 {
        self.extents(sequence).map(|(weight, low, high)| weight * i64::from(high - low)).sum()
    }

    /// A tie for each vertex, with all that shares a tie with it. Their spans add up to the vertices that each
    /// cut has on its border, however many transitions put them there.
    pub fn neighbourhoods(&self, weight: i64) -> impl Iterator<Item = Tie> {
        self.incident.iter().map(move |ties| {
            Tie::new(ties.iter().flat_map(|&tie| self.ties[tie].members.iter().copied()), weight)
        })
    }
}

pub fn positions(sequence: &[Variable]) -> Positions {
    let mut positions = index_vec![0; sequence.len()];
    (0..).zip(sequence).for_each(|(position, &variable)| positions[variable] = position);
    positions
}
