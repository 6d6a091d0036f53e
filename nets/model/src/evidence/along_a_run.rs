//! What a single run shows about a temporal formula, in Kleene's three-valued logic.
//!
//! A run says nothing of what follows an unfinished path, nor, in CTL, of the branches not taken. Those
//! count as unknown, so a formula that still comes out true or false is so in the net.

use super::trace::MOST_FIRINGS_FOLLOWED;
use crate::{
    Claim, Condition, Ctl, Fairness, FairnessKind, Ltl, Quantifier, Query, Rejection, TokenGame, Trace,
};

/// Ordered so that conjunction is the minimum, and disjunction the maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    False,
    Unknown,
    True,
}

/// A formula's truth at each position of the run.
type Labels = Vec<Truth>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Unfinished,
    Deadlock,
    /// The last position is followed by this one.
    LoopsTo(usize),
}

struct Run<'a, G> {
    game: &'a G,
    stem: &'a Trace,
    cycle: Option<&'a Trace>,
    positions: usize,
    ending: Ending,
}

/// The run has been replayed already, and a cycle found to be closed.
pub(super) fn shows<G: TokenGame>(
    game: &G,
    query: &Query,
    stem: &Trace,
    cycle: Option<&Trace>,
) -> Result<Option<Claim>, Rejection> {
    let run = Run::new(game, stem, cycle)?;
    Ok(match query {
        Query::Ctl(formula) => match run.ctl(formula)?[0] {
            Truth::Unknown => None,
            truth => Some(Claim::truth(truth == Truth::True)),
        },
        Query::Ltl(formula, assumptions) => {
            // Any finite run can be continued fairly, so only a cycle can be unfair.
            assumptions.iter().try_for_each(|assumption| run.check_fair(assumption))?;
            (run.ltl(formula)?[0] == Truth::False).then(|| Claim::truth(false))
        }
        _ => None,
    })
}

impl<'a, G: TokenGame> Run<'a, G> {
    fn new(game: &'a G, stem: &'a Trace, cycle: Option<&'a Trace>) -> Result<Self, Rejection> {
        let length = |trace: &Trace| match trace.firing_count() {
            firings @ ..=MOST_FIRINGS_FOLLOWED => Ok(firings as usize),
            _ => Err(Rejection::TooLong),
        };
        let stem_length = length(stem)?;
        let (positions, ending) = if let Some(cycle) = cycle {
            (stem_length + length(cycle)?, Ending::LoopsTo(stem_length))
        } else {
            let mut last = game.initial_marking();
            stem.replay(game, &mut last)?;
            (stem_length + 1, if game.is_deadlock(&last) { Ending::Deadlock } else { Ending::Unfinished })
        };
        Ok(Self { game, stem, cycle, positions, ending })
    }

    fn condition(&self, condition: &Condition) -> Result<Labels, Rejection> {
        let truth = |marking: &_| match self.game.can_evaluate(marking, condition) {
            true if condition.holds(self.game, marking) => Ok(Truth::True),
            true => Ok(Truth::False),
            false => Err(Rejection::TooLong),
        };
        let mut marking = self.game.initial_marking();
        let mut labels = vec![truth(&marking)?];
        for trace in std::iter::once(self.stem).chain(self.cycle) {
            trace.follow(&mut |firing| {
                self.game.fire(&mut marking, firing)?;
                labels.push(truth(&marking)?);
                Ok(())
            })?;
        }
        labels.truncate(self.positions);
        Ok(labels)
    }

    fn check_fair(&self, assumption: &Fairness) -> Result<(), Rejection> {
        let (Some(cycle), Ending::LoopsTo(start)) = (self.cycle, self.ending) else { return Ok(()) };
        let mut fires = false;
        cycle.follow(&mut |firing| {
            fires |= self.game.fired(firing).iter().any(|each| assumption.transitions.contains(each));
            Ok(())
        })?;
        let enabled = self.condition(&Condition::Fireable(assumption.transitions.clone()))?;
        let must_fire = match assumption.kind {
            FairnessKind::Weak => !enabled[start..].contains(&Truth::False),
            FairnessKind::Strong => enabled[start..].contains(&Truth::True),
        };
        if must_fire && !fires { Err(Rejection::Unfair) } else { Ok(()) }
    }

    fn ctl(&self, formula: &Ctl) -> Result<Labels, Rejection> {
        let all = |operands: &[Ctl]| operands.iter().map(|each| self.ctl(each)).collect::<Result<_, _>>();
        Ok(match formula {
            Ctl::State(condition) => self.condition(condition)?,
            Ctl::Not(inner) => negated(self.ctl(inner)?),
            Ctl::And(operands) => self.fold(all(operands)?, Truth::True, Truth::min),
            Ctl::Or(operands) => self.fold(all(operands)?, Truth::False, Truth::max),
            Ctl::Next(paths, inner) => self.next(Some(*paths), &self.ctl(inner)?),
            Ctl::Finally(paths, goal) => self.finally(Some(*paths), self.ctl(goal)?),
            Ctl::Globally(paths, inner) => {
                negated(self.finally(Some(paths.dual()), negated(self.ctl(inner)?)))
            }
            Ctl::Until(paths, before, goal) => self.until(Some(*paths), &self.ctl(before)?, self.ctl(goal)?),
        })
    }

    fn ltl(&self, formula: &Ltl) -> Result<Labels, Rejection> {
        let all = |operands: &[Ltl]| operands.iter().map(|each| self.ltl(each)).collect::<Result<_, _>>();
        Ok(match formula {
            Ltl::State(condition) => self.condition(condition)?,
            Ltl::Not(inner) => negated(self.ltl(inner)?),
            Ltl::And(operands) => self.fold(all(operands)?, Truth::True, Truth::min),
            Ltl::Or(operands) => self.fold(all(operands)?, Truth::False, Truth::max),
            Ltl::Next(inner) => self.next(None, &self.ltl(inner)?),
            Ltl::Finally(goal) => self.finally(None, self.ltl(goal)?),
            Ltl::Globally(inner) => negated(self.finally(None, negated(self.ltl(inner)?))),
            Ltl::Until(before, goal) => self.until(None, &self.ltl(before)?, self.ltl(goal)?),
        })
    }

    fn fold(&self, operands: Vec<Labels>, neutral: Truth, combine: fn(Truth, Truth) -> Truth) -> Labels {
        let at = |position: usize| operands.iter().map(|labels| labels[position]).fold(neutral, combine);
        (0..self.positions).map(at).collect()
    }

    /// The truth of `labels` one step after `position`, or `None` at a deadlock. `paths` is `None` in LTL.
    fn after(&self, paths: Option<Quantifier>, labels: &Labels, position: usize) -> Option<Truth> {
        let on_this_run = match self.ending {
            _ if position + 1 < self.positions => labels[position + 1],
            Ending::LoopsTo(start) => labels[start],
            Ending::Unfinished => Truth::Unknown,
            Ending::Deadlock => return None,
        };
        Some(match paths {
            Some(Quantifier::Exists) => on_this_run.max(Truth::Unknown),
            Some(Quantifier::All) => on_this_run.min(Truth::Unknown),
            None => on_this_run,
        })
    }

    fn next(&self, paths: Option<Quantifier>, labels: &Labels) -> Labels {
        let at_deadlock = |position: usize| match paths {
            Some(Quantifier::Exists) => Truth::False,
            Some(Quantifier::All) => Truth::True,
            None => labels[position],
        };
        (0..self.positions)
            .map(|at| self.after(paths, labels, at).unwrap_or_else(|| at_deadlock(at)))
            .collect()
    }

    fn finally(&self, paths: Option<Quantifier>, goal: Labels) -> Labels {
        self.until(paths, &vec![Truth::True; self.positions], goal)
    }

    /// The least fixed point. Two backward passes reach it: the second carries values round the cycle.
    fn until(&self, paths: Option<Quantifier>, before: &Labels, goal: Labels) -> Labels {
        let mut labels = goal;
        for position in (0..self.positions).rev().chain((0..self.positions).rev()) {
            let later = self.after(paths, &labels, position).unwrap_or(Truth::False);
            labels[position] = labels[position].max(before[position].min(later));
        }
        labels
    }
}

fn negated(labels: Labels) -> Labels {
    let negate = |truth| match truth {
        Truth::False => Truth::True,
        Truth::Unknown => Truth::Unknown,
        Truth::True => Truth::False,
    };
    labels.into_iter().map(negate).collect()
}
