//! Exact counts, in one pass from the top level down that holds the numbers of two levels at a time.

use num_bigint::BigUint;
use petrace_model::HashMap;

use super::store::Node;
use super::{Forest, Relation, Set};
use crate::clock::Outcome;

/// For a node and what remains of some guards, the number of ways to have come so far.
type Ways = HashMap<(Node, Relation), BigUint>;

impl Forest<'_> {
    pub fn count_markings(&mut self, set: &Set) -> Outcome<BigUint> {
        self.count_enablings(set, Relation::IDENTITY)
    }

    /// The number of pairs of a marking in `set` and a transition of `guards` that it enables.
    pub fn count_enablings(&mut self, set: &Set, guards: Relation) -> Outcome<BigUint> {
        let mut ways = Ways::default();
        if !set.is_empty() {
            self.add_ways(&mut ways, set.node(), guards, &BigUint::from(1u8));
        }
        for level in (1..=self.variables.top()).rev() {
            let mut below = Ways::with_capacity_and_hasher(ways.len(), Default::default());
            for (&(node, guards), count) in &ways {
                let digits = count.iter_u64_digits().len();
                for position in self.store.positions(node) {
                    let edge = self.store.edge(position);
                    let mut moves = self.moves(guards, level, edge.value);
                    while let Some(step) = moves.next(&self.relations) {
                        self.work(1 + digits / 32)?;
                        self.add_ways(&mut below, edge.child, step.then, count);
                    }
                }
                self.check_room((ways.len() + below.len()) * (64 + digits * size_of::<u64>()))?;
            }
            ways = below;
        }
        Ok(ways.into_values().sum())
    }

    /// The natural logarithm of the most markings that one workspace holds.
    pub(super) fn unfinished_magnitude(&self) -> f64 {
        let mut known = HashMap::default();
        let magnitudes =
            self.workspaces.iter().map(|workspace| self.magnitude(workspace.children(), &mut known));
        magnitudes.fold(0.0, f64::max)
    }

    /// The natural logarithm of the number of paths from these nodes.
    fn magnitude(&self, nodes: impl Iterator<Item = Node>, known: &mut HashMap<Node, f64>) -> f64 {
        let (mut largest, mut multiple) = (0.0, 0.0);
        for node in nodes {
            let magnitude =
                known.get(&node).copied().or((node == Node::END).then_some(0.0)).unwrap_or_else(|| {
                    let magnitude = self.magnitude_below(node, known);
                    *known.entry(node).or_insert(magnitude)
                });
            if magnitude > largest {
                (largest, multiple) = (magnitude, multiple * f64::exp(largest - magnitude));
            }
            multiple += f64::exp(magnitude - largest);
        }
        largest + f64::ln(multiple)
    }

    fn magnitude_below(&self, node: Node, known: &mut HashMap<Node, f64>) -> f64 {
        self.magnitude(self.store.edges(node).iter().map(|edge| edge.child), known)
    }

    fn add_ways(&self, ways: &mut Ways, node: Node, guards: Relation, count: &BigUint) {
        if guards == Relation::IDENTITY || self.relations.level(guards) > 0 {
            *ways.entry((node, guards)).or_default() += count;
        } else {
            *ways.entry((node, Relation::IDENTITY)).or_default() += count * self.relations.finished(guards);
        }
    }
}
