//! A node that is still growing. Firing recurses strictly downwards, so one for each level is enough.

use super::Relation;
use super::domain::Local;
use super::relation::Move;
use super::store::{Edge, Node};

#[derive(Clone, Copy)]
struct Cell {
    child: Node,
    is_pending: bool,
}

const BLANK: Cell = Cell { child: Node::EMPTY, is_pending: false };

#[derive(Clone, Copy)]
pub enum Pace {
    /// One firing at a time.
    Steps,
    /// Also many at once, which only a constraint that no firing leaves can allow.
    Leaps,
}

/// What saturation fires at one level.
pub struct Repertoire {
    /// The transitions whose top level this is.
    pub transitions: Relation,
    /// For each value, the moves of those transitions that lead to it, reversed.
    pub arrivals: Vec<Vec<Move>>,
}

impl Default for Repertoire {
    fn default() -> Self {
        Self { transitions: Relation::NOTHING, arrivals: Vec::new() }
    }
}

#[derive(Default)]
pub struct Workspace {
    /// By value.
    cells: Vec<Cell>,
    /// The values that have a child.
    values: Vec<Local>,
    /// The values whose child has grown since transitions were last fired from it, sorted.
    pending: Vec<Local>,
    /// By pace.
    pub repertoires: [Repertoire; 2],
}

impl Workspace {
    #[inline]
    pub fn child(&self, value: Local) -> Node {
        self.cells.get(value.index()).map_or(Node::EMPTY, |cell| cell.child)
    }

    /// Replaces the value's child by a larger one.
    #[inline]
    pub fn grow(&mut self, value: Local, child: Node) {
        if value.index() >= self.cells.len() {
            self.cells.resize(value.index() + 1, BLANK);
        }
        let old = std::mem::replace(&mut self.cells[value.index()], Cell { child, is_pending: true });
        if old.child == Node::EMPTY {
            self.values.push(value);
        }
        if !old.is_pending && self.repertoires[Pace::Leaps as usize].transitions != Relation::NOTHING {
            match self.pending.last() {
                Some(&last) if last > value => {
                    self.pending.insert(self.pending.partition_point(|&other| other < value), value);
                }
                _ => self.pending.push(value),
            }
        }
    }

    /// The value that was met last comes first. Going deep makes fewer short-lived nodes than going wide.
    #[inline]
    pub fn next_pending(&mut self) -> Option<Local> {
        let value = self.pending.pop()?;
        self.cells[value.index()].is_pending = false;
        Some(value)
    }

    /// Moves the edges out, sorted by value.
    #[inline]
    pub fn drain_into(&mut self, edges: &mut Vec<Edge>) {
        if !self.values.is_sorted() {
            self.values.sort_unstable();
        }
        for &value in &self.values {
            edges.push(Edge { value, child: std::mem::replace(&mut self.cells[value.index()], BLANK).child });
        }
        self.values.clear();
        self.pending.clear();
    }

    pub fn clear(&mut self) {
        self.drain_into(&mut Vec::new());
    }

    pub fn children(&self) -> impl Iterator<Item = Node> {
        self.values.iter().map(|&value| self.child(value))
    }
}
