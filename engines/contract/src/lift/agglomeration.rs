//! From the runs of an agglomerated net with data to those of its parent.
//!
//! Where a derived run ends, the parent may have yet to fire the first part of a merged transition before it is
//! dead too, or has the same run-time error.

use petrace_model::{ColouredMarking, ColouredNet, Firing, Net, Rejection, TokenGame, TransitionId, Witness};
use serde::{Deserialize, Serialize};

use super::{Instance, Substitution};

/// How many firings are tried for the end of one run.
const MOST_FIRINGS: usize = 1 << 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agglomeration {
    pub substitution: Substitution,
    pub epilogue: Epilogue,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Epilogue {
    /// These transitions, which no question sees, fire for as long as they can.
    Settle(Vec<TransitionId>),
    /// A merged transition is begun that then errs.
    Err,
}

impl Agglomeration {
    pub(super) fn lift(&self, parent: &Net, witness: Witness) -> Result<Option<Witness>, Rejection> {
        let lifted = self.substitution.lift(parent, witness)?;
        let (Some(Witness::Path(trace)), Some(net)) = (&lifted, parent.as_coloured()) else {
            return Ok(lifted);
        };
        let (mut trace, mut marking) = (trace.clone(), net.initial_marking());
        trace.replay(net, &mut marking)?;
        let mut ending = Ending { net, firings: Vec::new(), left: MOST_FIRINGS };
        match &self.epilogue {
            Epilogue::Settle(transitions) => ending.settle(marking, transitions)?,
            Epilogue::Err if ending.errs(&marking) => {}
            Epilogue::Err => {
                for sequence in &self.substitution.0 {
                    if ending.leads_to_an_error(&marking, sequence)? {
                        break;
                    }
                }
            }
        }
        ending.firings.into_iter().for_each(|firing| trace.push(firing));
        Ok(Some(Witness::Path(trace)))
    }
}

struct Ending<'a> {
    net: &'a ColouredNet,
    firings: Vec<Firing>,
    left: usize,
}

impl Ending<'_> {
    fn fire(&mut self, marking: &mut ColouredMarking, firing: Firing) -> Result<(), Rejection> {
        self.left = self.left.checked_sub(1).ok_or(Rejection::TooLong)?;
        self.net.fire(marking, &firing)?;
        self.firings.push(firing);
        Ok(())
    }

    fn settle(
        &mut self,
        mut marking: ColouredMarking,
        transitions: &[TransitionId],
    ) -> Result<(), Rejection> {
        while let Some(firing) =
            transitions.iter().find_map(|&each| self.net.firings(&marking, each, 1).pop())
        {
            self.fire(&mut marking, firing)?;
        }
        Ok(())
    }

    fn errs(&self, marking: &ColouredMarking) -> bool {
        self.net.run_time_error(marking).is_ok_and(|error| error.is_some())
    }

    /// Tries every way to fire a part of the sequence, and keeps the firings of one that ends in an error.
    fn leads_to_an_error(
        &mut self,
        marking: &ColouredMarking,
        sequence: &[Instance],
    ) -> Result<bool, Rejection> {
        let Some((first, rest)) = sequence.split_first().filter(|(_, rest)| !rest.is_empty()) else {
            return Ok(false);
        };
        for firing in self.net.firings(marking, first.transition, MOST_FIRINGS) {
            let mut next = marking.clone();
            self.fire(&mut next, firing)?;
            if self.errs(&next) || self.leads_to_an_error(&next, rest)? {
                return Ok(true);
            }
            self.firings.pop();
        }
        Ok(false)
    }
}
