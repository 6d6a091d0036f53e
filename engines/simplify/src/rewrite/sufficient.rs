//! Conditions on one marking that are sufficient for a temporal formula. A necessary condition is the
//! negation of one that is sufficient for the formula's negation.
//!
//! Where a function speaks of a path, it means the run at hand in LTL. In CTL it means any one path, which
//! serves every existential operator in the formula.

use petrace_model::Condition;

use super::formula::Formula::{self, And, Finally, Globally, Next, NotUntil, Or, State, Until};
use super::formula::Paths;

const NEVER: Condition = Condition::Constant(false);

/// The formula holds wherever this does.
pub fn now(formula: &Formula) -> Condition {
    match formula {
        State(condition) => condition.clone(),
        And(operands) => Condition::all(operands.iter().map(now)),
        Or(operands) => Condition::any(operands.iter().map(now)),
        Finally(_, goal) | Until(_, _, goal) => now(goal),
        NotUntil(_, before, goal) => Condition::all([now(&before.negated()), now(&goal.negated())]),
        Next(..) | Globally(..) => NEVER,
    }
}

/// The formula holds at the start of each path that passes through a marking with this condition.
pub fn passing(formula: &Formula) -> Condition {
    match formula {
        And(operands) => Condition::all(operands.iter().map(passing)),
        Or(operands) => Condition::any(operands.iter().map(passing)),
        Finally(Paths::All, goal) | Until(_, _, goal) => passing(goal),
        Finally(_, goal) => Condition::any([now(goal), passing(goal)]),
        State(_) | Next(..) | Globally(..) | NotUntil(..) => NEVER,
    }
}

/// The formula holds all along each path that ends in a deadlock with this condition.
pub fn ending(formula: &Formula) -> Condition {
    match formula {
        And(operands) => Condition::all(operands.iter().map(ending)),
        Or(operands) => Condition::any(operands.iter().map(ending)),
        State(_) | Next(Paths::All | Paths::Exists, _) | Globally(Paths::All, _) => NEVER,
        Finally(Paths::All, goal) | Until(Paths::All, _, goal) => ending(goal),
        Next(Paths::This, inner) | Globally(_, inner) => ending(inner),
        Finally(_, goal) => at_a_deadlock(goal),
        Until(_, before, goal) => {
            Condition::any([ending(goal), Condition::all([ending(before), at_a_deadlock(goal)])])
        }
        NotUntil(Paths::Exists, before, goal) => {
            Condition::all([ending(&before.negated()), ending(&goal.negated())])
        }
        NotUntil(_, _, goal) => ending(&goal.negated()),
    }
}

/// At a deadlock, the formula holds just if this does.
pub fn at_a_deadlock(formula: &Formula) -> Condition {
    match formula {
        State(condition) => condition.clone(),
        And(operands) => Condition::all(operands.iter().map(at_a_deadlock)),
        Or(operands) => Condition::any(operands.iter().map(at_a_deadlock)),
        Next(Paths::Exists, _) => NEVER,
        Next(Paths::All, _) => Condition::Constant(true),
        Next(Paths::This, inner) | Finally(_, inner) | Globally(_, inner) | Until(_, _, inner) => {
            at_a_deadlock(inner)
        }
        NotUntil(_, _, goal) => !at_a_deadlock(goal),
    }
}
