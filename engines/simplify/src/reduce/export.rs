//! Writing the reduced net down as a derived task, with its nodes numbered afresh.

use index_vec::IndexVec;
use petrace_contract::{
    Carry, Derivation, DerivedQuestion, Fact, Knowledge, Lift, Reduction, Stop, Technique,
};
use petrace_model::{
    Condition, Connection, Fairness, Measure, Net, PlaceId, PtNet, Query, Question, Sum, Tokens, Transition,
    TransitionId, Units,
};

use super::Class;
use super::net::WorkingNet;
use super::question::{OpenQuestion, map_atoms};
use super::reducer::Reducer;
use crate::rewrite::{carry, is_simpler, same_net};

impl WorkingNet {
    /// The lift of the net that has these of the present transitions, in this order.
    pub fn lift(&self, transitions: Vec<TransitionId>, fires_on_after: Option<PtNet>) -> Lift {
        Lift::Reduction(Box::new(Reduction {
            recipes: self.recipes.clone(),
            prefix: self.prefix.clone(),
            transitions: transitions.into_iter().map(|transition| self.recipe(transition)).collect(),
            fires_on_after,
        }))
    }
}

impl Reducer<'_> {
    /// `None` if nothing was gained.
    pub fn derivation(&self, knowledge: &Knowledge) -> Result<Option<Derivation>, Stop> {
        let numbering = Numbering::new(&self.net);
        let questions: Option<Vec<_>> =
            self.questions.iter().map(|question| numbering.question(question)).collect();
        let questions =
            questions.ok_or_else(|| Stop::declined("a question mentions a node that was removed"))?;
        if questions.is_empty() || !self.has_changed {
            let has_gained = |derived: &DerivedQuestion| {
                let asked = self.task.questions.iter().find(|asked| asked.id == derived.question.id);
                asked.is_some_and(|asked| is_simpler(&derived.question.query, &asked.query))
            };
            return Ok(questions.iter().any(has_gained).then(|| same_net(questions)));
        }
        let net = numbering.net(self.task.pt_net()?)?;
        let fires_on =
            self.may_stop_short && self.questions.iter().any(|question| question.class.sees_deadlocks());
        Ok(Some(Derivation {
            lift: self.net.lift(self.net.transition_ids().collect(), fires_on.then(|| net.clone())),
            net: Some(Net::Pt(net)),
            questions,
            facts: numbering.facts(knowledge),
            techniques: vec![Technique::StructuralReduction, Technique::QueryReduction],
        }))
    }
}

/// The new id of each node that is left. It keeps their order, so sorted lists stay sorted.
struct Numbering<'a> {
    working: &'a WorkingNet,
    places: IndexVec<PlaceId, Option<PlaceId>>,
    transitions: IndexVec<TransitionId, Option<TransitionId>>,
}

impl<'a> Numbering<'a> {
    fn new(working: &'a WorkingNet) -> Self {
        let (mut places, mut transitions) = (working.for_places(None), working.for_transitions(None));
        working.place_ids().enumerate().for_each(|(new, old)| places[old] = Some(new.into()));
        working.transition_ids().enumerate().for_each(|(new, old)| transitions[old] = Some(new.into()));
        Self { working, places, transitions }
    }

    fn net(&self, parent: &PtNet) -> Result<PtNet, Stop> {
        let working = self.working;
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

    fn facts(&self, knowledge: &Knowledge) -> Vec<Fact> {
        let bounds = self.working.place_ids().map(|place| self.working.places[place].range.most);
        let mut bounds: Vec<_> = bounds.enumerate().map(|(new, most)| (PlaceId::new(new), most)).collect();
        let safe = bounds.iter().all(|bound| bound.1 <= 1);
        bounds.retain(|bound| !safe && bound.1 < Tokens::MAX);
        let facts = [
            safe.then_some(Fact::Safe(true)),
            (!bounds.is_empty()).then_some(Fact::PlaceBounds(bounds)),
            knowledge.unit_safe.then_some(Fact::UnitSafe),
            self.working.deadlock_free.then_some(Fact::DeadlockFree),
        ];
        facts.into_iter().flatten().collect()
    }

    fn question(&self, question: &OpenQuestion) -> Option<DerivedQuestion> {
        // Only constant places are removed from under a count.
        let removed = self.places.iter_enumerated().filter(|place| place.1.is_none());
        let constants = removed.map(|place| i128::from(self.working.initial(place.0)));
        let carry = match question.query {
            Query::Count(Measure::MaxTokensInPlace) => {
                constants.max().map_or(Carry::Exact, Carry::NoLessThan)
            }
            Query::Count(Measure::MaxTokensPerMarking) => carry(constants.sum()),
            _ => carry(question.offset),
        };
        Some(DerivedQuestion { question: Question { id: question.id, query: self.query(question)? }, carry })
    }

    fn query(&self, question: &OpenQuestion) -> Option<Query> {
        let each_transition = || (0..self.working.transition_count).map(|each| vec![each.into()]).collect();
        let renumbered = map_atoms(&question.query, |atom| match atom {
            Condition::AtMost(sum, limit) => Some(Condition::AtMost(self.sum(sum)?, *limit)),
            Condition::Fireable(transitions) => {
                renumber(&self.transitions, transitions).map(Condition::Fireable)
            }
            other => Some(other.clone()),
        });
        Some(match renumbered? {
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

    fn sum(&self, sum: &Sum) -> Option<Sum> {
        let places = sum.places.iter().map(|&(place, factor)| Some((self.places[place]?, factor)));
        Some(Sum { places: places.collect::<Option<_>>()?, colours: Vec::new() })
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
