//! Union, intersection and difference.

use std::cmp::Ordering;

use super::cache::{Key, Operation};
use super::store::Node;
use super::{Forest, Relation, Set};
use crate::clock::Outcome;

impl Forest<'_> {
    pub fn union(&mut self, one: &Set, other: &Set) -> Outcome<Set> {
        self.operate(|forest| forest.unite(one.node(), other.node()))
    }

    pub fn intersection(&mut self, one: &Set, other: &Set) -> Outcome<Set> {
        self.operate(|forest| forest.intersect(one.node(), other.node()))
    }

    pub fn difference(&mut self, one: &Set, other: &Set) -> Outcome<Set> {
        self.operate(|forest| forest.subtract(one.node(), other.node()))
    }

    #[inline]
    pub(super) fn unite(&mut self, one: Node, other: Node) -> Outcome<Node> {
        let (older, newer) = (one.min(other), one.max(other));
        if older == Node::EMPTY || older == newer { Ok(newer) } else { self.merge(newer, older) }
    }

    fn merge(&mut self, one: Node, other: Node) -> Outcome<Node> {
        let key = Key::new(Operation::Union, one, other, Relation::NOTHING);
        if let Some(known) = self.combinations.get(key) {
            return Ok(known);
        }
        let (mut left, mut right) = (self.store.positions(one), self.store.positions(other));
        self.work(left.len().max(right.len()))?;
        let base = self.edges.len();
        while !left.is_empty() && !right.is_empty() {
            let (mut edge, rival) = (self.store.edge(left.start), self.store.edge(right.start));
            let order = edge.value.cmp(&rival.value);
            match order {
                Ordering::Less => {}
                Ordering::Equal => edge.child = self.unite(edge.child, rival.child)?,
                Ordering::Greater => edge = rival,
            }
            left.start += usize::from(order.is_le());
            right.start += usize::from(order.is_ge());
            self.edges.push(edge);
        }
        self.edges.extend(left.chain(right).map(|position| self.store.edge(position)));
        let model = if self.store.edges(other) == &self.edges[base..] { other } else { one };
        let result = self.finish_like(model, base)?;
        self.combinations.insert(key, result);
        Ok(result)
    }

    pub(super) fn intersect(&mut self, one: Node, other: Node) -> Outcome<Node> {
        let (older, newer) = (one.min(other), one.max(other));
        if older == Node::EMPTY || older == newer {
            return Ok(older);
        }
        self.trim(Operation::Intersection, newer, older, Self::intersect)
    }

    fn subtract(&mut self, one: Node, other: Node) -> Outcome<Node> {
        match other {
            _ if one == Node::EMPTY || one == other => Ok(Node::EMPTY),
            Node::EMPTY => Ok(one),
            _ => self.trim(Operation::Difference, one, other, Self::subtract),
        }
    }

    /// The recursive step of an operation whose result is a subset of `one`.
    #[inline]
    fn trim(
        &mut self,
        operation: Operation,
        one: Node,
        other: Node,
        recurse: impl Fn(&mut Self, Node, Node) -> Outcome<Node>,
    ) -> Outcome<Node> {
        let key = Key::new(operation, one, other, Relation::NOTHING);
        if let Some(known) = self.combinations.get(key) {
            return Ok(known);
        }
        let result = self.map_children(one, |forest, edge| {
            let counterpart = forest.store.child(other, edge.value);
            recurse(forest, edge.child, counterpart)
        })?;
        self.combinations.insert(key, result);
        Ok(result)
    }
}
