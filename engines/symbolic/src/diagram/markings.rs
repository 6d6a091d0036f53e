//! Between sets and single markings.

use index_vec::index_vec;
use petrace_model::Marking;

use super::domain::Local;
use super::store::Node;
use super::{Forest, Set};
use crate::clock::Outcome;

impl Forest<'_> {
    pub fn singleton(&mut self, marking: &Marking) -> Outcome<Set> {
        self.work(self.variables.top())?;
        self.operate(|forest| {
            (1..=forest.variables.top()).try_fold(Node::END, |below, level| {
                let (base, value) = (forest.edges.len(), forest.value_in(marking, level));
                forest.push_edge(value, below);
                forest.finish_node(level, base)
            })
        })
    }

    pub fn contains(&self, set: &Set, marking: &Marking) -> bool {
        let end = self.variables.domains[1..].iter().try_rfold(set.node(), |node, domain| {
            let child = self.store.child(node, domain.find(&domain.project(marking))?);
            (child != Node::EMPTY).then_some(child)
        });
        end == Some(Node::END)
    }

    /// Some marking of the set. It takes the values that were met last, which tend to lie far from the start.
    pub fn pick(&self, set: &Set) -> Option<Marking> {
        let mut marking = index_vec![0; self.variables.seats.len()];
        let mut node = set.node();
        for domain in self.variables.domains[1..].iter().rev() {
            let edge = self.store.edges(node).last()?;
            for (&place, &tokens) in domain.places.iter().zip(domain.counts(edge.value)) {
                marking[place] += tokens << domain.shift;
            }
            node = edge.child;
        }
        (node == Node::END).then_some(marking)
    }

    pub(super) fn value_in(&mut self, marking: &Marking, level: usize) -> Local {
        let domain = &mut self.variables.domains[level];
        domain.intern(&domain.project(marking))
    }

    /// The nodes of the set, by level.
    pub(super) fn layers(&mut self, set: &Set) -> Outcome<Vec<Vec<Node>>> {
        let mut layers = vec![Vec::new(); self.variables.domains.len()];
        layers[0].extend((!set.is_empty()).then_some(Node::END));
        self.store
            .mark(set.node(), &mut self.store.new_marks(), |node| layers[self.store.level(node)].push(node));
        self.work(layers.iter().map(Vec::len).sum())?;
        Ok(layers)
    }
}
