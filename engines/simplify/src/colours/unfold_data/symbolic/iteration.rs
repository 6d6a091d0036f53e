//! Iterators, written out: a round for each colour that may be in a place, which counts where it is there.

use itertools::Itertools;
use petrace_contract::Stop;
use petrace_model::{Aggregate, Binder, Condition, Domain, Iteration, Undefined, Value};

use super::{ALWAYS, NEVER, Reading, Shape, Translator, by_value, untranslatable};
use crate::colours::unfold_data::budget::undefined;
use crate::colours::unfold_data::cells::holds;
use crate::colours::unfold_data::number::Number;

#[derive(Default)]
struct Rounds {
    /// Where some round errs.
    errors: Vec<Condition>,
    /// Where a round takes place and has a value, with that value.
    bodies: Vec<(Condition, Shape)>,
}

impl Translator<'_> {
    pub(super) fn iteration(&mut self, iteration: &Iteration) -> Result<Reading<Shape>, Stop> {
        let mut rounds = Rounds::default();
        self.rounds(iteration, &iteration.binders, &ALWAYS, &mut rounds)?;
        let (errs, bodies) = (Condition::any(rounds.errors), rounds.bodies);
        match iteration.aggregate {
            Aggregate::All => self.quantified(errs, bodies, false),
            Aggregate::Any => self.quantified(errs, bodies, true),
            Aggregate::Count | Aggregate::Sum => {
                Ok(Reading { errs, value: Shape::Number(self.sum(bodies)?) })
            }
            Aggregate::Least => self.extreme(errs, bodies, false),
            Aggregate::Greatest => self.extreme(errs, bodies, true),
            Aggregate::Product => Err(untranslatable()),
        }
    }

    /// `present` is where the outer binders have their present values.
    fn rounds(
        &mut self,
        iteration: &Iteration,
        binders: &[Binder],
        present: &Condition,
        rounds: &mut Rounds,
    ) -> Result<(), Stop> {
        let Some((Binder { local, domain }, inner)) = binders.split_first() else {
            return self.round(iteration, present, rounds);
        };
        let values = match domain {
            Domain::Tokens(place) => {
                self.cells.of(*place).map(|(cell, colour)| (holds(cell, 1), colour.clone())).collect_vec()
            }
            _ => match self.net.values_within(domain, self.binding, &self.locals, &mut self.budget.steps) {
                Err(Undefined::Fault(_)) => {
                    rounds.errors.push(self.budget.copy(present)?);
                    Vec::new()
                }
                Err(Undefined::Unbound) => return Err(untranslatable()),
                values => values.map_err(undefined)?.into_iter().map(|value| (ALWAYS, value)).collect(),
            },
        };
        self.locals.resize(self.locals.len().max(local.index() + 1), Value::DOT);
        for (is_there, value) in values {
            self.locals[local.index()] = value;
            self.rounds(iteration, inner, &Condition::all([present.clone(), is_there]), rounds)?;
        }
        Ok(())
    }

    fn round(&mut self, iteration: &Iteration, present: &Condition, rounds: &mut Rounds) -> Result<(), Stop> {
        let filter = self.truth(&iteration.filter)?;
        let body = match iteration.aggregate {
            _ if filter.value == NEVER => Reading { errs: NEVER, value: Shape::NONE },
            Aggregate::Count => Reading { errs: NEVER, value: Shape::known(Value::Scalar(1)) },
            _ => self.read(&iteration.body)?,
        };
        let errs = Condition::any([filter.errs, self.both(&filter.value, &body.errs)?]);
        rounds.errors.push(self.both(present, &errs)?);
        let counts = Condition::all([present.clone(), filter.value, !errs]);
        if counts != NEVER {
            rounds.bodies.push((counts, body.value));
        }
        Ok(())
    }

    /// A round whose value is `decisive` settles it, even where another errs.
    fn quantified(
        &mut self,
        errs: Condition,
        bodies: Vec<(Condition, Shape)>,
        decisive: bool,
    ) -> Result<Reading<Shape>, Stop> {
        let mut ways = Vec::new();
        for (counts, body) in bodies {
            let truth = self.as_truth(body)?;
            ways.push(self.both(&counts, &if decisive { truth } else { !truth })?);
        }
        let unsettled = !Condition::any(ways);
        let errs = self.both(&errs, &unsettled)?;
        Ok(Reading { errs, value: Shape::Truth(if decisive { !unsettled } else { unsettled }) })
    }

    fn sum(&mut self, bodies: Vec<(Condition, Shape)>) -> Result<Number, Stop> {
        let mut total = Number::default();
        for (counts, body) in bodies {
            match body {
                // A cell's count is zero anyway where its token is absent.
                Shape::Number(number)
                    if counts == ALWAYS || number.as_count().is_some_and(|cell| counts == holds(cell, 1)) =>
                {
                    total = total.plus(1, number);
                }
                other => {
                    for (case, value) in self.cases(other)? {
                        let condition = self.both(&counts, &case)?;
                        total = total
                            .plus(value.as_scalar().ok_or_else(untranslatable)?, self.indicator(condition));
                    }
                }
            }
            // The net errs where a partial sum overflows, even if later rounds would bring it back.
            if !total.has_modest_constant() {
                return Err(untranslatable());
            }
        }
        Some(total).filter(Number::is_modest).ok_or_else(untranslatable)
    }

    fn extreme(
        &mut self,
        errs: Condition,
        bodies: Vec<(Condition, Shape)>,
        is_greatest: bool,
    ) -> Result<Reading<Shape>, Stop> {
        let mut occurring = Vec::new();
        for (counts, body) in bodies {
            for (case, value) in self.cases(body)? {
                occurring.push((self.both(&counts, &case)?, value));
            }
        }
        let mut best_first = by_value(occurring).into_iter().collect_vec();
        if is_greatest {
            best_first.reverse();
        }
        let (mut none_better, mut cases) = (ALWAYS, Vec::new());
        for (value, occurs) in best_first {
            cases.push((self.both(&none_better, &occurs)?, value));
            none_better = Condition::all([none_better, !occurs]);
        }
        Ok(Reading { errs: Condition::any([errs, none_better]), value: Shape::Cases(cases) })
    }
}
