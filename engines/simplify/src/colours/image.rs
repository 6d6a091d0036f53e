//! Questions about a coloured net, asked of its unfolding.
//!
//! A place means its total, and a transition any of its bindings. Counts need no change: they speak of the
//! unfolding, from which only what never holds a token or never fires is missing.

use std::ops::Range;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_contract::{Carry, DerivedQuestion, Proof, Session, Stop};
use petrace_model::{
    Claim, Coefficient, Condition, Fairness, HashMap, Observer, PlaceId, Query, Question, Sum, TransitionId,
    Value,
};

type FindCell<'a> = &'a dyn Fn(PlaceId, &Value) -> Result<Option<PlaceId>, Stop>;

/// What the parts of a coloured net became.
pub struct Image<'a> {
    pub places: IndexVec<PlaceId, Range<usize>>,
    pub transitions: IndexVec<TransitionId, Range<usize>>,
    /// The place of one colour, unless that never occurs.
    pub cell: FindCell<'a>,
    /// Where each observer is one, or why that cannot be said. Elsewhere it is zero.
    pub observed: HashMap<Observer, Result<Condition, Stop>>,
    pub spare_bytes: usize,
}

impl Image<'_> {
    /// Ranges of these lengths, one after another.
    pub fn consecutive(lengths: impl IntoIterator<Item = usize>) -> IndexVec<TransitionId, Range<usize>> {
        let ranges = lengths.into_iter().scan(0, |end, length| {
            *end += length;
            Some(*end - length..*end)
        });
        ranges.collect()
    }

    /// Answers the questions that a transition without bindings settles, and leaves out those that do not fit.
    pub fn rewrite(
        mut self,
        asked: &[&Question],
        session: &mut Session,
    ) -> Result<Vec<DerivedQuestion>, Stop> {
        let (mut questions, mut failure) = (Vec::new(), None);
        for &&Question { id, ref query } in asked {
            session.poll()?;
            if !session.is_open(id) {
                continue;
            }
            let spare_bytes = self.spare_bytes;
            match self.query(query) {
                Ok(Query::QuasiLive(groups) | Query::Live(groups)) if groups.iter().any(Vec::is_empty) => {
                    session.answer(id, Claim::truth(false), Proof::Theorem);
                }
                Ok(query) => {
                    questions.push(DerivedQuestion { question: Question { id, query }, carry: Carry::Exact })
                }
                Err(stop) => (self.spare_bytes, failure) = (spare_bytes, Some(stop)),
            }
        }
        failure.filter(|_| questions.is_empty()).map_or(Ok(questions), Err)
    }

    fn query(&mut self, query: &Query) -> Result<Query, Stop> {
        Ok(match query {
            Query::Reachable(_) | Query::Invariant(_) | Query::Ctl(_) => {
                query.try_map_conditions(&mut |each| self.condition(each))?
            }
            Query::Bound(sum) if sum.observers.is_empty() => Query::Bound(self.sum(sum)?),
            Query::Bound(_) => return Err(Stop::declined("the unfolding has no such sum")),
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
            Condition::AtMost(sum, limit) => {
                let tokens = self.sum(sum)?;
                self.comparison(tokens, &sum.observers, *limit)
            }
            Condition::Fireable(any_of) => Ok(Condition::fireable(self.transitions(any_of)?)),
            other => Ok(other.clone()),
        })
    }

    /// By cases, on the value of each observer.
    fn comparison(
        &mut self,
        tokens: Sum,
        observers: &[(Observer, Coefficient)],
        limit: i128,
    ) -> Result<Condition, Stop> {
        let Some(((observer, factor), others)) = observers.split_first() else {
            return Ok(Condition::at_most(tokens, limit));
        };
        let is_one = self.observed.get(observer).cloned();
        let is_one = is_one.unwrap_or_else(|| Err(Stop::declined("the unfolding has no such sum")))?;
        self.spend(2 * size_of::<Condition>() * (is_one.atoms().count() + tokens.places.len()))?;
        let if_one = self.comparison(tokens.clone(), others, limit.saturating_sub((*factor).into()))?;
        let if_zero = self.comparison(tokens, others, limit)?;
        Ok(Condition::any([Condition::all([is_one.clone(), if_one]), Condition::all([!is_one, if_zero])]))
    }

    /// Without its observers.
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
            places.extend((self.cell)(*place, colour)?.map(|cell| (cell, *factor)));
        }
        Ok(Sum::new(places)?)
    }

    fn places(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> + use<> {
        self.places[place].clone().map(PlaceId::new)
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
