//! Questions about a coloured net, approximated on its skeleton.

use itertools::Itertools;
use petrace_contract::{Carry, Session, Stop};
use petrace_model::{Condition, Ctl, Ltl, Measure, Quantifier, Query};
use petrace_toolbox::constant_folding;
use petrace_toolbox::skeleton::Fullness;
use petrace_toolbox::skeleton::Side::{self, Necessary, Sufficient};

pub struct Approximation<'a, 'session> {
    fullness: Fullness<'a>,
    session: &'a mut Session<'session>,
    /// Whether the skeleton is bisimilar to the net, once a formula has needed to know.
    is_bisimilar: Option<bool>,
}

impl<'a, 'session> Approximation<'a, 'session> {
    pub fn new(fullness: Fullness<'a>, session: &'a mut Session<'session>) -> Self {
        Self { fullness, session, is_bisimilar: None }
    }

    /// `None` if the skeleton can tell nothing.
    pub fn query(&mut self, query: &Query) -> Result<Option<(Query, Carry)>, Stop> {
        let approximation = match query {
            Query::Reachable(goal) => {
                (Query::Reachable(self.condition(goal, Necessary)?), Carry::Only(false))
            }
            Query::Invariant(kept) => {
                (Query::Invariant(self.condition(kept, Sufficient)?), Carry::Only(true))
            }
            Query::Bound(sum) => (Query::Bound(Sufficient.by_totals(sum)?), Carry::UpperBound),
            Query::Ctl(formula) => {
                let side = if universality(formula) >= 0 { Sufficient } else { Necessary };
                let approximation = self.ctl(formula, side)?;
                let is_exact = self.is_bisimilar()? && approximation == self.ctl(formula, side.negated())?;
                (
                    Query::Ctl(approximation),
                    if is_exact { Carry::Exact } else { Carry::Only(side == Sufficient) },
                )
            }
            // What holds on all runs holds on the fair ones.
            Query::Ltl(formula, _) => {
                (Query::Ltl(self.ltl(formula, Sufficient)?, Vec::new()), Carry::Only(true))
            }
            Query::OneSafe(_) | Query::StableMarking(_) | Query::Bounded => {
                (query.clone(), Carry::Only(true))
            }
            Query::QuasiLive(groups) | Query::Live(groups) => {
                let groups = groups.iter().map(|group| self.fullness.skeleton.variants(group)).collect_vec();
                let some_never_fires = groups.iter().any(Vec::is_empty);
                let never = Query::Reachable(Condition::Constant(false));
                (if some_never_fires { never } else { Query::QuasiLive(groups) }, Carry::Only(false))
            }
            Query::Count(Measure::MaxTokensPerMarking) => (query.clone(), Carry::UpperBound),
            Query::Count(_) | Query::Reversible => return Ok(None),
        };
        Ok(match approximation.0 {
            Query::Reachable(Condition::Constant(true)) | Query::Invariant(Condition::Constant(false)) => {
                None
            }
            _ => Some(approximation),
        })
    }

    fn condition(&mut self, condition: &Condition, side: Side) -> Result<Condition, Stop> {
        self.fullness.approximate(condition, side, self.session)
    }

    fn is_bisimilar(&mut self) -> Result<bool, Stop> {
        let is_bisimilar = self.is_bisimilar.map_or_else(|| self.fullness.is_total(self.session), Ok)?;
        Ok(*self.is_bisimilar.insert(is_bisimilar))
    }

    /// Holds wherever a coloured run may end although the skeleton goes on. What the skeleton does from there
    /// on can keep no promise.
    fn early_end(&mut self) -> Result<Condition, Stop> {
        let deadlock = self.condition(&Condition::Deadlock, Necessary)?;
        let never = self.session.knowledge().deadlock_free || deadlock == Condition::Deadlock;
        Ok(if never { Condition::Constant(false) } else { deadlock })
    }

    /// The skeleton has more paths than the coloured net, so every path quantifier becomes the side's own.
    fn ctl(&mut self, formula: &Ctl, side: Side) -> Result<Ctl, Stop> {
        let (is_bisimilar, end) = (self.is_bisimilar()?, self.early_end()?);
        let own = if side == Sufficient { Quantifier::All } else { Quantifier::Exists };
        let paths = |asked: &Quantifier| if is_bisimilar { *asked } else { own };
        let may_end = end != Condition::Constant(false);
        let mut map = |formula: &Ctl| self.ctl(formula, side);
        Ok(match formula {
            Ctl::And(operands) => Ctl::And(operands.iter().map(map).try_collect()?),
            Ctl::Or(operands) => Ctl::Or(operands.iter().map(map).try_collect()?),
            Ctl::Finally(asked, goal) if may_end && side == Sufficient => {
                Ctl::Until(paths(asked), Ctl::State(!end).into(), map(goal)?.into())
            }
            Ctl::Until(asked, before, goal) if may_end && side == Sufficient => {
                let before = Ctl::And(vec![Ctl::State(!end), map(before)?]);
                Ctl::Until(paths(asked), before.into(), map(goal)?.into())
            }
            Ctl::Globally(asked, inner) if may_end && side == Necessary => {
                let fails = Ctl::Finally(asked.dual(), Ctl::Not(inner.clone()).into());
                Ctl::Not(self.ctl(&fails, Sufficient)?.into())
            }
            Ctl::Finally(asked, goal) => Ctl::Finally(paths(asked), map(goal)?.into()),
            Ctl::Globally(asked, inner) => Ctl::Globally(paths(asked), map(inner)?.into()),
            Ctl::Until(asked, before, goal) => {
                Ctl::Until(paths(asked), map(before)?.into(), map(goal)?.into())
            }
            Ctl::Next(asked, inner) => {
                let next = Ctl::Next(paths(asked), map(inner)?.into());
                let deadlock = self.condition(&Condition::Deadlock, Necessary)?;
                match side {
                    _ if *asked == paths(asked) => next,
                    Sufficient => Ctl::And(vec![Ctl::State(!deadlock), next]),
                    Necessary => Ctl::Or(vec![Ctl::State(deadlock), next]),
                }
            }
            Ctl::Not(inner) => Ctl::Not(self.ctl(inner, side.negated())?.into()),
            Ctl::State(condition) => Ctl::State(self.condition(condition, side)?),
        })
    }

    /// A coloured run that ends early repeats its last marking, while the skeleton's run goes on.
    fn ltl(&mut self, formula: &Ltl, side: Side) -> Result<Ltl, Stop> {
        let end = self.early_end()?;
        let may_end = end != Condition::Constant(false);
        let mut map = |formula: &Ltl| self.ltl(formula, side);
        Ok(match formula {
            Ltl::And(operands) => Ltl::And(operands.iter().map(map).try_collect()?),
            Ltl::Or(operands) => Ltl::Or(operands.iter().map(map).try_collect()?),
            Ltl::Finally(goal) if may_end && side == Sufficient => {
                Ltl::Until(Ltl::State(!end).into(), map(goal)?.into())
            }
            Ltl::Until(before, goal) if may_end && side == Sufficient => {
                Ltl::Until(Ltl::And(vec![Ltl::State(!end), map(before)?]).into(), map(goal)?.into())
            }
            Ltl::Globally(inner) if may_end && side == Necessary => {
                Ltl::Not(self.ltl(&Ltl::Finally(Ltl::Not(inner.clone()).into()), Sufficient)?.into())
            }
            Ltl::Next(inner) if may_end => {
                let next = Ltl::Next(map(inner)?.into());
                let repeating = self.condition(&at_deadlock(inner), side)?;
                match side {
                    Sufficient => Ltl::And(vec![Ltl::State(Condition::any([!end, repeating])), next]),
                    Necessary => Ltl::Or(vec![Ltl::State(Condition::all([end, repeating])), next]),
                }
            }
            Ltl::Next(inner) => Ltl::Next(map(inner)?.into()),
            Ltl::Finally(goal) => Ltl::Finally(map(goal)?.into()),
            Ltl::Globally(inner) => Ltl::Globally(map(inner)?.into()),
            Ltl::Until(before, goal) => Ltl::Until(map(before)?.into(), map(goal)?.into()),
            Ltl::Not(inner) => Ltl::Not(self.ltl(inner, side.negated())?.into()),
            Ltl::State(condition) => Ltl::State(self.condition(condition, side)?),
        })
    }
}

/// What the formula comes to on a run that repeats a deadlock for ever.
fn at_deadlock(formula: &Ltl) -> Condition {
    match formula {
        Ltl::State(condition) => constant_folding::at_deadlock(condition),
        Ltl::Not(inner) => !at_deadlock(inner),
        Ltl::And(operands) => Condition::all(operands.iter().map(at_deadlock)),
        Ltl::Or(operands) => Condition::any(operands.iter().map(at_deadlock)),
        Ltl::Next(inner) | Ltl::Finally(inner) | Ltl::Globally(inner) | Ltl::Until(_, inner) => {
            at_deadlock(inner)
        }
    }
}

/// The universal path quantifiers less the existential ones, once negations are pushed inward.
fn universality(formula: &Ctl) -> i64 {
    let sign = |paths: &Quantifier| if *paths == Quantifier::All { 1 } else { -1 };
    match formula {
        Ctl::State(_) => 0,
        Ctl::Not(inner) => -universality(inner),
        Ctl::And(operands) | Ctl::Or(operands) => operands.iter().map(universality).sum(),
        Ctl::Next(paths, inner) | Ctl::Finally(paths, inner) | Ctl::Globally(paths, inner) => {
            sign(paths) + universality(inner)
        }
        Ctl::Until(paths, before, goal) => sign(paths) + universality(before) + universality(goal),
    }
}
