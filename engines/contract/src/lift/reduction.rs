//! Lifting the runs of a structurally reduced net.
//!
//! Each reduced transition stands for a sequence of the parent's firings. Those sequences share their parts,
//! and written out they can be exponentially long, so they are kept as a grammar.

use index_vec::IndexVec;
use petrace_model::{
    FiringError, Marking, Net, PtNet, Query, Rejection, Step, TokenGame, Trace, TransitionId, Witness,
};
use serde::{Deserialize, Serialize};

/// A run is not lifted if that takes more steps than this, or more looks at a transition.
const MOST_EFFORT: u64 = 1 << 24;
/// Replaying a repeated block fires it about this often, however often it repeats.
const ROUNDS_REPLAYED: u64 = 4;

index_vec::define_index_type! {
    pub struct RecipeId = u32;
}

/// A sequence of the parent's firings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Recipe {
    Fire(TransitionId),
    /// Earlier recipes in turn, each so many times.
    Parts(Vec<(RecipeId, u64)>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reduction {
    pub recipes: IndexVec<RecipeId, Recipe>,
    /// Leads the parent to the reduced net's initial marking.
    pub prefix: Vec<(RecipeId, u64)>,
    /// What each reduced transition stands for.
    pub transitions: IndexVec<TransitionId, RecipeId>,
    /// The reduced net, if at one of its deadlocks the parent may have firings left. Those cannot be
    /// observed, and come to an end in whatever order they are tried.
    pub fires_on_after: Option<PtNet>,
}

impl Reduction {
    /// `None` if the parent's run is too long, or is no lasso or pump because of a place that was removed.
    pub(super) fn lift(&self, parent: &Net, mut witness: Witness) -> Result<Option<Witness>, Rejection> {
        let stops_short = match (&witness, &self.fires_on_after) {
            (Witness::Path(trace), Some(reduced)) => reduced.is_deadlock(&last_marking(reduced, trace)?),
            _ => false,
        };
        let mut writer = Writer { recipes: &self.recipes, effort_left: MOST_EFFORT };
        let each_starts_afresh = matches!(witness, Witness::Tour(_));
        for (position, trace) in witness.traces_mut().into_iter().enumerate() {
            let mut lifted = Trace::default();
            if position == 0 || each_starts_afresh {
                writer.write(&self.prefix, &mut lifted, 1);
            }
            let body = trace.try_expand(&mut |firing, lifted| {
                let recipe = self.transitions.get(firing.transition);
                writer.write(&[(*recipe.ok_or(FiringError::Malformed(firing.transition))?, 1)], lifted, 1);
                Ok::<(), FiringError>(())
            })?;
            lifted.steps.extend(body.steps);
            *trace = lifted;
        }
        let carries_back = writer.effort_left > 0
            && match (&mut witness, parent.as_pt()) {
                (Witness::Path(trace), Some(parent)) if stops_short => fire_to_deadlock(parent, trace)?,
                (Witness::Path(_), _) => true,
                // The others are replayed firing by firing, however their repeats are folded.
                (other, _) if other.traces().iter().any(|trace| trace.firing_count() > MOST_EFFORT) => false,
                (Witness::Tour(_), _) => true,
                (repeating, _) => repeats(parent, repeating),
            };
        Ok(carries_back.then_some(witness))
    }
}

struct Writer<'a> {
    recipes: &'a IndexVec<RecipeId, Recipe>,
    effort_left: u64,
}

impl Writer<'_> {
    /// Appends the parts, until the effort runs out. Each step costs what replaying it will: `price`.
    fn write(&mut self, parts: &[(RecipeId, u64)], trace: &mut Trace, price: u64) {
        let mut pending: Vec<_> = parts.iter().rev().copied().collect();
        while let Some((recipe, times)) = pending.pop() {
            self.effort_left = self.effort_left.saturating_sub(price);
            match (&self.recipes[recipe], times) {
                _ if self.effort_left == 0 => return,
                (_, 0) => {}
                (Recipe::Fire(transition), 1) => trace.push(*transition),
                (Recipe::Parts(parts), 1) => pending.extend(parts.iter().rev()),
                _ => {
                    let mut block = Trace::default();
                    self.write(&[(recipe, 1)], &mut block, price * times.min(ROUNDS_REPLAYED));
                    trace.steps.push(Step::Repeat(block, times));
                }
            }
        }
    }
}

/// Whether the lasso or pump is one in the parent too.
fn repeats(parent: &Net, witness: &mut Witness) -> bool {
    let holds = |witness: &Witness| {
        !matches!(parent.replay(&Query::Bounded, witness), Err(Rejection::OpenCycle | Rejection::NotMonotone))
    };
    if holds(witness) {
        return true;
    }
    // A removed place that the cycle resets repeats its counts from the second round on.
    let Witness::Lasso { stem, cycle } = witness else { return false };
    stem.steps.extend_from_slice(&cycle.steps);
    holds(witness)
}

fn last_marking(net: &PtNet, trace: &Trace) -> Result<Marking, Rejection> {
    let mut marking = net.initial_marking();
    trace.replay(net, &mut marking)?;
    Ok(marking)
}

/// Extends the run with whatever is enabled. Returns whether that came to an end.
fn fire_to_deadlock(net: &PtNet, trace: &mut Trace) -> Result<bool, Rejection> {
    let mut marking = last_marking(net, trace)?;
    let touching = net.connections_by_place();
    let mut candidates: Vec<TransitionId> = net.transitions.indices().rev().collect();
    let mut is_candidate = index_vec::index_vec![true; candidates.len()];
    let mut effort = 0;
    while let Some(transition) = candidates.pop() {
        is_candidate[transition] = false;
        let times = times_in_a_row(net, &marking, transition);
        if times == 0 {
            continue;
        }
        let mut burst = Trace::default();
        burst.repeat(Trace::from_iter([transition]), times);
        burst.replay(net, &mut marking)?;
        trace.steps.extend(burst.steps);
        for connection in net.transitions[transition].connections() {
            let neighbours = &touching[connection.place];
            effort += neighbours.len() as u64;
            let is_new = |each: &TransitionId| !std::mem::replace(&mut is_candidate[*each], true);
            candidates.extend(neighbours.iter().map(|neighbour| neighbour.0).filter(is_new));
        }
        if effort > MOST_EFFORT {
            return Ok(false);
        }
    }
    Ok(true)
}

/// How often the transition can fire from here, or at least once where that is not plain to see.
fn times_in_a_row(net: &PtNet, marking: &Marking, transition: TransitionId) -> u64 {
    if !net.is_enabled(marking, transition) {
        return 0;
    }
    let limits = net.transitions[transition].connections().iter().filter_map(|connection| {
        let (window, tokens) = (net.window(connection), marking[connection.place]);
        let room = if connection.effect() < 0 { tokens - window.least } else { window.most - tokens };
        if connection.reset { Some(0) } else { room.checked_div(connection.put.abs_diff(connection.take)) }
    });
    limits.min().map_or(1, |further| further.saturating_add(1))
}
