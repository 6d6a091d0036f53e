//! Quasi-reduced multi-valued decision diagrams over the markings of one net.
//!
//! A node at level `k` has an edge for each value that variable `k` can take there, to a node at level
//! `k - 1`. No level is skipped, and equal nodes are one node, so equal sets are equal ids.
//!
//! Outside this module a diagram is a [`Set`], which keeps its nodes alive. Inside, the recursions hold bare
//! nodes. That is safe because garbage is collected only on entry to an operation and within saturation,
//! whose unfinished nodes all lie in its workspaces.

mod algebra;
mod cache;
mod collection;
mod counting;
mod domain;
mod export;
mod extremes;
mod guards;
mod markings;
mod relation;
mod saturation;
mod store;
mod sums;
mod workspace;

use std::rc::{Rc, Weak};

use petrace_model::PlaceId;

use self::cache::Cache;
use self::domain::{Local, Variables};
pub use self::export::Layer;
pub use self::extremes::Extremes;
pub use self::relation::{Effect, Relation};
use self::relation::{Moves, Relations};
pub use self::saturation::Exploration;
use self::store::{Edge, Node, Store};
use self::workspace::{Pace, Workspace};
use crate::clock::{Halt, Meter, Outcome};

/// The recursions use less than a kilobyte of stack for each level, and an engine has a gigabyte.
pub const MOST_LEVELS: usize = 1_000_000;
const WORK_BETWEEN_REPORTS: u64 = 1 << 10;

/// A set of markings, in the forest that made it.
#[derive(Clone, PartialEq, Eq)]
pub struct Set(Rc<Node>);

impl Set {
    pub fn empty() -> Self {
        Self(Rc::new(Node::EMPTY))
    }

    pub fn is_empty(&self) -> bool {
        self.node() == Node::EMPTY
    }

    fn node(&self) -> Node {
        *self.0
    }
}

/// All the diagrams under one order of variables.
pub struct Forest<'m> {
    store: Store,
    variables: Variables,
    relations: Relations,
    /// Apart from `images`, so that the many cheap results here do not push out the dear ones there.
    combinations: Cache,
    images: Cache,
    /// By level.
    workspaces: Vec<Workspace>,
    /// Which transitions the running saturation fires.
    pace: Pace,
    /// The reachable markings, once they are known, if leaps helped to find them.
    open_to_leaps: Option<Set>,
    /// The edges of the nodes under construction, innermost last.
    edges: Vec<Edge>,
    roots: Vec<Weak<Node>>,
    memory: usize,
    /// The used bytes of the store at which garbage is next collected.
    next_collection: usize,
    meter: &'m dyn Meter,
    unreported_work: u64,
}

impl<'m> Forest<'m> {
    /// `variables` holds each place, and is listed from the bottom level up. The places of a variable that is
    /// listed several times are split into that many digits.
    pub fn new(variables: &[Vec<PlaceId>], meter: &'m dyn Meter) -> Self {
        Self {
            store: Store::new(),
            variables: Variables::new(variables),
            relations: Relations::new(),
            combinations: Cache::new(),
            images: Cache::new(),
            workspaces: (0..=variables.len()).map(|_| Workspace::default()).collect(),
            pace: Pace::Steps,
            open_to_leaps: None,
            edges: Vec::new(),
            roots: Vec::new(),
            memory: 0,
            next_collection: collection::FIRST_COLLECTION,
            meter,
            unreported_work: 0,
        }
    }

    /// The relation of these transitions, each given by its effects on distinct places.
    pub fn relation<T: IntoIterator<Item = Effect>>(
        &mut self,
        transitions: impl IntoIterator<Item = T>,
    ) -> Outcome<Relation> {
        let mut count = 0;
        let relation =
            self.relations.build(&self.variables, transitions.into_iter().inspect(|_| count += 1))?;
        self.work(count * 4)?;
        Ok(relation)
    }

    pub fn node_count(&self) -> usize {
        self.store.node_count()
    }

    pub fn bytes(&self) -> usize {
        (self.store.bytes() + self.combinations.bytes() + self.images.bytes())
            .saturating_add(self.relations.bytes())
    }

    /// Counts work, and now and then checks the budgets of work and memory.
    #[inline]
    pub fn work(&mut self, units: usize) -> Outcome<()> {
        self.unreported_work += units as u64;
        if self.unreported_work < WORK_BETWEEN_REPORTS { Ok(()) } else { self.report() }
    }

    #[cold]
    fn report(&mut self) -> Outcome<()> {
        self.meter.charge(std::mem::take(&mut self.unreported_work))?;
        self.check_room(0)
    }

    /// Fails unless a temporary table of this size fits beside the forest.
    fn check_room(&self, bytes: usize) -> Outcome<()> {
        if self.bytes().saturating_add(bytes) > self.memory { Err(Halt::OutOfMemory) } else { Ok(()) }
    }

    /// Runs a recursion on bare nodes. If it is abandoned, so are its unfinished nodes.
    fn operate(&mut self, operation: impl FnOnce(&mut Self) -> Outcome<Node>) -> Outcome<Set> {
        self.work(1)?;
        self.collect_if_due()?;
        let outcome = operation(self);
        if outcome.is_err() {
            self.edges.clear();
            self.workspaces.iter_mut().for_each(Workspace::clear);
        }
        outcome.map(|node| self.keep(node))
    }

    #[inline]
    fn moves(&mut self, relation: Relation, level: usize, value: Local) -> Moves {
        self.relations.moves(&mut self.variables, relation, level, value)
    }

    #[inline]
    fn push_edge(&mut self, value: Local, child: Node) {
        if child != Node::EMPTY {
            self.edges.push(Edge { value, child });
        }
    }

    /// Makes a node of the edges pushed since there were `base` of them.
    #[inline]
    fn finish_node(&mut self, level: usize, base: usize) -> Outcome<Node> {
        let node = self.store.intern(level, &self.edges[base..]);
        self.edges.truncate(base);
        node
    }

    /// The node with each child replaced.
    #[inline]
    fn map_children(
        &mut self,
        node: Node,
        mut replace: impl FnMut(&mut Self, Edge) -> Outcome<Node>,
    ) -> Outcome<Node> {
        let (base, positions) = (self.edges.len(), self.store.positions(node));
        self.work(positions.len())?;
        for position in positions {
            let edge = self.store.edge(position);
            let child = replace(self, edge)?;
            self.push_edge(edge.value, child);
        }
        self.finish_like(node, base)
    }

    /// As [`Self::finish_node`], for a node that often turns out to be `model` again.
    #[inline]
    fn finish_like(&mut self, model: Node, base: usize) -> Outcome<Node> {
        if self.store.edges(model) == &self.edges[base..] {
            self.edges.truncate(base);
            return Ok(model);
        }
        self.finish_node(self.store.level(model), base)
    }
}
