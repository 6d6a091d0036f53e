//! The evidence for a *bad prefix*: a path after which the automaton accepts whatever follows.
//!
//! Any path can be continued, and fairly, so the formula is false. But the referee reads the formula as it
//! was written, and may need to see more of the run before it agrees.

use petrace_contract::{Evidence, Proof, Session, Stop};
use petrace_model::{Claim, HashMap, Net, Question, Trace, Witness};

use crate::Semantics;
use crate::store::Codes;

const LONGEST_CONTINUATION: usize = 1 << 10;

/// The semantics stands at the end of the prefix.
pub fn refute<S: Semantics>(
    net: &Net,
    question: &Question,
    prefix: Trace,
    semantics: &mut S,
    session: &mut Session,
) {
    let convinces =
        |run: &Witness| net.replay(&question.query, run).is_ok_and(|replayed| replayed.shows.is_some());
    let path = Witness::Path(prefix.clone());
    let evidence = if convinces(&path) {
        Evidence::Witness(path)
    } else {
        let longer = continued(prefix, semantics).ok().filter(convinces);
        longer.map_or(Evidence::Proof(Proof::Theorem, Some(path)), Evidence::Witness)
    };
    session.answer(question.id, Claim::truth(false), evidence);
}

/// Keeps to the first enabled label, which soon closes a cycle in most nets.
fn continued<S: Semantics>(mut trace: Trace, semantics: &mut S) -> Result<Witness, Stop> {
    let mut visits = HashMap::default();
    let mut labels = Vec::new();
    for _ in 0..LONGEST_CONTINUATION {
        let mut code = Codes::default();
        code.push_with(|words| semantics.encode(words))?;
        if let Some(earlier) =
            visits.insert(code.iter().flatten().copied().collect::<Vec<_>>(), trace.steps.len())
        {
            let cycle = Trace { steps: trace.steps.split_off(earlier) };
            return Ok(Witness::Lasso { stem: trace, cycle });
        }
        labels.clear();
        semantics.enabled(&mut labels)?;
        let Some(label) = labels.first() else { break };
        trace.push(semantics.firing(label));
        semantics.fire(label)?;
    }
    Ok(Witness::Path(trace))
}
