//! Rewriting the outermost `next` operators by the markings after the first few steps.
//!
//! A condition under `n` of them is read only after `n` steps. A formula that loses its last `next` this way
//! allows many more reductions.

use itertools::Itertools;
use petrace_model::Condition;
use petrace_toolbox::automaton::FirstMarkings;

use super::formula::Formula::{self, And, Finally, Globally, Next, NotUntil, Or, State, Until};
use super::formula::Paths;
use super::sufficient::now;

/// A formula that is equivalent in every marking that is reached by exactly that many steps.
pub fn after(steps: usize, first: &FirstMarkings, formula: &Formula) -> Formula {
    let truth = |condition: &Condition| first.truths(steps, condition)?.all_equal_value().ok();
    let holds = |formula: &Formula| truth(&now(formula)) == Some(true);
    match formula {
        _ if holds(formula) => Formula::constant(true),
        _ if holds(&formula.negated()) => Formula::constant(false),
        And(_) | Or(_) => formula.map_operands(|operand| after(steps, first, operand)),
        Next(Paths::All, _) => after(steps, first, &formula.negated()).negated(),
        // An operator that can neither succeed nor fail at once might as well start now.
        Next(paths, inner) => match after(steps + 1, first, inner) {
            Finally(same, goal) if same == *paths && holds(&goal.negated()) => Finally(same, goal),
            Globally(Paths::This, always) if holds(&always) => Globally(Paths::This, always),
            Until(same, before, goal) if same == *paths && holds(&before) && holds(&goal.negated()) => {
                Until(same, before, goal)
            }
            NotUntil(Paths::This, before, goal) if holds(&before) && holds(&goal.negated()) => {
                NotUntil(Paths::This, before, goal)
            }
            inner => Next(*paths, inner.into()),
        },
        State(_) | Finally(..) | Globally(..) | Until(..) | NotUntil(..) => formula.clone(),
    }
}
