//! Weighted sums of token counts: their extremes over a set, and the markings where they are small or large.
//!
//! Each node knows the least and the most that the levels below it can add. A comparison descends only where
//! both outcomes are still possible, so a sum over hundreds of places costs little more than its result.

use petrace_model::{HashMap, Sum};

use super::store::{Edge, Node};
use super::{Extremes, Forest, Set};
use crate::clock::Outcome;

/// One sum, and what has been found out about it.
struct Weighing {
    /// By level and value. Empty for a level that the sum does not touch.
    weights: Vec<Vec<i128>>,
    /// By level, the exponent of a power of two that divides all weights from there down.
    grains: Vec<u32>,
    lowest_level: usize,
    extremes: HashMap<Node, Extremes<i128>>,
    selections: HashMap<(Node, i128), Node>,
}

impl Weighing {
    fn weight(&self, level: usize, edge: Edge) -> i128 {
        self.weights[level].get(edge.value.index()).copied().unwrap_or(0)
    }

    fn bytes(&self) -> usize {
        self.extremes.allocation_size() + self.selections.allocation_size()
    }
}

impl Forest<'_> {
    /// The extremes of `sum` over `set`, which is not empty.
    pub fn extremes(&mut self, set: &Set, sum: &Sum) -> Outcome<Extremes<i128>> {
        let mut weighing = self.weigh(sum)?;
        self.extremes_below(set.node(), &mut weighing)
    }

    /// The markings of `set` in which `sum` is at most `limit`.
    pub fn at_most(&mut self, set: &Set, sum: &Sum, limit: i128) -> Outcome<Set> {
        if set.is_empty() {
            return Ok(Set::empty());
        }
        let mut weighing = self.weigh(sum)?;
        self.operate(|forest| forest.select(set.node(), limit, &mut weighing))
    }

    fn weigh(&mut self, sum: &Sum) -> Outcome<Weighing> {
        let mut weights = vec![Vec::new(); self.variables.domains.len()];
        for &(place, factor) in &sum.places {
            let slot = self.variables.seats[place].slot;
            for level in self.variables.levels(place) {
                let (domain, weights) = (&self.variables.domains[level], &mut weights[level]);
                weights.resize(domain.values().count(), 0);
                for (weight, value) in weights.iter_mut().zip(domain.values()) {
                    *weight += i128::from(factor) * i128::from(domain.counts(value)[slot] << domain.shift);
                }
            }
        }
        self.work(weights.iter().map(|weights| 1 + weights.len()).sum::<usize>() / 8)?;
        let finest = |grain: &mut u32, weights: &Vec<i128>| {
            *grain = weights.iter().fold(*grain, |grain, weight| grain.min(weight.trailing_zeros()));
            Some(*grain)
        };
        let grains = weights.iter().scan(u64::BITS, finest).collect();
        let lowest_level = weights.iter().position(|weights| !weights.is_empty()).unwrap_or(usize::MAX);
        Ok(Weighing {
            weights,
            grains,
            lowest_level,
            extremes: HashMap::default(),
            selections: HashMap::default(),
        })
    }

    fn extremes_below(&mut self, node: Node, weighing: &mut Weighing) -> Outcome<Extremes<i128>> {
        let level = self.store.level(node);
        if level < weighing.lowest_level {
            return Ok(Extremes { least: 0, most: 0 });
        }
        if let Some(&known) = weighing.extremes.get(&node) {
            return Ok(known);
        }
        let mut extremes = Extremes { least: i128::MAX, most: i128::MIN };
        for position in self.store.positions(node) {
            self.work(1)?;
            let edge = self.store.edge(position);
            let (weight, below) = (weighing.weight(level, edge), self.extremes_below(edge.child, weighing)?);
            extremes.include(below.least + weight, below.most + weight);
        }
        self.check_room(weighing.bytes())?;
        weighing.extremes.insert(node, extremes);
        Ok(extremes)
    }

    fn select(&mut self, node: Node, limit: i128, weighing: &mut Weighing) -> Outcome<Node> {
        let Extremes { least, most } = self.extremes_below(node, weighing)?;
        if most <= limit {
            return Ok(node);
        }
        if least > limit {
            return Ok(Node::EMPTY);
        }
        // Limits that no sum can tell apart are one limit.
        let level = self.store.level(node);
        let limit = limit >> weighing.grains[level] << weighing.grains[level];
        if let Some(&known) = weighing.selections.get(&(node, limit)) {
            return Ok(known);
        }
        let result = self.map_children(node, |forest, edge| {
            forest.select(edge.child, limit - weighing.weight(level, edge), weighing)
        })?;
        self.check_room(weighing.bytes())?;
        weighing.selections.insert((node, limit), result);
        Ok(result)
    }
}
