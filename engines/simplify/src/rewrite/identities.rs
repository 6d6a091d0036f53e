//! Identities of CTL (after Bønneland, Dyhr, Jensen, Johannsen and Srba) and of LTL (after Etessami and
//! Holzmann).
//!
//! Those of LTL hold on every infinite word, so under any fairness and at a deadlock, which repeats for ever.
//! Those of CTL hold on maximal paths, finite ones included. The two logics differ only in `next`.
//! Conjunction and `globally` are simplified as the duals of disjunction and `finally`.

use petrace_model::Condition;

use super::Known;
use super::condition::{Junction, simplify};
use super::context::Context;
use super::formula::Formula::{self, And, Finally, Globally, Next, NotUntil, Or, State, Until};
use super::formula::Paths;
use super::implication::implies;

/// Operands are compared in pairs only in a junction of at most this many.
const MOST_OPERANDS_COMPARED: usize = 32;

pub struct Identities<'a> {
    known: &'a dyn Known,
    context: Context<'a>,
}

impl<'a> Identities<'a> {
    pub fn new(known: &'a dyn Known) -> Self {
        Self { known, context: Context::new(known) }
    }

    /// One pass, from the leaves up. The result is equivalent in every reachable marking.
    pub fn everywhere(&mut self, formula: &Formula) -> Formula {
        match formula {
            State(condition) => State(simplify(&mut self.context, condition)),
            And(operands) => {
                let negated = operands.iter().map(|operand| self.everywhere(operand).negated()).collect();
                self.any(negated).negated()
            }
            Or(operands) => {
                let operands = operands.iter().map(|operand| self.everywhere(operand)).collect();
                self.any(operands)
            }
            Next(paths, inner) => next(*paths, self.everywhere(inner)),
            Finally(paths, goal) => finally(*paths, self.everywhere(goal)),
            Globally(paths, inner) => finally(paths.dual(), self.everywhere(inner).negated()).negated(),
            Until(paths, before, goal) => self.until(*paths, before, goal),
            NotUntil(paths, before, goal) => self.until(*paths, before, goal).negated(),
        }
    }

    /// A formula that is equivalent in the initial marking.
    pub fn initially(&self, formula: &Formula) -> Formula {
        let each =
            |operands: &[Formula]| operands.iter().map(|each| self.initially(each)).collect::<Vec<_>>();
        match formula {
            State(condition) => Formula::constant(self.known.holds_initially(condition)),
            And(operands) => Formula::join(Junction::And, each(operands)),
            Or(operands) => Formula::join(Junction::Or, each(operands)),
            Finally(_, goal) if self.initial_truth(goal) == Some(true) => Formula::constant(true),
            Globally(_, inner) if self.initial_truth(inner) == Some(false) => Formula::constant(false),
            Until(_, before, goal) | NotUntil(_, before, goal) => {
                let now = self.initially(goal);
                match formula {
                    _ if evident(&now) != Some(true) && self.initial_truth(before) != Some(false) => {
                        formula.clone()
                    }
                    Until(..) => now,
                    _ => now.negated(),
                }
            }
            Next(..) | Finally(..) | Globally(..) => formula.clone(),
        }
    }

    fn initial_truth(&self, formula: &Formula) -> Option<bool> {
        evident(&self.initially(formula))
    }

    fn any(&mut self, operands: Vec<Formula>) -> Formula {
        let mut merged: Vec<Formula> = Vec::new();
        // Sorting puts the operands that merge side by side.
        for operand in Formula::join(Junction::Or, operands).into_operands(Junction::Or) {
            let both =
                |one: &Formula, other: &Formula| Formula::join(Junction::Or, [one.clone(), other.clone()]);
            match (merged.last_mut(), &operand) {
                (Some(State(kept)), State(other)) => *kept = Junction::Or.join([kept.clone(), other.clone()]),
                (Some(Next(paths, kept)), Next(same, other))
                | (Some(Finally(paths, kept)), Finally(same, other))
                    if paths == same && *paths != Paths::All =>
                {
                    **kept = both(kept, other);
                }
                _ => merged.push(operand),
            }
        }
        merged.retain(|operand| operand.truth() != Some(false));
        if merged.iter().any(|operand| operand.truth() == Some(true)) {
            return Formula::constant(true);
        }
        if merged.len() > MOST_OPERANDS_COMPARED {
            return Or(merged);
        }
        let mut kept = Vec::new();
        while let Some(operand) = merged.pop() {
            let mut implies_another = |formula: &Formula| {
                merged.iter().chain(&kept).any(|other| implies(&mut self.context, formula, other))
            };
            if implies_another(&operand.negated()) {
                return Formula::constant(true);
            } else if !implies_another(&operand) {
                kept.push(operand);
            }
        }
        Formula::join(Junction::Or, kept)
    }

    fn until(&mut self, paths: Paths, before: &Formula, goal: &Formula) -> Formula {
        let (mut before, goal) = (self.everywhere(before), self.everywhere(goal));
        if let State(condition) = &mut before {
            // It matters only where the goal is not met and the path goes on.
            *condition = self.context.scoped(|context| {
                context.assume(&Condition::Deadlock, false);
                if let State(goal) = &goal {
                    context.assume(goal, false);
                }
                simplify(context, condition)
            });
        }
        if before.truth() == Some(false) || is_eventual(&goal) || implies(&mut self.context, &before, &goal) {
            return goal;
        }
        if before.truth() == Some(true) || implies(&mut self.context, &goal.negated(), &before) {
            return finally(paths, goal);
        }
        match (before, goal) {
            (_, goal @ Finally(inner, _)) if inner == paths => goal,
            (before, Until(inner, same, goal)) if inner == paths && before == *same => {
                Until(paths, same, goal)
            }
            (Until(inner, before, same), goal) if inner == paths && goal == *same => {
                Until(paths, before, same)
            }
            (Next(Paths::This, before), Next(_, goal)) => Next(paths, Until(paths, before, goal).into()),
            (before, goal) => outside_eventual(goal, |rest| Until(paths, before.into(), rest.into())),
        }
    }
}

/// The truth of a Boolean combination, where its constants alone give it.
fn evident(formula: &Formula) -> Option<bool> {
    let junction = |operands: &[Formula], neutral: bool| {
        let truths: Vec<_> = operands.iter().map(evident).collect();
        if truths.contains(&Some(!neutral)) {
            Some(!neutral)
        } else {
            (!truths.contains(&None)).then_some(neutral)
        }
    };
    match formula {
        And(operands) => junction(operands, true),
        Or(operands) => junction(operands, false),
        other => other.truth(),
    }
}

fn next(paths: Paths, inner: Formula) -> Formula {
    match (paths, inner.truth()) {
        (Paths::Exists, Some(true)) => State(!Condition::Deadlock),
        (Paths::All, Some(false)) => State(Condition::Deadlock),
        (_, Some(_)) => inner,
        (Paths::This, _) if is_eventual(&inner) && is_eventual(&inner.negated()) => inner,
        _ => Next(paths, inner.into()),
    }
}

fn finally(paths: Paths, goal: Formula) -> Formula {
    // Whatever leads to the goal along paths that count anyway can be left out.
    let strip = |operand| match operand {
        Finally(inner, goal) | Until(inner, _, goal) if inner == paths || paths == Paths::Exists => *goal,
        other => other,
    };
    match Formula::join(Junction::Or, goal.into_operands(Junction::Or).into_iter().map(strip)) {
        goal if is_eventual(&goal) => goal,
        Next(Paths::This, goal) => Next(paths, Finally(paths, goal).into()),
        goal if paths == Paths::All => outside_eventual(goal, |rest| Finally(paths, rest.into())),
        goal => Finally(paths, goal.into()),
    }
}

/// Applies an operator to a goal, but for its eventual disjuncts: those hold now or never.
fn outside_eventual(goal: Formula, operator: impl FnOnce(Formula) -> Formula) -> Formula {
    let (eventual, rest): (Vec<_>, Vec<_>) =
        goal.into_operands(Junction::Or).into_iter().partition(is_eventual);
    Formula::join(Junction::Or, eventual.into_iter().chain([operator(Formula::join(Junction::Or, rest))]))
}

/// Whether the formula holds now if it holds later: in LTL on the same run, and in CTL on any path.
fn is_eventual(formula: &Formula) -> bool {
    match formula {
        State(Condition::Not(atom)) => **atom == Condition::Deadlock,
        State(condition) => matches!(condition, Condition::Constant(_)),
        And(operands) | Or(operands) => operands.iter().all(is_eventual),
        Finally(paths, _) => *paths != Paths::All,
        Next(paths, inner) | Globally(paths, inner) => *paths != Paths::All && is_eventual(inner),
        Until(..) | NotUntil(..) => false,
    }
}
