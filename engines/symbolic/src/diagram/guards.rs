//! Which markings enable a transition. One descent serves a whole relation, however many transitions it has.

use super::cache::{Key, Operation};
use super::store::Node;
use super::{Forest, Relation, Set};
use crate::clock::Outcome;

impl Forest<'_> {
    /// The markings of `set` that enable nothing in `guards`.
    pub fn disabling(&mut self, set: &Set, guards: Relation) -> Outcome<Set> {
        self.operate(|forest| forest.remove_enabling(set.node(), guards))
    }

    /// For each of `guards`, whether some marking of `set` enables one of its transitions.
    pub fn enables_each(&mut self, set: &Set, guards: &[Relation]) -> Outcome<Vec<bool>> {
        let layers = self.layers(set)?;
        let mut enables = |guards: Relation| {
            // Every node lies on a path, so the levels above the guards do not matter.
            for &node in &layers[self.relations.level(guards)] {
                if self.enables(node, guards)? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        guards.iter().map(|&guards| enables(guards)).collect()
    }

    fn remove_enabling(&mut self, node: Node, guards: Relation) -> Outcome<Node> {
        if node == Node::EMPTY || self.relations.finished(guards) > 0 {
            return Ok(Node::EMPTY);
        }
        if guards == Relation::NOTHING {
            return Ok(node);
        }
        let key = Key::new(Operation::Disabling, node, Node::EMPTY, guards);
        if let Some(known) = self.images.get(key) {
            return Ok(known);
        }
        let level = self.store.level(node);
        let result = self.map_children(node, |forest, edge| {
            let (mut rest, mut moves) = (edge.child, forest.moves(guards, level, edge.value));
            while let Some(step) = moves.next(&forest.relations).filter(|_| rest != Node::EMPTY) {
                rest = forest.remove_enabling(rest, step.then)?;
            }
            Ok(rest)
        })?;
        self.images.insert(key, result);
        Ok(result)
    }

    fn enables(&mut self, node: Node, guards: Relation) -> Outcome<bool> {
        self.work(1)?;
        if guards == Relation::NOTHING || self.relations.finished(guards) > 0 {
            return Ok(guards != Relation::NOTHING);
        }
        let key = Key::new(Operation::Enables, node, Node::EMPTY, guards);
        if let Some(known) = self.images.get(key) {
            return Ok(known == Node::END);
        }
        let (level, mut found) = (self.store.level(node), false);
        let mut positions = self.store.positions(node);
        while let Some(position) = positions.next().filter(|_| !found) {
            let edge = self.store.edge(position);
            let mut moves = self.moves(guards, level, edge.value);
            while let Some(step) = moves.next(&self.relations).filter(|_| !found) {
                found = self.enables(edge.child, step.then)?;
            }
        }
        self.images.insert(key, if found { Node::END } else { Node::EMPTY });
        Ok(found)
    }
}
