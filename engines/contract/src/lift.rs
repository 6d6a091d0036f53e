//! Turning a run of a derived net into a run of its parent.
//!
//! A lift need not be trusted: the referee replays whatever comes out of it.

mod merged;
mod unfolding;

use index_vec::IndexVec;
use petrace_model::{FiringError, Net, Rejection, Trace, TransitionId, Witness};
use serde::{Deserialize, Serialize};

pub use merged::Blocks;
pub use unfolding::{Bindings, Unfolding};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Lift {
    /// The two nets have the same transitions.
    Identity,
    /// The derived net has runs that the parent lacks, so no witness carries back.
    Impossible,
    /// Each derived transition stands for a sequence of the parent's firings. `prefix` leads the parent to
    /// the derived net's initial marking.
    Sequences { prefix: Trace, sequences: IndexVec<TransitionId, Trace> },
    /// The derived net is the unfolding of its coloured parent.
    Unfolding(Unfolding),
}

impl Lift {
    /// The parent's witness, or `None` if runs do not carry back.
    pub fn apply(&self, parent: &Net, mut witness: Witness) -> Result<Option<Witness>, Rejection> {
        match self {
            Self::Identity => {}
            Self::Impossible => return Ok(None),
            Self::Unfolding(unfolding) => return unfolding.lift(parent, witness),
            Self::Sequences { prefix, sequences } => {
                let each_starts_afresh = matches!(witness, Witness::Tour(_));
                for (position, trace) in witness.traces_mut().into_iter().enumerate() {
                    *trace = trace.try_expand(&mut |firing, lifted| {
                        let unknown = FiringError::Malformed(firing.transition);
                        lifted
                            .steps
                            .extend_from_slice(&sequences.get(firing.transition).ok_or(unknown)?.steps);
                        Ok::<(), FiringError>(())
                    })?;
                    if position == 0 || each_starts_afresh {
                        trace.steps.splice(0..0, prefix.steps.iter().cloned());
                    }
                }
            }
        }
        Ok(Some(witness))
    }
}
