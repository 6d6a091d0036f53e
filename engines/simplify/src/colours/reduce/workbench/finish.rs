//! From the workbench to a derived task.

use std::convert::Infallible;

use index_vec::{IndexVec, index_vec};
use petrace_contract::{
    Agglomeration, Carry, Derivation, DerivedQuestion, Epilogue, Lift, Substitution, Technique,
};
use petrace_model::QueryKind::{Ctl, Deadlock, Ltl, Reachability};
use petrace_model::{
    ColouredNet, ColouredTransition, Condition, Net, PlaceId, Query, Question, Sum, TransitionId,
};

use super::Workbench;

/// The new id of each node that is kept. Nodes keep their order.
struct Renumbering {
    places: IndexVec<PlaceId, PlaceId>,
    transitions: IndexVec<TransitionId, TransitionId>,
}

impl Workbench<'_> {
    pub fn finish(self, asked: &[&Question]) -> Derivation {
        let (classes, partitions) = (self.net.classes.clone(), self.net.partitions.clone());
        let mut net =
            ColouredNet { classes, partitions, data: self.net.data.clone(), ..ColouredNet::default() };
        let mut new = Renumbering {
            places: IndexVec::new(),
            transitions: index_vec![TransitionId::new(0); self.net.transitions.len()],
        };
        for (id, place) in self.net.places.iter_enumerated() {
            new.places.push(net.places.next_idx());
            // Terms with data name places, so those keep their ids.
            if net.data.is_some() || self.observed[id] || self.flows_of(id).next().is_some() {
                net.places.push(place.clone());
            }
        }
        let mut sequences = IndexVec::new();
        for composite in self.transitions {
            let flows = composite.flows().iter();
            let mut transition = ColouredTransition::new(
                composite.transition.variables.clone(),
                composite.transition.guard.clone(),
                flows.clone().map(|flow| (new.places[flow.place], flow.take.clone())),
                flows.map(|flow| (new.places[flow.place], flow.put.clone())),
            );
            transition.clauses = composite.transition.clauses;
            new.transitions[composite.origin] = net.transitions.push(transition);
            sequences.push(composite.sequence);
        }
        let derived = |asked: &&Question| DerivedQuestion {
            question: Question { id: asked.id, query: new.query(&asked.query) },
            carry: Carry::Exact,
        };
        let substitution = Substitution(sequences);
        let epilogue = if self.seeks_only_errors { Epilogue::Err } else { Epilogue::Settle(self.delayed) };
        let lift = match net.data {
            Some(_) => Lift::Agglomeration(Agglomeration { substitution, epilogue }),
            None => Lift::Substitution(substitution),
        };
        Derivation {
            net: Some(Net::Coloured(net)),
            questions: asked.iter().map(derived).collect(),
            facts: Vec::new(),
            lift,
            techniques: vec![Technique::StructuralReduction],
        }
    }
}

impl Renumbering {
    fn query(&self, query: &Query) -> Query {
        let mut renumber = |condition: &Condition| Ok::<_, Infallible>(self.condition(condition));
        match query {
            Query::Bound(sum) => Query::Bound(self.sum(sum)),
            _ if matches!(query.kind(), Reachability | Deadlock | Ctl | Ltl) => {
                let Ok(renumbered) = query.try_map_conditions(&mut renumber);
                renumbered
            }
            _ => unreachable!("the engines declare no other kind of question"),
        }
    }

    fn condition(&self, condition: &Condition) -> Condition {
        let Ok(renumbered) = condition.try_map_atoms::<Infallible>(&mut |atom| {
            Ok(match atom {
                Condition::AtMost(sum, limit) => Condition::AtMost(self.sum(sum), *limit),
                Condition::Fireable(any_of) => {
                    Condition::fireable(any_of.iter().map(|&each| self.transitions[each]))
                }
                other => other.clone(),
            })
        });
        renumbered
    }

    fn sum(&self, sum: &Sum) -> Sum {
        let mut sum = sum.clone();
        let places = sum
            .places
            .iter_mut()
            .map(|term| &mut term.0)
            .chain(sum.colours.iter_mut().map(|term| &mut term.0));
        places.for_each(|place| *place = self.places[*place]);
        sum
    }
}
