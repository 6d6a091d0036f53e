//! Questions about a coloured net, approximated on its skeleton.

use itertools::Itertools;
use petrace_contract::{Carry, Session, Stop};
use petrace_model::{Condition, Ctl, Ltl, Measure, Quantifier, Query, Sum};

use super::{Fullness, Skeleton};

/// How a formula on the skeleton stands to the coloured net's, in each reachable marking.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    /// It implies the coloured formula.
    Sufficient,
    /// It follows from the coloured formula.
    Necessary,
}

use Side::{Necessary, Sufficient};

impl Side {
    fn negated(self) -> Self {
        if self == Sufficient { Necessary } else { Sufficient }
    }

    /// The skeleton has more paths than the coloured net.
    fn paths(self) -> Quantifier {
        if self == Sufficient { Quantifier::All } else { Quantifier::Exists }
    }
}

pub struct Approximation<'a, 'session> {
    pub skeleton: &'a Skeleton,
    pub fullness: Fullness<'a>,
    pub session: &'a mut Session<'session>,
}

impl Approximation<'_, '_> {
    /// `None` if the skeleton can tell nothing.
    pub fn query(&mut self, query: &Query) -> Result<Option<(Query, Carry)>, Stop> {
        let approximation = match query {
            Query::Reachable(goal) => {
                (Query::Reachable(self.condition(goal, Necessary)?), Carry::Only(false))
            }
            Query::Invariant(kept) => {
                (Query::Invariant(self.condition(kept, Sufficient)?), Carry::Only(true))
            }
            Query::Bound(sum) => (Query::Bound(by_totals(sum, Sufficient)?), Carry::UpperBound),
            Query::Ctl(formula) => {
                let side = if universality(formula) >= 0 { Sufficient } else { Necessary };
                (Query::Ctl(self.ctl(formula, side)?), Carry::Only(side == Sufficient))
            }
            // What holds on all runs holds on the fair ones.
            Query::Ltl(formula, _) => {
                (Query::Ltl(self.ltl(formula, Sufficient)?, Vec::new()), Carry::Only(true))
            }
            Query::OneSafe(_) | Query::StableMarking(_) | Query::Bounded => {
                (query.clone(), Carry::Only(true))
            }
            Query::QuasiLive(groups) | Query::Live(groups) => {
                let groups = groups.iter().map(|group| self.skeleton.variants(group)).collect_vec();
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
        let mut all = |operands: &[Condition]| -> Result<Vec<_>, Stop> {
            operands.iter().map(|operand| self.condition(operand, side)).collect()
        };
        Ok(match (condition, side) {
            (Condition::And(operands), _) => Condition::all(all(operands)?),
            (Condition::Or(operands), _) => Condition::any(all(operands)?),
            (Condition::Not(inner), _) => !self.condition(inner, side.negated())?,
            (Condition::AtMost(sum, limit), _) => Condition::at_most(by_totals(sum, side)?, *limit),
            (Condition::Fireable(group), Necessary) => Condition::fireable(self.skeleton.variants(group)),
            (Condition::Fireable(group), Sufficient) => {
                Condition::fireable(self.fullness.full_variants(group, self.session)?)
            }
            (Condition::Deadlock, Necessary) => self.fullness.possible_deadlock(self.session)?,
            (Condition::Deadlock, Sufficient) | (Condition::Constant(_), _) => condition.clone(),
        })
    }

    /// Whether a coloured run that ends is a whole run of the skeleton too. If not, the skeleton can promise
    /// nothing for the future, and an eventuality must be met at once.
    fn keeps_whole_runs(&mut self) -> Result<bool, Stop> {
        Ok(self.session.knowledge().deadlock_free
            || self.condition(&Condition::Deadlock, Necessary)? == Condition::Deadlock)
    }

    /// Every path quantifier becomes the side's own.
    fn ctl(&mut self, formula: &Ctl, side: Side) -> Result<Ctl, Stop> {
        let (paths, whole_runs) = (side.paths(), self.keeps_whole_runs()?);
        let mut map = |formula: &Ctl| self.ctl(formula, side);
        Ok(match formula {
            Ctl::And(operands) => Ctl::And(operands.iter().map(map).try_collect()?),
            Ctl::Or(operands) => Ctl::Or(operands.iter().map(map).try_collect()?),
            Ctl::Finally(_, goal) | Ctl::Until(_, _, goal) if side == Sufficient && !whole_runs => map(goal)?,
            Ctl::Globally(_, inner) if side == Necessary && !whole_runs => map(inner)?,
            Ctl::Finally(_, goal) => Ctl::Finally(paths, map(goal)?.into()),
            Ctl::Globally(_, inner) => Ctl::Globally(paths, map(inner)?.into()),
            Ctl::Until(_, before, goal) => Ctl::Until(paths, map(before)?.into(), map(goal)?.into()),
            Ctl::Next(asked, inner) => {
                let next = Ctl::Next(paths, map(inner)?.into());
                let deadlock = self.condition(&Condition::Deadlock, Necessary)?;
                match side {
                    _ if *asked == paths => next,
                    Sufficient => Ctl::And(vec![Ctl::State(!deadlock), next]),
                    Necessary => Ctl::Or(vec![Ctl::State(deadlock), next]),
                }
            }
            Ctl::Not(inner) => Ctl::Not(self.ctl(inner, side.negated())?.into()),
            Ctl::State(condition) => Ctl::State(self.condition(condition, side)?),
        })
    }

    /// Without whole runs, what is left is a safety property that cannot count the repeats of a deadlock.
    fn ltl(&mut self, formula: &Ltl, side: Side) -> Result<Ltl, Stop> {
        let whole_runs = self.keeps_whole_runs()?;
        let mut map = |formula: &Ltl| self.ltl(formula, side);
        Ok(match formula {
            Ltl::And(operands) => Ltl::And(operands.iter().map(map).try_collect()?),
            Ltl::Or(operands) => Ltl::Or(operands.iter().map(map).try_collect()?),
            Ltl::Finally(goal) | Ltl::Until(_, goal) if side == Sufficient && !whole_runs => map(goal)?,
            Ltl::Globally(inner) if side == Necessary && !whole_runs => map(inner)?,
            Ltl::Next(inner) if !whole_runs && side == Sufficient => Ltl::Globally(map(inner)?.into()),
            Ltl::Next(inner) if !whole_runs => Ltl::Finally(map(inner)?.into()),
            Ltl::Next(inner) => Ltl::Next(map(inner)?.into()),
            Ltl::Finally(goal) => Ltl::Finally(map(goal)?.into()),
            Ltl::Globally(inner) => Ltl::Globally(map(inner)?.into()),
            Ltl::Until(before, goal) => Ltl::Until(map(before)?.into(), map(goal)?.into()),
            Ltl::Not(inner) => Ltl::Not(self.ltl(inner, side.negated())?.into()),
            Ltl::State(condition) => Ltl::State(self.condition(condition, side)?),
        })
    }
}

/// A sum of whole places that is no smaller (for the sufficient side), or no larger. A single colour has
/// between none and all of its place's tokens.
fn by_totals(sum: &Sum, side: Side) -> Result<Sum, Stop> {
    let singles = sum.colours.iter().map(|&(place, _, factor)| (place, factor));
    let counted = singles.filter(|&(_, factor)| (factor > 0) == (side == Sufficient));
    Ok(Sum::new(sum.places.iter().copied().chain(counted))?)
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
