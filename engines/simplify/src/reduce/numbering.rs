//! Writing the working net down, with its nodes numbered afresh.

use index_vec::IndexVec;
use petrace_contract::{Carry, DerivedQuestion, Fact, Stop};
use petrace_model::{
    Condition, Connection, Fairness, Measure, PlaceId, PtNet, Query, Question, Sum, Tokens, Transition,
    TransitionId, Units,
};

use super::Class;
use super::net::WorkingNet;
use super::question::OpenQuestion;
use crate::rewrite::carry;

/// The new id of each node that is left. It keeps their order, so sorted lists stay sorted.
pub struct Numbering<'a> {
    working: &'a WorkingNet,
    places: IndexVec<PlaceId, Option<PlaceId>>,
    transitions: IndexVec<TransitionId, Option<TransitionId>>,
}

impl<'a> Numbering<'a> {
    pub fn new(working: &'a WorkingNet) -> Self {
        let (mut places, mut transitions) = (working.for_places(None), working.for_transitions(None));
        working.place_ids().enumerate().for_each(|(new, old)| places[old] = Some(new.into()));
        working.transition_ids().enumerate().for_each(|(new, old)| transitions[old] = Some(new.into()));
        Self { working, places, transitions }
    }

    pub fn net(&self) -> Result<PtNet, Stop> {
        let (working, parent) = (self.working, &self.working.frame);
        let arc = |arc: &Connection| Some(Connection { place: self.places[arc.place]?, ..*arc });
        let transition = |old| Transition::new(working.arcs(old).filter_map(arc).collect());
        let units = |mut units: Units| {
            for unit in &mut units.units {
                unit.places = unit.places.iter().filter_map(|&place| self.places[place]).collect();
            }
            units
        };
        Ok(PtNet {
            places: working.place_ids().map(|place| working.frame.places[place]).collect(),
            transitions: working.transition_ids().map(transition).collect::<Result<_, _>>()?,
            units: parent.units.clone().map(units),
            origins: parent
                .origins
                .as_ref()
                .map(|all| working.place_ids().map(|place| all[place].clone()).collect()),
        })
    }

    pub fn facts(&self) -> Vec<Fact> {
        let bounds = self.working.place_ids().map(|place| self.working.places[place].range.most);
        let mut bounds: Vec<_> = bounds.enumerate().map(|(new, most)| (PlaceId::new(new), most)).collect();
        let safe = bounds.iter().all(|bound| bound.1 <= 1);
        bounds.retain(|bound| !safe && bound.1 < Tokens::MAX);
        let facts = [
            safe.then_some(Fact::Safe(true)),
            (!bounds.is_empty()).then_some(Fact::PlaceBounds(bounds)),
            self.working.unit_safe.then_some(Fact::UnitSafe),
            self.working.deadlock_free.then_some(Fact::DeadlockFree),
        ];
        facts.into_iter().flatten().collect()
    }

    /// `None` if it mentions a node that is gone, as for [`Self::condition`].
    pub fn question(&self, question: &OpenQuestion) -> Option<DerivedQuestion> {
        // Only constant places are removed from under a count.
        let removed = self.places.iter_enumerated().filter(|place| place.1.is_none());
        let constants = removed.map(|place| i128::from(self.working.initial(place.0)));
        let carry = match question.query {
            Query::Count(Measure::MaxTokensInPlace) => {
                constants.max().map_or(Carry::Exact, Carry::NoLessThan)
            }
            Query::Count(Measure::MaxTokensPerMarking) => carry(constants.sum()),
            _ => question.carry(),
        };
        Some(DerivedQuestion { question: Question { id: question.id, query: self.query(question)? }, carry })
    }

    fn query(&self, question: &OpenQuestion) -> Option<Query> {
        let each_transition = || (0..self.working.transition_count).map(|each| vec![each.into()]).collect();
        Some(match question.query.try_map_conditions(&mut |each| self.condition(each).ok_or(())).ok()? {
            Query::QuasiLive(_) if question.class == Class::QuasiLive => Query::QuasiLive(each_transition()),
            Query::Live(_) if question.class == Class::Live => Query::Live(each_transition()),
            Query::QuasiLive(groups) => Query::QuasiLive(renumber_groups(&self.transitions, &groups)?),
            Query::Live(groups) => Query::Live(renumber_groups(&self.transitions, &groups)?),
            Query::OneSafe(groups) => Query::OneSafe(renumber_groups(&self.places, &groups)?),
            Query::StableMarking(groups) => Query::StableMarking(renumber_groups(&self.places, &groups)?),
            Query::Bound(sum) => Query::Bound(self.sum(&sum)?),
            Query::Ltl(formula, fairness) => {
                let assumption = |Fairness { kind, transitions }| {
                    Some(Fairness { kind, transitions: renumber(&self.transitions, &transitions)? })
                };
                Query::Ltl(formula, fairness.into_iter().map(assumption).collect::<Option<_>>()?)
            }
            other => other,
        })
    }

    pub fn condition(&self, condition: &Condition) -> Option<Condition> {
        let renumbered = |atom: &Condition| match atom {
            Condition::AtMost(sum, limit) => Some(Condition::AtMost(self.sum(sum)?, *limit)),
            Condition::Fireable(transitions) => {
                renumber(&self.transitions, transitions).map(Condition::Fireable)
            }
            other => Some(other.clone()),
        };
        condition.try_map_atoms(&mut |atom| renumbered(atom).ok_or(())).ok()
    }

    fn sum(&self, sum: &Sum) -> Option<Sum> {
        let places = sum.places.iter().map(|&(place, factor)| Some((self.places[place]?, factor)));
        Some(Sum { places: places.collect::<Option<_>>()?, ..Sum::default() })
    }
}

fn renumber<Id: index_vec::Idx>(new: &IndexVec<Id, Option<Id>>, nodes: &[Id]) -> Option<Vec<Id>> {
    nodes.iter().map(|node| new.raw[node.index()]).collect()
}

fn renumber_groups<Id: index_vec::Idx>(
    new: &IndexVec<Id, Option<Id>>,
    groups: &[Vec<Id>],
) -> Option<Vec<Vec<Id>>> {
    groups.iter().map(|group| renumber(new, group)).collect()
}
