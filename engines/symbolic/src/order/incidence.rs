//! The graph that the sweeping heuristics walk. Ties are vertices too, so it stays as small as the net.

use super::hypergraph::{Hypergraph, Sequence, Variable};

pub struct Incidence {
    variable_count: usize,
    /// The variables come first, and then the ties. Each list begins with the vertices of least degree.
    pub neighbours: Vec<Vec<usize>>,
    is_reached: Vec<bool>,
}

/// A connected component, as seen from a vertex on its rim.
pub struct View {
    /// Nearest first, with the distances.
    pub vertices: Vec<(usize, i64)>,
    /// One of the furthest.
    pub opposite: usize,
}

impl Incidence {
    pub fn new(graph: &Hypergraph) -> Self {
        let variable_count = graph.sizes.len();
        let ties_of = |ties: &Vec<usize>| ties.iter().map(|tie| variable_count + tie).collect();
        let members = graph.ties.iter().map(|tie| tie.members.iter().map(|member| member.index()).collect());
        let mut neighbours: Vec<Vec<usize>> = graph.incident.iter().map(ties_of).chain(members).collect();
        let degrees: Vec<_> = neighbours.iter().map(Vec::len).collect();
        neighbours.iter_mut().for_each(|list| list.sort_by_key(|&vertex| degrees[vertex]));
        Self { variable_count, is_reached: vec![false; neighbours.len()], neighbours }
    }

    pub fn components(&mut self) -> Vec<View> {
        let (mut views, mut is_seen) = (Vec::new(), vec![false; self.neighbours.len()]);
        for member in 0..self.variable_count {
            if !is_seen[member] {
                let view = self.view_from_rim(member);
                view.vertices.iter().for_each(|&(vertex, _)| is_seen[vertex] = true);
                views.push(view);
            }
        }
        views
    }

    /// The variables among these vertices.
    pub fn sequence(&self, vertices: impl IntoIterator<Item = usize>) -> Sequence {
        vertices.into_iter().filter(|&vertex| vertex < self.variable_count).map(Variable::new).collect()
    }

    /// Crosses the component back and forth while that gets longer (George and Liu).
    fn view_from_rim(&mut self, member: usize) -> View {
        let (mut root, mut depth) = (member, -1);
        loop {
            let vertices = self.breadth_first(root);
            let furthest = vertices.last().map_or(0, |last| last.1);
            let rim = vertices.iter().filter(|each| each.1 == furthest).map(|each| each.0);
            let opposite = rim.min_by_key(|&vertex| self.neighbours[vertex].len()).unwrap_or(root);
            if furthest <= depth {
                return View { vertices, opposite };
            }
            (root, depth) = (opposite, furthest);
        }
    }

    fn breadth_first(&mut self, root: usize) -> Vec<(usize, i64)> {
        let (mut reached, mut next) = (vec![(root, 0)], 0);
        self.is_reached[root] = true;
        while let Some(&(vertex, distance)) = reached.get(next) {
            next += 1;
            for &neighbour in &self.neighbours[vertex] {
                if !std::mem::replace(&mut self.is_reached[neighbour], true) {
                    reached.push((neighbour, distance + 1));
                }
            }
        }
        reached.iter().for_each(|&(vertex, _)| self.is_reached[vertex] = false);
        reached
    }
}
