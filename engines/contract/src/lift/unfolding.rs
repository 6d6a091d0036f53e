//! From the transitions of an unfolding to the bindings that they stand for.

use index_vec::IndexVec;
use petrace_model::{ColouredNet, Firing, FiringError, Net, PlaceId, Rejection, TransitionId, Witness};
use serde::{Deserialize, Serialize};

use super::merged::{self, Blocks};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unfolding {
    /// What each coloured transition became. The unfolding's transitions come in this order.
    pub bindings: IndexVec<TransitionId, Bindings>,
    /// The places in which colours were merged, with the blocks of each component of their sorts.
    pub merged: Vec<(PlaceId, Vec<Blocks>)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bindings {
    pub count: usize,
    /// One binding after another, each as [`ColouredNet::binding_at`] takes it.
    pub positions: Vec<u64>,
}

impl Bindings {
    pub fn push(&mut self, positions: &[u64]) {
        self.count += 1;
        self.positions.extend_from_slice(positions);
    }

    pub fn get(&self, index: usize) -> Option<&[u64]> {
        let width = self.positions.len().checked_div(self.count)?;
        self.positions.get(index * width..(index + 1) * width)
    }
}

impl Unfolding {
    pub(super) fn lift(&self, parent: &Net, mut witness: Witness) -> Result<Option<Witness>, Rejection> {
        let Some(net) = parent.as_coloured() else { return Ok(None) };
        for trace in witness.traces_mut() {
            *trace = trace.try_expand(&mut |firing, lifted| {
                let coloured = self.firing(net, firing.transition);
                coloured
                    .map(|coloured| lifted.push(coloured))
                    .ok_or(FiringError::Malformed(firing.transition))
            })?;
        }
        if self.merged.is_empty() { Ok(Some(witness)) } else { merged::realise(net, &self.merged, witness) }
    }

    fn firing(&self, net: &ColouredNet, unfolded: TransitionId) -> Option<Firing> {
        let mut index = unfolded.index();
        for (transition, bindings) in self.bindings.iter_enumerated() {
            if index < bindings.count {
                let binding = net.binding_at(net.transitions.get(transition)?, bindings.get(index)?)?;
                return Some(Firing { transition, binding });
            }
            index -= bindings.count;
        }
        None
    }
}
