//! Counts of states, edges and deadlocks.

use fixedbitset::FixedBitSet;
use num_bigint::BigUint;
use petrace_contract::Fact;
use petrace_model::{Measure, TransitionId};

use crate::{Edge, Semantics};

pub struct Census {
    /// States, edges and deadlocks.
    counts: [u64; 3],
    /// The same, where a state stands for a whole orbit.
    weighted: Option<[BigUint; 3]>,
    fired: FixedBitSet,
}

impl Census {
    pub fn new(transitions: usize, has_orbits: bool) -> Self {
        Self {
            counts: [0; 3],
            weighted: has_orbits.then(Default::default),
            fired: FixedBitSet::with_capacity(transitions),
        }
    }

    /// Counts the current state, which these edges leave.
    #[inline]
    pub fn count<S: Semantics>(&mut self, semantics: &mut S, edges: &[Edge<S::Label>]) {
        let found = [1, edges.len() as u64, u64::from(edges.is_empty())];
        self.counts.iter_mut().zip(found).for_each(|(count, more)| *count += more);
        if let Some(weighted) = &mut self.weighted {
            let orbit = semantics.orbit_size();
            let found = [found[0].into(), semantics.edge_count(edges.len()), found[2].into()];
            weighted.iter_mut().zip(found).for_each(|(count, more)| *count += &orbit * more);
        }
        for Edge { label, .. } in edges {
            self.fired.insert(semantics.transition(label).index());
            semantics.partners(label).iter().for_each(|partner| self.fired.insert(partner.index()));
        }
    }

    /// `None` for the measures that are maxima.
    pub fn total(&self, measure: Measure) -> Option<BigUint> {
        let position =
            [Measure::States, Measure::Edges, Measure::Deadlocks].iter().position(|&each| each == measure)?;
        Some(
            self.weighted
                .as_ref()
                .map_or(self.counts[position].into(), |weighted| weighted[position].clone()),
        )
    }

    /// What follows if every state and edge has been counted.
    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        let dead: Vec<TransitionId> = self.fired.zeroes().map(TransitionId::new).collect();
        let [_, _, deadlocks] = self.counts;
        let dead = (!dead.is_empty()).then_some(Fact::DeadTransitions(dead));
        dead.into_iter().chain((deadlocks == 0).then_some(Fact::DeadlockFree))
    }
}
