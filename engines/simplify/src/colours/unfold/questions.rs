//! Questions about a coloured net, asked of its unfolding.
//!
//! A place means its total, and a transition any of its bindings. Counts need no change: they speak of the
//! unfolding, from which only what never holds a token or never fires is missing.

use std::ops::Range;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_contract::{Carry, DerivedQuestion, Proof, Session, Stop};
use petrace_model::{Claim, Condition, Fairness, PlaceId, Query, Question, Sum, TransitionId};

use super::FlatNet;
use super::draft::Unfolded;

struct Rewriter<'a> {
    net: &'a FlatNet<'a>,
    unfolded: &'a Unfolded,
    transitions: IndexVec<TransitionId, Range<usize>>,
    spare_bytes: usize,
}

/// Answers the questions that a transition without bindings settles, and leaves out those that do not fit.
pub fn rewrite(
    net: &FlatNet,
    unfolded: &Unfolded,
    asked: &[&Question],
    session: &mut Session,
) -> Result<Vec<DerivedQuestion>, Stop> {
    let transitions = unfolded.bindings.iter().scan(0, |end, bindings| {
        *end += bindings.count;
        Some(*end - bindings.count..*end)
    });
    let spare_bytes = unfolded.spare_bytes;
    let mut rewriter = Rewriter { net, unfolded, transitions: transitions.collect(), spare_bytes };
    let (mut questions, mut failure) = (Vec::new(), None);
    for &&Question { id, ref query } in asked {
        session.poll()?;
        if !session.is_open(id) {
            continue;
        }
        let spare_bytes = rewriter.spare_bytes;
        match rewriter.query(query) {
            Ok(Query::QuasiLive(groups) | Query::Live(groups)) if groups.iter().any(Vec::is_empty) => {
                session.answer(id, Claim::truth(false), Proof::Theorem);
            }
            Ok(query) => {
                questions.push(DerivedQuestion { question: Question { id, query }, carry: Carry::Exact })
            }
            Err(stop) => (rewriter.spare_bytes, failure) = (spare_bytes, Some(stop)),
        }
    }
    failure.filter(|_| questions.is_empty()).map_or(Ok(questions), Err)
}

impl Rewriter<'_> {
    fn query(&mut self, query: &Query) -> Result<Query, Stop> {
        Ok(match query {
            Query::Reachable(condition) => Query::Reachable(self.condition(condition)?),
            Query::Invariant(condition) => Query::Invariant(self.condition(condition)?),
            Query::Bound(sum) => Query::Bound(self.sum(sum)?),
            Query::Ctl(formula) => Query::Ctl(formula.try_map_conditions(&mut |each| self.condition(each))?),
            Query::Ltl(formula, assumptions) => {
                let mut fairness = Vec::new();
                for assumption in assumptions {
                    let transitions = self.transitions(&assumption.transitions)?;
                    fairness
                        .extend((!transitions.is_empty()).then_some(Fairness { transitions, ..*assumption }));
                }
                Query::Ltl(formula.try_map_conditions(&mut |each| self.condition(each))?, fairness)
            }
            Query::OneSafe(groups) => Query::OneSafe(self.place_groups(groups)),
            Query::StableMarking(groups) => Query::StableMarking(self.place_groups(groups)),
            Query::QuasiLive(groups) => {
                Query::QuasiLive(groups.iter().map(|each| self.transitions(each)).try_collect()?)
            }
            Query::Live(groups) => {
                Query::Live(groups.iter().map(|each| self.transitions(each)).try_collect()?)
            }
            Query::Reversible | Query::Bounded | Query::Count(_) => query.clone(),
        })
    }

    fn condition(&mut self, condition: &Condition) -> Result<Condition, Stop> {
        condition.try_map_atoms(&mut |atom| match atom {
            Condition::AtMost(sum, limit) => Ok(Condition::at_most(self.sum(sum)?, *limit)),
            Condition::Fireable(any_of) => Ok(Condition::fireable(self.transitions(any_of)?)),
            other => Ok(other.clone()),
        })
    }

    fn sum(&mut self, sum: &Sum) -> Result<Sum, Stop> {
        let mut places = Vec::new();
        for &(place, factor) in &sum.places {
            places.extend(self.places(place).map(|unfolded| (unfolded, factor)));
        }
        self.spend(size_of_val(&places[..]))?;
        if sum.colours.is_empty() {
            return Ok(Sum { places, ..Sum::default() });
        }
        for (place, colour, factor) in &sum.colours {
            let (first, codes) = &self.unfolded.places[*place];
            let code = self.net.layouts[*place].code(self.net.positions(*place, colour)?);
            places.extend(codes.binary_search(&code).map(|offset| (*first + offset, *factor)));
        }
        Ok(Sum::new(places)?)
    }

    fn places(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> + use<> {
        let (first, codes) = &self.unfolded.places[place];
        (first.index()..first.index() + codes.len()).map(PlaceId::new)
    }

    fn place_groups(&self, groups: &[Vec<PlaceId>]) -> Vec<Vec<PlaceId>> {
        groups.iter().map(|group| group.iter().flat_map(|&place| self.places(place)).collect()).collect()
    }

    fn transitions(&mut self, group: &[TransitionId]) -> Result<Vec<TransitionId>, Stop> {
        let unfolded = group
            .iter()
            .flat_map(|&each| self.transitions[each].clone())
            .map(TransitionId::new)
            .collect_vec();
        self.spend(size_of_val(&unfolded[..]))?;
        Ok(unfolded)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Stop> {
        self.spare_bytes = self.spare_bytes.checked_sub(bytes).ok_or(Stop::OutOfMemory)?;
        Ok(())
    }
}
