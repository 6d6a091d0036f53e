//! Why a certificate is not accepted.

use petrace_model::{Claim, FiringError, Names, Overflow, Rejection, TransitionId};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the net has no {0} {1:?}")]
    Unknown(&'static str, String),
    #[error("{0}")]
    Malformed(&'static str),
    #[error(transparent)]
    Run(#[from] Rejection),
    #[error("its evidence does not settle this question")]
    ShowsNothing,
    #[error("its evidence shows `{0}`, which is not its verdict")]
    ShowsOther(Claim),
    /// Steps count from one.
    #[error("step {0} of a refutation fails: {1}")]
    Step(usize, &'static str),
    #[error("the initial marking breaks the invariant")]
    NotInitial,
    #[error("the set is not closed: it lacks a reachable marking")]
    NotClosed,
    /// The certificate may be right.
    #[error("{0}")]
    Beyond(&'static str),
}

impl From<Overflow> for Refusal {
    fn from(_: Overflow) -> Self {
        Self::Beyond("a number is too large")
    }
}

impl Refusal {
    pub fn in_words(&self, names: &Names) -> String {
        let id = |transition: TransitionId| &names.transitions[transition].id;
        match *self {
            Self::Run(Rejection::Firing(FiringError::Disabled(transition))) => {
                format!("the run fires {:?} where it is not enabled", id(transition))
            }
            Self::Run(Rejection::Firing(FiringError::Malformed(transition))) => {
                format!("the run fires {:?} with a binding that it cannot have", id(transition))
            }
            _ => self.to_string(),
        }
    }
}
