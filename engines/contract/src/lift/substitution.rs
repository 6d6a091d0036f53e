//! From the firings of a derived net to those of its coloured parent.

use index_vec::IndexVec;
use petrace_model::{
    Firing, FiringError, Net, Rejection, Term, TokenGame, TransitionId, VariableId, Witness,
};
use serde::{Deserialize, Serialize};

/// For each derived transition, the parent's transitions that it fires, in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Substitution(pub IndexVec<TransitionId, Vec<Instance>>);

/// A transition of the parent, with its variables given in terms of a derived transition's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instance {
    pub transition: TransitionId,
    pub values: IndexVec<VariableId, Term>,
}

impl Substitution {
    pub(super) fn lift(&self, parent: &Net, mut witness: Witness) -> Result<Option<Witness>, Rejection> {
        let Some(net) = parent.as_coloured() else { return Ok(None) };
        if matches!(witness, Witness::Pump(_)) && !net.transfers_tell_all() {
            // It can be judged only where inhibitors have become arcs.
            return Ok(None);
        }
        for trace in witness.traces_mut() {
            *trace = trace.try_expand(&mut |firing, lifted| {
                let malformed = || FiringError::Malformed(firing.transition);
                for Instance { transition, values } in self.0.get(firing.transition).ok_or_else(malformed)? {
                    let binding = values.iter().map(|term| net.evaluate(term, &*firing.binding).ok());
                    let binding = binding.collect::<Option<_>>().ok_or_else(malformed)?;
                    lifted.push(Firing { transition: *transition, binding });
                }
                Ok::<(), FiringError>(())
            })?;
        }
        Ok(Some(witness))
    }
}
