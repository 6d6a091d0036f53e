//! Witnesses, and the checker that replays them. No engine's witness counts until it has passed here.

mod along_a_run;
mod pumping;
mod tour;
mod trace;

use serde::{Deserialize, Serialize};

pub use trace::{Firing, Step, Trace};

use crate::{Claim, Condition, FiringError, Holding, Measure, PlaceId, Query, TokenGame};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Witness {
    /// A finite run. If it ends in a deadlock, it is also a whole run for CTL and LTL.
    Path(Trace),
    /// An infinite run: the stem, then for ever the cycle, which is not empty.
    Lasso { stem: Trace, cycle: Trace },
    /// A run on which some places grow without limit.
    Pump(Vec<PumpSegment>),
    /// Several runs from the initial marking, which together fire every group of transitions
    /// (quasi-liveness), or change every group of places (no stable marking).
    Tour(Vec<Trace>),
}

/// A lead-in, then a loop that can be repeated at will. The loop may consume what earlier loops pumped up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PumpSegment {
    pub lead_in: Trace,
    pub pumped: Trace,
}

/// What a replay found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replayed {
    /// What the witness proves on its own. `None` if it can only illustrate a verdict.
    pub shows: Option<Claim>,
    /// The last marking; of a pumping run, the part of it that stays finite; of a tour, nothing.
    pub marking: Vec<Holding>,
    /// The places that a pumping run fills without limit.
    pub growing: Vec<PlaceId>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error(transparent)]
    Firing(#[from] FiringError),
    #[error("a repeated block runs out of tokens")]
    Repetition,
    #[error("the run does not end in a marking that settles the question")]
    MissesGoal,
    #[error("the cycle is empty, or does not return to its start")]
    OpenCycle,
    #[error("the cycle is not fair")]
    Unfair,
    #[error("a pumped place meets an inhibitor arc, a reset arc or its capacity")]
    NotMonotone,
    #[error("a pumped loop loses tokens that no earlier loop supplies")]
    LosesTokens,
    #[error("the run is too long to follow step by step")]
    TooLong,
}

impl Witness {
    /// Its traces, in the order in which they run.
    pub fn traces(&self) -> Vec<&Trace> {
        match self {
            Self::Path(trace) => vec![trace],
            Self::Lasso { stem, cycle } => vec![stem, cycle],
            Self::Pump(segments) => segments.iter().flat_map(|each| [&each.lead_in, &each.pumped]).collect(),
            Self::Tour(traces) => traces.iter().collect(),
        }
    }

    pub fn traces_mut(&mut self) -> Vec<&mut Trace> {
        match self {
            Self::Path(trace) => vec![trace],
            Self::Lasso { stem, cycle } => vec![stem, cycle],
            Self::Pump(segments) => {
                segments.iter_mut().flat_map(|each| [&mut each.lead_in, &mut each.pumped]).collect()
            }
            Self::Tour(traces) => traces.iter_mut().collect(),
        }
    }
}

pub(crate) fn replay<G: TokenGame>(
    game: &G,
    query: &Query,
    witness: &Witness,
) -> Result<Replayed, Rejection> {
    let mut marking = game.initial_marking();
    let shows = match witness {
        Witness::Pump(segments) => return pumping::replay(game, query, segments),
        Witness::Tour(traces) => {
            let shows = tour::shows(game, query, traces)?;
            return Ok(Replayed { shows, marking: Vec::new(), growing: Vec::new() });
        }
        Witness::Path(trace) => {
            trace.replay(game, &mut marking)?;
            match query {
                Query::Ctl(_) | Query::Ltl(..) => along_a_run::shows(game, query, trace, None)?,
                _ => shown_by_marking(game, query, &marking)?,
            }
        }
        Witness::Lasso { stem, cycle } => {
            stem.replay(game, &mut marking)?;
            let start = marking.clone();
            cycle.replay(game, &mut marking)?;
            if cycle.firing_count() == 0 || marking != start {
                return Err(Rejection::OpenCycle);
            }
            along_a_run::shows(game, query, stem, Some(cycle))?
        }
    };
    Ok(Replayed { shows, marking: game.holdings(&marking), growing: Vec::new() })
}

/// What follows from `marking` being reachable.
fn shown_by_marking<G: TokenGame>(
    game: &G,
    query: &Query,
    marking: &G::Marking,
) -> Result<Option<Claim>, Rejection> {
    if let Some((goal, verdict)) = query.goal() {
        return if !game.can_evaluate(marking, &goal) {
            Err(Rejection::TooLong)
        } else if goal.holds(game, marking) {
            Ok(Some(Claim::truth(verdict)))
        } else {
            Err(Rejection::MissesGoal)
        };
    }
    let counts = || game.holdings(marking).into_iter().map(|holding| i128::from(holding.tokens));
    let refuted_if = |refuted: bool| refuted.then(|| Claim::truth(false));
    Ok(match query {
        Query::Bound(sum) if !game.can_evaluate(marking, &Condition::AtMost(sum.clone(), 0)) => {
            return Err(Rejection::TooLong);
        }
        Query::Bound(sum) => Some(Claim::AtLeast(game.value(marking, sum))),
        Query::Count(Measure::MaxTokensInPlace) => Some(Claim::AtLeast(counts().max().unwrap_or(0))),
        Query::Count(Measure::MaxTokensPerMarking) => Some(Claim::AtLeast(counts().sum())),
        Query::Live(groups) => refuted_if(!groups.is_empty() && game.is_deadlock(marking)),
        Query::Reversible => refuted_if(game.is_deadlock(marking) && *marking != game.initial_marking()),
        _ => None,
    })
}
