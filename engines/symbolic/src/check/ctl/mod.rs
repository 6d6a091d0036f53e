//! CTL by fixed points within the reachable markings (Clarke, Emerson and Sistla; Burch and others).
//!
//! Every temporal operator but `X` comes down to one [`Search`], whose least fixed point is a constrained
//! backward saturation. A formula is evaluated only on the markings where its value matters. So the outer
//! operators, which matter only near the initial marking, often need no fixed point at all.
//!
//! On a part of the reachable markings there are three values. A formula holds *certainly* where a path
//! within the part shows it, and *possibly* also where a path gets to the frontier; negation swaps the two.

mod forward;
mod illustration;

use itertools::Itertools;
use petrace_model::{Ctl, HashMap, Quantifier};

use super::laps::STEPS_BEFORE_LAPS;
use super::milestones::{Milestones, Stage};
use crate::clock::Outcome;
use crate::diagram::Set;
use crate::space::StateSpace;

/// A formula, and the truth value that is wanted of it.
type Literal<'f> = (&'f Ctl, bool);

/// Is there a path that stays in `stay` until it comes to `goal`?
struct Search<'f> {
    /// The formula's value where there is such a path.
    verdict: bool,
    /// `None` allows every marking.
    stay: Option<Literal<'f>>,
    /// A conjunction. `None` if there is no goal.
    goal: Option<Vec<Literal<'f>>>,
    /// Whether a path may also stay for ever, or until a deadlock.
    weak: bool,
}

impl<'f> Search<'f> {
    fn of(formula: &'f Ctl) -> Option<Self> {
        use Quantifier::{All, Exists};
        let (verdict, stay, goal, weak) = match formula {
            Ctl::Finally(Exists, goal) => (true, None, Some(vec![(&**goal, true)]), false),
            Ctl::Globally(All, inner) => (false, None, Some(vec![(&**inner, false)]), false),
            Ctl::Globally(Exists, inner) => (true, Some((&**inner, true)), None, true),
            Ctl::Finally(All, goal) => (false, Some((&**goal, false)), None, true),
            Ctl::Until(Exists, before, goal) => {
                (true, Some((&**before, true)), Some(vec![(&**goal, true)]), false)
            }
            Ctl::Until(All, before, goal) => {
                (false, Some((&**goal, false)), Some(vec![(&**goal, false), (&**before, false)]), true)
            }
            _ => return None,
        };
        Some(Self { verdict, stay, goal, weak })
    }
}

/// Whether the markings that matter are a few steps from the initial one, and so worth keeping apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Near,
    Far,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Certain,
    Possible,
}

/// What all questions share.
#[derive(Default)]
pub struct Solved<'f> {
    /// The markings from which a formula's search succeeds.
    sets: HashMap<(&'f Ctl, Side), Set>,
    initially: HashMap<&'f Ctl, Option<bool>>,
}

pub struct CtlChecker<'c, 'a> {
    pub space: &'c mut StateSpace<'a>,
    /// The markings with a step that the space may lack. Empty if it is complete.
    pub frontier: &'c Set,
    pub solved: &'c mut Solved<'a>,
    pub milestones: &'c mut Milestones,
}

impl<'a> CtlChecker<'_, 'a> {
    /// The markings of `set` that satisfy the literal.
    fn select(
        &mut self,
        set: &Set,
        scope: Scope,
        side: Side,
        (formula, wanted): Literal<'a>,
    ) -> Outcome<Set> {
        let is_complete = self.frontier.is_empty();
        // The side on which to find the markings with this value, to give them or the rest.
        let side_for = |value: bool| match (side == Side::Certain) == (value == wanted) || is_complete {
            true => Side::Certain,
            false => Side::Possible,
        };
        let (subset, value) = match (formula, Search::of(formula)) {
            _ if set.is_empty() => return Ok(Set::empty()),
            (_, Some(search)) => {
                (self.search(set, scope, side_for(search.verdict), formula, &search)?, search.verdict)
            }
            (Ctl::State(condition), _) => return self.space.select(set, condition, wanted),
            (Ctl::Not(inner), _) => return self.select(set, scope, side, (inner, !wanted)),
            (Ctl::Next(paths, inner), _) => {
                let exists = *paths == Quantifier::Exists;
                (self.next(set, scope, side_for(exists), (inner, exists))?, exists)
            }
            _ => {
                let (operands, neutral) = junction(formula);
                let literals = operands.iter().map(|operand| (operand, neutral));
                (self.select_all(set, scope, side_for(neutral), literals)?, neutral)
            }
        };
        self.space.part(set, subset, value == wanted)
    }

    fn select_all(
        &mut self,
        set: &Set,
        scope: Scope,
        side: Side,
        literals: impl IntoIterator<Item = Literal<'a>>,
    ) -> Outcome<Set> {
        let mut cheapest_first = literals.into_iter().sorted_by_cached_key(|literal| effort(literal.0));
        cheapest_first.try_fold(set.clone(), |rest, literal| self.select(&rest, scope, side, literal))
    }

    /// The markings of `set` with a step into the literal.
    fn next(&mut self, set: &Set, scope: Scope, side: Side, literal: Literal<'a>) -> Outcome<Set> {
        let next = if scope == Scope::Near { self.successors(set)? } else { self.space.reachable.clone() };
        let (targets, steps) = (self.select(&next, scope, side, literal)?, self.space.all_steps()?);
        let sources = self.space.forest.predecessors(&targets, steps, set)?;
        self.with_frontier(&sources, set, side)
    }

    fn successors(&mut self, set: &Set) -> Outcome<Set> {
        let steps = self.space.all_steps()?;
        self.space.forest.successors(set, steps, &self.space.reachable)
    }

    /// The markings of `set` at which a path may stay, and those that are goals. Anything may lie beyond the
    /// frontier, so on the possible side to get there is a goal too.
    fn stay_and_goal(
        &mut self,
        set: &Set,
        scope: Scope,
        side: Side,
        search: &Search<'a>,
    ) -> Outcome<(Set, Set)> {
        let goal = search.goal.clone().map(|goal| self.select_all(set, scope, side, goal)).transpose()?;
        let goal = goal.unwrap_or_else(Set::empty);
        let is_hopeless =
            goal.is_empty() && !search.weak && side == Side::Certain && *set == self.space.reachable;
        if goal == *set || is_hopeless {
            return Ok((goal.clone(), goal));
        }
        let stay = self.select_all(set, scope, side, search.stay)?;
        Ok((self.space.forest.union(&stay, &goal)?, self.with_frontier(&goal, &stay, side)?))
    }

    /// The markings of `set` from which the search succeeds.
    fn search(
        &mut self,
        set: &Set,
        scope: Scope,
        side: Side,
        formula: &'a Ctl,
        search: &Search<'a>,
    ) -> Outcome<Set> {
        if let Some(known) = self.solved.sets.get(&(formula, side)) {
            return self.space.forest.intersection(set, known);
        }
        if scope == Scope::Near {
            let (stay, goal) = self.stay_and_goal(set, scope, side, search)?;
            if stay == goal {
                return Ok(goal);
            }
        }
        let (stay, mut goal) = self.stay_and_goal(&self.space.reachable.clone(), Scope::Far, side, search)?;
        if search.weak {
            goal = self.with_deadlocks(&goal, &stay)?;
        }
        let forest = &mut self.space.forest;
        if stay == self.space.reachable
            && !goal.is_empty()
            && *set == forest.singleton(&self.space.initial)?
        {
            return Ok(set.clone());
        }
        let mut found = self.closure(Stage::Backward, &goal, &stay)?;
        if search.weak {
            let rest = self.space.forest.difference(&stay, &found)?;
            let endless = self.endless(&rest, if scope == Scope::Near { set } else { &rest })?;
            if scope == Scope::Near && endless.is_empty() {
                return self.space.forest.intersection(set, &found);
            }
            found = self.space.forest.union(&found, &endless)?;
        }
        self.solved.sets.insert((formula, side), found.clone());
        self.space.forest.intersection(set, &found)
    }

    /// The ends or the starts of the paths within a set.
    fn closure(&mut self, stage: Stage, start: &Set, within: &Set) -> Outcome<Set> {
        let forest = &mut self.space.forest;
        let find = || match stage {
            Stage::Forward => Ok(vec![forest.descendants(start, within)?]),
            _ => Ok(vec![forest.ancestors(start, within)?]),
        };
        Ok(self.milestones.once(stage, &[start.clone(), within.clone()], find)?.swap_remove(0))
    }

    /// The markings from which a path stays in `within` for ever; or none, as soon as `care` has none of them.
    fn endless(&mut self, within: &Set, care: &Set) -> Outcome<Set> {
        let (steps, from) = (self.space.all_steps()?, std::slice::from_ref(within));
        let resumed = self.milestones.recall(Stage::Trimming, from).and_then(|mut sets| sets.pop());
        let mut endless = resumed.unwrap_or_else(|| within.clone());
        let mut laps = None;
        for round in 0.. {
            if care != within && self.space.forest.intersection(care, &endless)?.is_empty() {
                break;
            } else if round == STEPS_BEFORE_LAPS {
                laps = Some(self.space.lap_steps()?);
            }
            let mut going_on = self.space.forest.predecessors(&endless, laps.unwrap_or(steps), &endless)?;
            if laps.is_some() {
                going_on = self.space.forest.ancestors(&going_on, &endless)?;
            }
            if std::mem::replace(&mut endless, going_on) == endless {
                return Ok(endless);
            }
            self.milestones.record(Stage::Trimming, from, std::slice::from_ref(&endless));
        }
        Ok(Set::empty())
    }

    /// On the possible side, `found` with the frontier's part of `among`.
    fn with_frontier(&mut self, found: &Set, among: &Set, side: Side) -> Outcome<Set> {
        if side == Side::Certain {
            return Ok(found.clone());
        }
        let exits = self.space.forest.intersection(among, self.frontier)?;
        self.space.forest.union(found, &exits)
    }

    fn with_deadlocks(&mut self, goal: &Set, stay: &Set) -> Outcome<Set> {
        let deadlocks = self.space.deadlocks()?;
        let ends = self.space.forest.intersection(stay, &deadlocks)?;
        self.space.forest.union(goal, &ends)
    }
}

/// The operands of a conjunction or a disjunction, and the value that needs all of them to have it.
fn junction(formula: &Ctl) -> (&[Ctl], bool) {
    match formula {
        Ctl::And(operands) => (operands, true),
        Ctl::Or(operands) => (operands, false),
        _ => (&[], true),
    }
}

/// A guess at the formula's cost. A greatest fixed point goes step by step, where saturation leaps.
pub fn effort(formula: &Ctl) -> usize {
    let own = Search::of(formula).map_or(0, |search| if search.weak { 6 } else { 2 });
    own + match formula {
        Ctl::State(_) => 0,
        Ctl::Next(_, inner) => 1 + effort(inner),
        Ctl::Not(inner) | Ctl::Finally(_, inner) | Ctl::Globally(_, inner) => effort(inner),
        Ctl::Until(_, before, goal) => effort(before) + effort(goal),
        Ctl::And(operands) | Ctl::Or(operands) => operands.iter().map(effort).sum(),
    }
}
