//! Implication between formulas, as far as their syntax shows it (after Somenzi and Bloem).

use petrace_model::Condition;

use super::condition::simplify;
use super::context::Context;
use super::formula::Formula::{self, And, Finally, Globally, Next, NotUntil, Or, State, Until};
use super::formula::Paths;

/// The search branches at every operator, so it gives up after this many steps.
const MOST_STEPS: u32 = 200;

/// True only if `conclusion` holds wherever `premise` does.
pub fn implies(context: &mut Context, premise: &Formula, conclusion: &Formula) -> bool {
    Search { context, steps_left: MOST_STEPS }.implies(premise, conclusion)
}

struct Search<'a, 'known> {
    /// Assumes nothing of the marking at hand, since the search moves along paths.
    context: &'a mut Context<'known>,
    steps_left: u32,
}

impl Search<'_, '_> {
    fn implies(&mut self, premise: &Formula, conclusion: &Formula) -> bool {
        let Some(steps_left) = self.steps_left.checked_sub(1) else { return false };
        self.steps_left = steps_left;
        premise == conclusion
            || self.by_operands(premise, conclusion)
            || self.by_premise(premise, conclusion)
            || self.by_conclusion(premise, conclusion)
    }

    fn by_operands(&mut self, premise: &Formula, conclusion: &Formula) -> bool {
        // Every marking starts a path, if only an empty one. It need not have a successor.
        let weakens = |from: &Paths, to: &Paths| from == to || *from == Paths::All;
        match (premise, conclusion) {
            (State(premise), State(conclusion)) => self.context.scoped(|context| {
                context.assume(premise, true);
                simplify(context, conclusion) == Condition::Constant(true)
            }),
            (Next(from, premise), Next(to, conclusion)) => from == to && self.implies(premise, conclusion),
            (Finally(from, premise) | Until(from, _, premise), Finally(to, conclusion))
            | (Globally(from, premise), Globally(to, conclusion)) => {
                weakens(from, to) && self.implies(premise, conclusion)
            }
            (Until(from, before, goal), Until(to, weaker_before, weaker_goal))
            | (NotUntil(to, weaker_before, weaker_goal), NotUntil(from, before, goal)) => {
                weakens(from, to) && self.implies(goal, weaker_goal) && self.implies(before, weaker_before)
            }
            _ => false,
        }
    }

    fn by_premise(&mut self, premise: &Formula, conclusion: &Formula) -> bool {
        match premise {
            And(operands) => operands.iter().any(|operand| self.implies(operand, conclusion)),
            Or(operands) => operands.iter().all(|operand| self.implies(operand, conclusion)),
            Globally(_, now) => self.implies(now, conclusion),
            Until(_, before, goal) => self.implies(before, conclusion) && self.implies(goal, conclusion),
            _ => false,
        }
    }

    fn by_conclusion(&mut self, premise: &Formula, conclusion: &Formula) -> bool {
        match conclusion {
            And(operands) => operands.iter().all(|operand| self.implies(premise, operand)),
            Or(operands) => operands.iter().any(|operand| self.implies(premise, operand)),
            Finally(_, goal) | Until(_, _, goal) => self.implies(premise, goal),
            _ => false,
        }
    }
}
