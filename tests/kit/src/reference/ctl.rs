//! CTL by fixed points. A deadlock has no successor, and a path may end there.

use petrace_model::{Ctl, Quantifier};

use super::{Reference, States};

impl Reference {
    /// For each marking, whether the formula holds there.
    pub fn ctl(&self, formula: &Ctl) -> Vec<bool> {
        let dead = |state: usize| self.edges[state].is_empty();
        let next = |paths: Quantifier, holds: &States, state: usize| match paths {
            Quantifier::Exists => self.edges[state].iter().any(|edge| holds[edge.1]),
            Quantifier::All => self.edges[state].iter().all(|edge| holds[edge.1]),
        };
        let until = |paths: Quantifier, before: States, goal: States| {
            self.fixed_point(goal, |known, at| known[at] || before[at] && !dead(at) && next(paths, known, at))
        };
        let each = |operands: &[Ctl]| operands.iter().map(|operand| self.ctl(operand)).collect::<Vec<_>>();
        match formula {
            Ctl::State(condition) => self.satisfying(condition),
            Ctl::Not(inner) => self.ctl(inner).into_iter().map(|holds| !holds).collect(),
            Ctl::And(operands) => {
                let operands = each(operands);
                self.states(|state| operands.iter().all(|holds| holds[state]))
            }
            Ctl::Or(operands) => {
                let operands = each(operands);
                self.states(|state| operands.iter().any(|holds| holds[state]))
            }
            Ctl::Next(paths, inner) => {
                let inner = self.ctl(inner);
                self.states(|state| next(*paths, &inner, state))
            }
            Ctl::Finally(paths, goal) => until(*paths, self.states(|_| true), self.ctl(goal)),
            Ctl::Until(paths, before, goal) => until(*paths, self.ctl(before), self.ctl(goal)),
            Ctl::Globally(paths, inner) => {
                self.fixed_point(self.ctl(inner), |kept, at| kept[at] && (dead(at) || next(*paths, kept, at)))
            }
        }
    }
}
