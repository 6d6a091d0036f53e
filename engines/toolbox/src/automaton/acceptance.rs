//! Pruning by strongly connected components (after Somenzi and Bloem).
//!
//! A run ends up in one component, so only the marks within it count, and each component may have marks of
//! its own. States that accept nothing go, and those that plainly accept everything become one.

use index_vec::{IndexVec, index_vec};

use super::{AutomatonState, Cube, Draft, Edge, Guard, Marks, Strength, strongly_connected_components};

const MOST_SPLITS: u32 = 256;

type Components = IndexVec<AutomatonState, u32>;

impl Draft {
    pub(super) fn prune(&mut self) {
        let components = self.components();
        let strengths = self.strengths(&components);
        let distances = self.distances(|state| strengths[components[state] as usize] != Strength::Rejecting);
        self.redirect(|state| (distances[state] != u32::MAX).then_some(state));
        self.simplify_marks();
        self.merge_universal_states();
    }

    pub(super) fn components(&self) -> Components {
        self.components_along(|_, _| true)
    }

    pub(super) fn components_along(&self, follows: impl Fn(AutomatonState, &Edge) -> bool) -> Components {
        let targets = |state: usize| {
            let follows = &follows;
            self.edges[state]
                .iter()
                .filter(move |edge| follows(state.into(), edge))
                .map(|edge| edge.target.index())
        };
        strongly_connected_components(self.edges.len(), 0..self.edges.len(), targets).into()
    }

    /// The edges that stay within a component, each with its source.
    pub(super) fn inner_edges<'a>(
        &'a self,
        components: &'a Components,
    ) -> impl Iterator<Item = (AutomatonState, &'a Edge)> {
        let all = self
            .edges
            .iter_enumerated()
            .flat_map(|(state, edges)| edges.iter().map(move |edge| (state, edge)));
        all.filter(|(state, edge)| components[*state] == components[edge.target])
    }

    /// By component.
    pub(super) fn strengths(&self, components: &Components) -> Vec<Strength> {
        let mut on_some = vec![0; self.edges.len()];
        let mut strengths = vec![Strength::Terminal; self.edges.len()];
        for (state, edge) in self.inner_edges(components) {
            let component = components[state] as usize;
            on_some[component] |= edge.marks;
            let strength = match edge.guard.cubes() {
                _ if edge.marks != self.all_marks => Strength::Strong,
                [cube] if cube.support() == 0 && edge.target == state => Strength::Terminal,
                _ => Strength::Weak,
            };
            strengths[component] = strengths[component].max(strength);
        }
        let accepting =
            |(strength, marks)| if marks == self.all_marks { strength } else { Strength::Rejecting };
        strengths.into_iter().zip(on_some).map(accepting).collect()
    }

    /// For each component, the marks that some cycle lacks, less those that come with another mark.
    fn needed_marks(&self, components: &Components) -> Vec<Marks> {
        let mut needed = vec![0; self.edges.len()];
        for mark in bits(self.all_marks) {
            let unmarked = self.components_along(|_, edge| edge.marks & mark == 0);
            for (state, _) in self.inner_edges(&unmarked).filter(|(_, edge)| edge.marks & mark == 0) {
                needed[components[state] as usize] |= mark;
            }
        }
        for mark in bits(self.all_marks) {
            let mut companions = vec![Marks::MAX; self.edges.len()];
            for (state, edge) in self.inner_edges(components).filter(|(_, edge)| edge.marks & mark != 0) {
                companions[components[state] as usize] &= edge.marks;
            }
            for (needed, companions) in needed.iter_mut().zip(companions).filter(|each| *each.0 & mark != 0) {
                *needed &= !companions | mark;
            }
        }
        needed
    }

    fn simplify_marks(&mut self) {
        let components = self.components();
        let strengths = self.strengths(&components);
        let needed = self.needed_marks(&components);
        let accepting = |component: usize| strengths[component] != Strength::Rejecting;
        let counts =
            needed.iter().enumerate().filter(|each| accepting(each.0)).map(|each| each.1.count_ones());
        self.all_marks = Marks::MAX >> (Marks::BITS - counts.fold(1, u32::max));
        for (state, edges) in self.edges.iter_mut_enumerated() {
            for edge in edges {
                let component = components[edge.target] as usize;
                // Between components any marks will do: these let simulation find the most.
                let lacking = if components[state] as usize == component { !edge.marks } else { 0 };
                let lacking = bits(needed[component]).enumerate().filter(|each| each.1 & lacking != 0);
                let marks = lacking.fold(self.all_marks, |marks, (position, _)| marks & !(1 << position));
                edge.marks = if accepting(component) { marks } else { 0 };
            }
        }
    }

    fn merge_universal_states(&mut self) {
        let is_total = |state: AutomatonState, into: &IndexVec<_, bool>, marks: Marks| {
            let edges =
                self.edges[state].iter().filter(|edge| into[edge.target] && edge.marks & marks == marks);
            let cubes: Vec<_> = edges.flat_map(|edge| edge.guard.cubes()).copied().collect();
            Cube::default().is_covered_by(&cubes, &mut { MOST_SPLITS })
        };
        // First the states that can stay on fully marked edges whatever they read, then those that can
        // always get there.
        let mut universal = index_vec![true; self.edges.len()];
        for (from, marks) in [(true, self.all_marks), (false, 0)] {
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for state in self.edges.indices().rev() {
                    if universal[state] == from && is_total(state, &universal, marks) != from {
                        universal[state] = !from;
                        changed = true;
                    }
                }
            }
        }
        let sink = self.edges.next_idx();
        let guard = Guard::from_iter([Cube::default()]);
        self.edges.push(vec![Edge { guard, target: sink, marks: self.all_marks }]);
        universal.push(true);
        self.redirect(|state| Some(if universal[state] { sink } else { state }));
    }
}

pub(super) fn bits(marks: Marks) -> impl Iterator<Item = Marks> {
    (0..Marks::BITS - marks.leading_zeros()).map(|position| 1 << position).filter(move |bit| marks & bit != 0)
}
