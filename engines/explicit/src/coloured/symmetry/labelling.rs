//! Canonical labelling by individualisation and refinement, after McKay, with the order of the automorphism
//! group.
//!
//! Where refinement leaves a block of vertices, each is singled out in turn, and the least form below wins. Two
//! vertices that lead to the same form are in one orbit, so only one of each orbit is explored; the group's order
//! is the product of the winners' orbits. A block of twins needs no choice at all, since every order of it gives
//! the same form. That is the usual case, and then there is no search.

use index_vec::IndexVec;
use petrace_model::HashMap;

use super::relation::{Partition, Relation, Vertex};

/// The relation with its vertices renamed by their places in a line.
#[derive(Clone)]
pub struct Leaf<Form> {
    pub form: Form,
    line: Vec<Vertex>,
}

/// What lies below a partition.
pub struct Labelling<Form> {
    pub least: Leaf<Form>,
    /// The number of automorphisms that keep the partition is the product of these.
    pub order: Vec<u64>,
    /// The leaf that [`Labeller::first_leaf`] gives, unless there is but one.
    first: Option<Leaf<Form>>,
    orbits: Orbits,
}

/// Union-find over vertices. It is empty where no search has found any.
#[derive(Clone, Default)]
struct Orbits(IndexVec<Vertex, Vertex>);

pub struct Labeller<'a, Rename> {
    pub relation: &'a Relation,
    pub twins: &'a IndexVec<Vertex, Vertex>,
    /// Gives the form for a line. Equal forms must mean equal renamed relations.
    pub rename: Rename,
}

impl Orbits {
    fn find(&mut self, mut vertex: Vertex) -> Vertex {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }

    fn unite(&mut self, pairs: impl Iterator<Item = (Vertex, Vertex)>) {
        for (one, other) in pairs {
            let (one, other) = (self.find(one), self.find(other));
            self.0[one] = other;
        }
    }

    /// If the leaves have one form, takes in the automorphism that maps one to the other.
    fn identify<Form: Eq>(&mut self, one: &Leaf<Form>, other: &Leaf<Form>) -> bool {
        let is_same = one.form == other.form;
        if is_same {
            self.unite(one.line.iter().copied().zip(other.line.iter().copied()));
        }
        is_same
    }
}

impl<Form> Labelling<Form> {
    fn first(&self) -> &Leaf<Form> {
        self.first.as_ref().unwrap_or(&self.least)
    }
}

impl<Form: Clone + Ord, Rename: Fn(&[Vertex]) -> Form> Labeller<'_, Rename> {
    /// The partition must be refined.
    pub fn label(&self, partition: Partition) -> Labelling<Form> {
        let Some(block) = self.undecided(&partition) else {
            let order = partition.blocks().flat_map(|block| 2..=block.len() as u64).collect();
            return Labelling { least: self.leaf(partition), order, first: None, orbits: Orbits::default() };
        };
        let mut orbits = self.twins_within(&partition);
        let below = |vertex| partition.single_out(vertex, self.relation);
        let explore = |vertex, orbits: &mut Orbits| {
            let labelling = self.label(below(vertex));
            orbits.unite(labelling.orbits.0.iter_enumerated().map(|(vertex, &parent)| (vertex, parent)));
            (vertex, labelling)
        };
        let mut explored = vec![explore(block[0], &mut orbits)];
        for &vertex in &block[1..] {
            if explored.iter().any(|known| orbits.find(known.0) == orbits.find(vertex)) {
                continue;
            }
            let glimpse = self.first_leaf(below(vertex));
            if explored.iter().any(|known| orbits.identify(known.1.first(), &glimpse)) {
                continue;
            }
            let new = explore(vertex, &mut orbits);
            if !explored.iter().any(|known| orbits.identify(&known.1.least, &new.1.least)) {
                explored.push(new);
            }
        }
        let first = Some(explored[0].1.first().clone());
        let best = (0..explored.len()).min_by_key(|&each| &explored[each].1.least.form).unwrap_or(0);
        let (winner, Labelling { least, mut order, .. }) = explored.swap_remove(best);
        order.push(block.iter().filter(|&&each| orbits.find(each) == orbits.find(winner)).count() as u64);
        Labelling { least, order, first, orbits }
    }

    /// The first block whose order matters.
    fn undecided<'p>(&self, partition: &'p Partition) -> Option<&'p [Vertex]> {
        partition.blocks().find(|block| block.iter().any(|&each| self.twins[each] != self.twins[block[0]]))
    }

    /// Twins that share a block: one that has been singled out may no longer move.
    fn twins_within(&self, partition: &Partition) -> Orbits {
        let mut orbits = Orbits(self.twins.indices().collect());
        for block in partition.blocks() {
            let mut leaders = HashMap::default();
            block.iter().for_each(|&each| orbits.0[each] = *leaders.entry(self.twins[each]).or_insert(each));
        }
        orbits
    }

    fn first_leaf(&self, mut partition: Partition) -> Leaf<Form> {
        while let Some(block) = self.undecided(&partition) {
            partition = partition.single_out(block[0], self.relation);
        }
        self.leaf(partition)
    }

    fn leaf(&self, partition: Partition) -> Leaf<Form> {
        Leaf { form: (self.rename)(&partition.line), line: partition.line }
    }
}
