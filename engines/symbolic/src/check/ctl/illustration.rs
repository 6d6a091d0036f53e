//! The run behind a CTL verdict: it follows the existential subformulas that the verdict rests on.

use index_vec::index_vec;
use itertools::Itertools;
use petrace_model::{Ctl, Quantifier, Witness};

use super::{CtlChecker, Literal, Scope, Search, Side, junction};
use crate::check::milestones::Stage;
use crate::check::product::PLAIN;
use crate::check::runs::Run;
use crate::clock::Outcome;

impl<'a> CtlChecker<'_, 'a> {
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
                let targets = self.select(&next, Scope::Near, Side::Certain, (inner, value))?;
                self.space.step(&mut run, &steps, None, &index_vec![targets])?;
                reasons.push((inner, value));
            }
            (_, Some(search)) if search.verdict == value => {
                let (stay, mut goal) = self.stay_and_goal(&reachable, Scope::Far, Side::Certain, &search)?;
                if search.weak {
                    goal = self.with_deadlocks(&goal, &stay)?;
                }
                let (arriving, stay) = (self.closure(Stage::Backward, &goal, &stay)?, index_vec![stay]);
                if !self.space.forest.contains(&arriving, &run.end.marking) {
                    let core = self.space.fair_core(&steps, &[], stay, self.milestones)?;
                    return self.space.lasso(run, &steps, &[], &core);
                }
                self.space.lead(&mut run, &steps, index_vec![goal], &stay)?;
                reasons.extend(search.goal.into_iter().flatten());
            }
            _ => reasons.extend(junction(formula).0.iter().map(|operand| (operand, value))),
        }
        let here = self.space.forest.singleton(&run.end.marking)?;
        for reason in reasons.into_iter().sorted_by_key(|reason| matches!(reason.0, Ctl::State(_))) {
            if !self.select(&here, Scope::Near, Side::Certain, reason)?.is_empty()
                && let Some(witness) = self.extend(run.clone(), reason)?
            {
                return Ok(Some(witness));
            }
        }
        let has_moved = !run.trace.steps.is_empty();
        Ok(has_moved.then_some(Witness::Path(run.trace)))
    }
}
