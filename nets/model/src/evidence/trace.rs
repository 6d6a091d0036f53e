//! Firing sequences, with repeats folded: some witnesses take billions of firings.

use serde::{Deserialize, Serialize};

use crate::{Binding, Rejection, TokenGame, TransitionId};

/// A block that repeats more often than this is replayed by extrapolation.
const MOST_REPEATS_FIRED: u64 = 64;
/// The longest trace that is followed firing by firing, where a property needs every marking.
pub(super) const MOST_FIRINGS_FOLLOWED: u64 = 1 << 28;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Firing {
    pub transition: TransitionId,
    pub binding: Binding,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    Fire(Firing),
    Repeat(Trace, u64),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub steps: Vec<Step>,
}

impl From<TransitionId> for Firing {
    fn from(transition: TransitionId) -> Self {
        Self { transition, binding: Binding::default() }
    }
}

impl<F: Into<Firing>> FromIterator<F> for Trace {
    fn from_iter<I: IntoIterator<Item = F>>(firings: I) -> Self {
        Self { steps: firings.into_iter().map(|firing| Step::Fire(firing.into())).collect() }
    }
}

impl Trace {
    pub fn push(&mut self, firing: impl Into<Firing>) {
        self.steps.push(Step::Fire(firing.into()));
    }

    /// Appends `block`, `times` times over.
    pub fn repeat(&mut self, block: Self, times: u64) {
        match times {
            0 => {}
            1 => self.steps.extend(block.steps),
            _ => self.steps.push(Step::Repeat(block, times)),
        }
    }

    /// The number of firings with repeats written out, saturating.
    pub fn firing_count(&self) -> u64 {
        let count = |step: &Step| match step {
            Step::Fire(_) => 1,
            Step::Repeat(block, times) => block.firing_count().saturating_mul(*times),
        };
        self.steps.iter().map(count).fold(0, u64::saturating_add)
    }

    /// Fires the whole trace, in time that does not depend on how often its blocks repeat.
    pub fn replay<G: TokenGame>(&self, game: &G, marking: &mut G::Marking) -> Result<(), Rejection> {
        self.steps.iter().try_for_each(|step| match step {
            Step::Fire(firing) => Ok(game.fire(marking, firing)?),
            Step::Repeat(block, times) => block.replay_repeatedly(game, marking, *times),
        })
    }

    /// From its second round on, a block changes each count by a constant (zero, where it resets). The
    /// counts that enable a firing form an interval. So if the second and the last round can fire, every
    /// round between them can. Where that is not the whole rule, each round is fired.
    fn replay_repeatedly<G: TokenGame>(
        &self,
        game: &G,
        marking: &mut G::Marking,
        times: u64,
    ) -> Result<(), Rejection> {
        let nested = self.steps.iter().any(|step| matches!(step, Step::Repeat(..)));
        if times <= if nested { 3 } else { MOST_REPEATS_FIRED } {
            return (0..times).try_for_each(|_| self.replay(game, marking));
        }
        if !game.transfers_tell_all() {
            let block = Self { steps: vec![Step::Repeat(self.clone(), times)] };
            return block.follow(&mut |firing| Ok(game.fire(marking, firing)?));
        }
        self.replay(game, marking)?;
        let after_first = marking.clone();
        self.replay(game, marking)?;
        *marking = game.extrapolate(&after_first, marking, times - 3)?;
        self.replay(game, marking)
    }

    /// Visits every firing in order, with repeats written out.
    pub fn follow(&self, visit: &mut impl FnMut(&Firing) -> Result<(), Rejection>) -> Result<(), Rejection> {
        match self.firing_count() {
            0 => Ok(()),
            1..=MOST_FIRINGS_FOLLOWED => self.steps.iter().try_for_each(|step| match step {
                Step::Fire(firing) => visit(firing),
                Step::Repeat(block, _) if block.firing_count() == 0 => Ok(()),
                Step::Repeat(block, times) => (0..*times).try_for_each(|_| block.follow(visit)),
            }),
            _ => Err(Rejection::TooLong),
        }
    }

    /// The same trace with each firing replaced by a sequence.
    pub fn try_expand<E>(
        &self,
        expand: &mut impl FnMut(&Firing, &mut Self) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut expanded = Self::default();
        for step in &self.steps {
            match step {
                Step::Fire(firing) => expand(firing, &mut expanded)?,
                Step::Repeat(block, times) => expanded.repeat(block.try_expand(expand)?, *times),
            }
        }
        Ok(expanded)
    }
}
