//! Sloan's profile reduction, which Meijer and van de Pol brought to decision diagrams.
//!
//! It sweeps the graph from one end to the other, always numbering the vertex that widens the front least
//! and lies furthest from the end. Ties are vertices too, so the graph stays as small as the net.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hypergraph::{Hypergraph, Sequence, Variable};

/// Widening the front by one vertex weighs as much as this many steps of distance from the end.
const FRONT: i64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unseen,
    /// Next to the front.
    Queued,
    InFront,
    Numbered,
}

struct Sweep {
    /// The variables come first, and then the ties.
    neighbours: Vec<Vec<usize>>,
    is_reached: Vec<bool>,
    statuses: Vec<Status>,
    priorities: Vec<i64>,
    queue: BinaryHeap<(i64, Reverse<usize>)>,
}

pub fn sloan(graph: &Hypergraph) -> Sequence {
    let variable_count = graph.sizes.len();
    let mut neighbours = vec![Vec::new(); variable_count];
    for tie in graph.ties.iter().map(|tie| &tie.members) {
        let vertex = neighbours.len();
        tie.iter().for_each(|variable| neighbours[variable.index()].push(vertex));
        neighbours.push(tie.iter().map(|variable| variable.index()).collect());
    }
    let count = neighbours.len();
    let mut sweep = Sweep {
        neighbours,
        is_reached: vec![false; count],
        statuses: vec![Status::Unseen; count],
        priorities: vec![0; count],
        queue: BinaryHeap::new(),
    };
    let mut numbered = Vec::new();
    for vertex in 0..variable_count {
        if sweep.statuses[vertex] == Status::Unseen {
            sweep.number_component(vertex, &mut numbered);
        }
    }
    numbered.into_iter().filter(|&vertex| vertex < variable_count).map(Variable::new).collect()
}

impl Sweep {
    fn number_component(&mut self, member: usize, numbered: &mut Vec<usize>) {
        let start = self.orient(member);
        self.raise(start, 0);
        while let Some((_, Reverse(vertex))) = self.queue.pop() {
            if self.statuses[vertex] == Status::Numbered {
                continue;
            }
            self.join_front(vertex);
            self.statuses[vertex] = Status::Numbered;
            numbered.push(vertex);
            for at in 0..self.neighbours[vertex].len() {
                self.join_front(self.neighbours[vertex][at]);
            }
        }
    }

    /// Once a vertex is in the front, numbering it or a neighbour widens the front by one less.
    fn join_front(&mut self, vertex: usize) {
        if self.statuses[vertex] == Status::Queued {
            self.statuses[vertex] = Status::InFront;
            self.raise(vertex, FRONT);
            for at in 0..self.neighbours[vertex].len() {
                self.raise(self.neighbours[vertex][at], FRONT);
            }
        }
    }

    fn raise(&mut self, vertex: usize, amount: i64) {
        match self.statuses[vertex] {
            Status::Numbered => return,
            Status::Unseen => self.statuses[vertex] = Status::Queued,
            Status::Queued | Status::InFront => {}
        }
        self.priorities[vertex] += amount;
        self.queue.push((self.priorities[vertex], Reverse(vertex)));
    }

    /// Finds two vertices of the component that lie far apart, sets the priorities by the distance from one,
    /// and returns the other.
    fn orient(&mut self, member: usize) -> usize {
        let (mut end, mut depth) = (member, -1);
        loop {
            let reached = self.breadth_first(end);
            let furthest = reached.last().map_or(0, |last| last.1);
            let rim = reached.iter().filter(|each| each.1 == furthest).map(|each| each.0);
            let start = rim.min_by_key(|&vertex| self.neighbours[vertex].len()).unwrap_or(end);
            if furthest <= depth {
                for (vertex, distance) in reached {
                    let widening = self.neighbours[vertex].len() as i64 + 1;
                    self.priorities[vertex] = distance - FRONT * widening;
                }
                return start;
            }
            (end, depth) = (start, furthest);
        }
    }

    /// The root's component, nearest first, with the distances.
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
