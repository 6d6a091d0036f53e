//! Sloan's profile reduction, which Meijer and van de Pol brought to decision diagrams.
//!
//! It sweeps the graph from one end to the other, always numbering the vertex that widens the front least
//! and lies furthest from the end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hypergraph::{Hypergraph, Sequence};
use super::incidence::{Incidence, View};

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

struct Sweep<'a> {
    neighbours: &'a [Vec<usize>],
    statuses: Vec<Status>,
    priorities: Vec<i64>,
    queue: BinaryHeap<(i64, Reverse<usize>)>,
}

pub fn sloan(graph: &Hypergraph) -> Sequence {
    let mut incidence = Incidence::new(graph);
    let (components, count) = (incidence.components(), incidence.neighbours.len());
    let mut sweep = Sweep {
        neighbours: &incidence.neighbours,
        statuses: vec![Status::Unseen; count],
        priorities: vec![0; count],
        queue: BinaryHeap::new(),
    };
    let mut numbered = Vec::new();
    components.into_iter().for_each(|from_end| sweep.number_component(from_end, &mut numbered));
    incidence.sequence(numbered)
}

impl Sweep<'_> {
    fn number_component(&mut self, from_end: View, numbered: &mut Vec<usize>) {
        for (vertex, distance) in from_end.vertices {
            let widening = self.neighbours[vertex].len() as i64 + 1;
            self.priorities[vertex] = distance - FRONT * widening;
        }
        self.raise(from_end.opposite, 0);
        while let Some((_, Reverse(vertex))) = self.queue.pop() {
            if self.statuses[vertex] == Status::Numbered {
                continue;
            }
            self.join_front(vertex);
            self.statuses[vertex] = Status::Numbered;
            numbered.push(vertex);
            self.neighbours[vertex].iter().for_each(|&neighbour| self.join_front(neighbour));
        }
    }

    /// Once a vertex is in the front, numbering it or a neighbour widens the front by one less.
    fn join_front(&mut self, vertex: usize) {
        if self.statuses[vertex] == Status::Queued {
            self.statuses[vertex] = Status::InFront;
            self.raise(vertex, FRONT);
            self.neighbours[vertex].iter().for_each(|&neighbour| self.raise(neighbour, FRONT));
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
}
