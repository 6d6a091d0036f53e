//! CTL from the initial marking outward (after Iwashita, Nakata and Hirose).
//!
//! To know whether *some* marking of a set meets an existential formula, carry the set forward and ask the
//! same of the operand. That stays within the markings that matter, and stops at the first that will do.

use itertools::Itertools;
use petrace_model::{Ctl, Quantifier};

use super::{CtlChecker, Literal, Scope, Search, Side, effort, junction};
use crate::check::milestones::Stage;
use crate::clock::Outcome;
use crate::diagram::Set;

impl<'a> CtlChecker<'_, 'a> {
    /// `None` if it depends on markings beyond the frontier. Each `attempt` starts with another operand of a
    /// conjunction or disjunction, in case the one that looks cheapest is not.
    pub fn holds(&mut self, formula: &'a Ctl, attempt: usize) -> Outcome<Option<bool>> {
        let (operands, neutral) = match formula {
            Ctl::Not(inner) => return Ok(self.holds(inner, attempt)?.map(|holds| !holds)),
            Ctl::And(_) | Ctl::Or(_) => junction(formula),
            _ => return self.holds_as_a_whole(formula),
        };
        let mut operands = operands.iter().sorted_by_cached_key(|operand| effort(operand)).collect_vec();
        let count = operands.len().max(1);
        operands.rotate_left(attempt % count);
        let mut verdict = Some(neutral);
        for operand in operands {
            match self.holds(operand, attempt / count)? {
                Some(value) if value != neutral => return Ok(Some(value)),
                value => verdict = verdict.and(value),
            }
        }
        Ok(verdict)
    }

    fn holds_as_a_whole(&mut self, formula: &'a Ctl) -> Outcome<Option<bool>> {
        if let Some(&known) = self.solved.initially.get(formula) {
            return Ok(known);
        }
        let initial = self.space.forest.singleton(&self.space.initial)?;
        let value = !is_existential((formula, false));
        let verdict = if self.some_meets(&initial, Scope::Near, (formula, value))? {
            Some(value)
        } else if self.frontier.is_empty() || self.some_meets(&initial, Scope::Near, (formula, !value))? {
            Some(!value)
        } else {
            None
        };
        self.solved.initially.insert(formula, verdict);
        Ok(verdict)
    }

    /// Whether some marking of the set certainly satisfies the literal.
    fn some_meets(
        &mut self,
        set: &Set,
        scope: Scope,
        literal @ (formula, wanted): Literal<'a>,
    ) -> Outcome<bool> {
        let is_unsolved = !self.solved.sets.contains_key(&(formula, Side::Certain));
        match (formula, Search::of(formula)) {
            _ if set.is_empty() => Ok(false),
            (Ctl::State(condition), _) => Ok(!self.space.find(set, condition, wanted)?.is_empty()),
            (Ctl::Not(inner), _) => self.some_meets(set, scope, (inner, !wanted)),
            (Ctl::Next(_, inner), _) if is_existential(literal) => {
                let next = self.successors(set)?;
                self.some_meets(&next, scope, (inner, wanted))
            }
            (_, Some(search)) if search.verdict == wanted && is_unsolved => {
                self.some_path(set, scope, &search)
            }
            (Ctl::And(_) | Ctl::Or(_), _) => {
                let (operands, neutral) = junction(formula);
                let literals = operands.iter().map(|operand| (operand, wanted));
                if neutral == wanted {
                    return self.some_meets_all(set, scope, literals.collect());
                }
                let cheapest_first = literals.sorted_by_cached_key(|literal| effort(literal.0));
                let mut findings = cheapest_first.map(|literal| self.some_meets(set, scope, literal));
                findings.find(|found| *found != Ok(false)).unwrap_or(Ok(false))
            }
            _ => Ok(!self.select(set, scope, Side::Certain, literal)?.is_empty()),
        }
    }

    /// Only one operand can go forward: the dearest that is able to.
    fn some_meets_all(&mut self, set: &Set, scope: Scope, mut literals: Vec<Literal<'a>>) -> Outcome<bool> {
        literals.sort_by_cached_key(|&literal| (is_existential(literal), effort(literal.0)));
        let Some(last) = literals.pop() else { return Ok(!set.is_empty()) };
        let rest = self.select_all(set, scope, Side::Certain, literals)?;
        self.some_meets(&rest, scope, last)
    }

    fn some_path(&mut self, set: &Set, scope: Scope, search: &Search<'a>) -> Outcome<bool> {
        let arrives = |this: &mut Self, set: &Set, scope| {
            search.goal.clone().map_or(Ok(false), |goal| this.some_meets_all(set, scope, goal))
        };
        if scope == Scope::Near && arrives(self, set, scope)? {
            return Ok(true);
        }
        let (start, reachable) =
            (self.select_all(set, scope, Side::Certain, search.stay)?, self.space.reachable.clone());
        if start.is_empty() {
            return if scope == Scope::Near { Ok(false) } else { arrives(self, set, scope) };
        }
        if search.stay.is_none() {
            let is_everything = self.space.forest.contains(set, &self.space.initial);
            let ahead =
                if is_everything { reachable } else { self.closure(Stage::Forward, set, &reachable)? };
            return arrives(self, &ahead, Scope::Far);
        }
        // A path may as well go on through a goal, which saves the dear single step into one.
        let (stay, goal) = self.stay_and_goal(&reachable, Scope::Far, Side::Certain, search)?;
        if goal.is_empty() && !search.weak {
            return Ok(false);
        }
        let start = self.space.forest.intersection(set, &stay)?;
        let ahead = self.closure(Stage::Forward, &start, &stay)?;
        Ok(!self.space.forest.intersection(&ahead, &goal)?.is_empty()
            || search.weak
                && !(self.with_deadlocks(&Set::empty(), &ahead)?.is_empty()
                    && self.endless(&ahead, &start)?.is_empty()))
    }
}

/// Whether the literal says that there is some path.
fn is_existential((formula, wanted): Literal) -> bool {
    match formula {
        Ctl::Not(inner) => is_existential((inner, !wanted)),
        Ctl::Next(paths, _) => (*paths == Quantifier::Exists) == wanted,
        _ => Search::of(formula).is_some_and(|search| search.verdict == wanted),
    }
}
