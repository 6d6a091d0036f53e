//! CTL by fixed points within the reachable markings (Clarke, Emerson and Sistla; Burch and others).
//!
//! Every temporal operator but `X` comes down to one [`Search`], whose least fixed point is a constrained
//! backward saturation. A formula is evaluated only on the markings where its value matters. So the outer
//! operators, which matter only near the initial marking, often need no fixed point at all.

use index_vec::index_vec;
use itertools::Itertools;
use petrace_model::{Ctl, HashMap, Quantifier, Witness};

use super::product::PLAIN;
use super::runs::Run;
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

/// For each formula solved so far, the markings from which its search succeeds.
pub type Solved<'f> = HashMap<&'f Ctl, Set>;

pub struct CtlChecker<'c, 'a> {
    pub space: &'c mut StateSpace<'a>,
    pub solved: &'c mut Solved<'a>,
}

impl<'a> CtlChecker<'_, 'a> {
    pub fn holds(&mut self, formula: &'a Ctl) -> Outcome<bool> {
        let initial = self.space.forest.singleton(&self.space.initial)?;
        Ok(!self.select(&initial, Scope::Near, (formula, true))?.is_empty())
    }

    /// The markings of `set` that satisfy the literal.
    fn select(&mut self, set: &Set, scope: Scope, (formula, wanted): Literal<'a>) -> Outcome<Set> {
        let (subset, value) = match (formula, Search::of(formula)) {
            _ if set.is_empty() => return Ok(Set::empty()),
            (_, Some(search)) => (self.search(set, scope, formula, &search)?, search.verdict),
            (Ctl::State(condition), _) => return self.space.select(set, condition, wanted),
            (Ctl::Not(inner), _) => return self.select(set, scope, (inner, !wanted)),
            (Ctl::Next(paths, inner), _) => {
                let (exists, steps) = (*paths == Quantifier::Exists, self.space.all_steps()?);
                let mut next = self.space.reachable.clone();
                if scope == Scope::Near {
                    next = self.space.forest.successors(set, steps, &next)?;
                }
                let targets = self.select(&next, scope, (inner, exists))?;
                (self.space.forest.predecessors(&targets, steps, set)?, exists)
            }
            _ => {
                let (operands, neutral) = junction(formula);
                (self.select_all(set, scope, operands.iter().map(|operand| (operand, neutral)))?, neutral)
            }
        };
        self.space.part(set, subset, value == wanted)
    }

    fn select_all(
        &mut self,
        set: &Set,
        scope: Scope,
        literals: impl IntoIterator<Item = Literal<'a>>,
    ) -> Outcome<Set> {
        let mut cheapest_first = literals.into_iter().sorted_by_cached_key(|literal| fixed_points(literal.0));
        cheapest_first.try_fold(set.clone(), |rest, literal| self.select(&rest, scope, literal))
    }

    /// The markings of `set` at which a path may stay, and those that are goals.
    fn stay_and_goal(&mut self, set: &Set, scope: Scope, search: &Search<'a>) -> Outcome<(Set, Set)> {
        let goal = search.goal.clone().map(|goal| self.select_all(set, scope, goal)).transpose()?;
        let goal = goal.unwrap_or_else(Set::empty);
        if goal == *set || (goal.is_empty() && !search.weak && *set == self.space.reachable) {
            return Ok((goal.clone(), goal));
        }
        let stay = self.select_all(set, scope, search.stay)?;
        Ok((self.space.forest.union(&stay, &goal)?, goal))
    }

    /// The markings of `set` from which the search succeeds.
    fn search(&mut self, set: &Set, scope: Scope, formula: &'a Ctl, search: &Search<'a>) -> Outcome<Set> {
        if let Some(known) = self.solved.get(formula) {
            return self.space.forest.intersection(set, known);
        }
        if scope == Scope::Near {
            let (stay, goal) = self.stay_and_goal(set, scope, search)?;
            if stay == goal {
                return Ok(goal);
            }
        }
        let (stay, mut goal) = self.stay_and_goal(&self.space.reachable.clone(), Scope::Far, search)?;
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
        let mut found = forest.ancestors(&goal, &stay)?;
        if search.weak {
            let (steps, forest) = (self.space.all_steps()?, &mut self.space.forest);
            let mut endless = forest.difference(&stay, &found)?;
            loop {
                if scope == Scope::Near && forest.intersection(set, &endless)?.is_empty() {
                    return forest.intersection(set, &found);
                }
                let going_on = forest.predecessors(&endless, steps, &endless)?;
                if std::mem::replace(&mut endless, going_on) == endless {
                    break;
                }
            }
            found = forest.union(&found, &endless)?;
        }
        self.solved.insert(formula, found.clone());
        self.space.forest.intersection(set, &found)
    }

    fn with_deadlocks(&mut self, goal: &Set, stay: &Set) -> Outcome<Set> {
        let deadlocks = self.space.deadlocks()?;
        let ends = self.space.forest.intersection(stay, &deadlocks)?;
        self.space.forest.union(goal, &ends)
    }

    /// A run that shows as much as one run can of why the formula has this value, if it shows anything.
    pub fn illustrate(&mut self, formula: &'a Ctl, value: bool) -> Outcome<Option<Witness>> {
        self.extend(Run::at(PLAIN, self.space.initial.clone()), (formula, value))
    }

    /// The literal holds where the run ends.
    fn extend(&mut self, mut run: Run, (formula, value): Literal<'a>) -> Outcome<Option<Witness>> {
        let (steps, reachable) = (self.space.plain_steps()?, self.space.reachable.clone());
        let here = self.space.forest.singleton(&run.end.marking)?;
        let mut reasons = Vec::new();
        match (formula, Search::of(formula)) {
            (Ctl::State(_), _) => return Ok(Some(Witness::Path(run.trace))),
            (Ctl::Not(inner), _) => reasons.push((&**inner, !value)),
            (Ctl::Next(paths, inner), _) if (*paths == Quantifier::Exists) == value => {
                let next = self.space.forest.successors(&here, steps.transitions, &reachable)?;
                let targets = self.select(&next, Scope::Near, (inner, value))?;
                self.space.step(&mut run, &steps, None, &index_vec![targets])?;
                reasons.push((inner, value));
            }
            (_, Some(search)) if search.verdict == value => {
                let (stay, mut goal) = self.stay_and_goal(&reachable, Scope::Far, &search)?;
                if search.weak {
                    goal = self.with_deadlocks(&goal, &stay)?;
                }
                let (arriving, stay) = (self.space.forest.ancestors(&goal, &stay)?, index_vec![stay]);
                if !self.space.forest.contains(&arriving, &run.end.marking) {
                    let core = self.space.fair_core(&steps, &[], stay)?;
                    return self.space.lasso(run, &steps, &[], &core);
                }
                self.space.lead(&mut run, &steps, index_vec![goal], &stay)?;
                reasons.extend(search.goal.into_iter().flatten());
            }
            _ => reasons.extend(junction(formula).0.iter().map(|operand| (operand, value))),
        }
        let here = self.space.forest.singleton(&run.end.marking)?;
        for reason in reasons.into_iter().sorted_by_key(|reason| matches!(reason.0, Ctl::State(_))) {
            if !self.select(&here, Scope::Near, reason)?.is_empty()
                && let Some(witness) = self.extend(run.clone(), reason)?
            {
                return Ok(Some(witness));
            }
        }
        let has_moved = !run.trace.steps.is_empty();
        Ok(has_moved.then_some(Witness::Path(run.trace)))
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

/// A guess at the formula's cost.
pub fn fixed_points(formula: &Ctl) -> usize {
    match formula {
        Ctl::State(_) => 0,
        Ctl::Not(inner) | Ctl::Next(_, inner) => fixed_points(inner),
        Ctl::Finally(_, inner) | Ctl::Globally(_, inner) => 1 + fixed_points(inner),
        Ctl::Until(_, before, goal) => 1 + fixed_points(before) + fixed_points(goal),
        Ctl::And(operands) | Ctl::Or(operands) => operands.iter().map(fixed_points).sum(),
    }
}
