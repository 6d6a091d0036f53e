//! Which parts are joined, from the structure alone.
//!
//! It begins with a part for each place. In each round, a part looks for the neighbour with which it would
//! have the fewest ports, and then the fewest places. They are joined if the neighbour has no better choice.
//! Equal surroundings lead to equal choices, so repeated components come out as the same kind, and the tree is
//! balanced.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{Connection, PlaceId, PtNet, TransitionId};
use smallvec::SmallVec;

use super::interface::{MOST_PORTS, Port};
use super::kinds::{Kind, Kinds, PlacePlan};
use super::product::{Wire, Wiring};
use crate::diagram::Effect;
use crate::rules::Rules;

index_vec::define_index_type! {
    /// A union takes the id of its first half.
    struct PartId = u32;
}

struct Part {
    kind: Kind,
    /// Zero once another part has taken it in.
    places: usize,
    /// By port.
    border: SmallVec<[TransitionId; 8]>,
}

/// The ports and the places that a union would have.
type Cost = (usize, usize);

pub struct Parts {
    parts: IndexVec<PartId, Part>,
    /// For each transition on a border, the parts that it touches.
    touched: IndexVec<TransitionId, SmallVec<[PartId; 4]>>,
}

impl Parts {
    pub fn new(net: &PtNet, rules: &Rules, kinds: &mut Kinds, session: &mut Session) -> Result<Self, Stop> {
        // One more part has no tokens, and takes the transitions that touch no place.
        let spare = net.places.next_idx();
        let mut touched = index_vec![SmallVec::new(); net.transitions.len()];
        let mut arcs: IndexVec<PlaceId, SmallVec<[(TransitionId, &Effect); 2]>> =
            index_vec![SmallVec::new(); net.places.len() + 1];
        for (transition, effects) in rules.living() {
            for effect in if effects.is_empty() { std::slice::from_ref(&Effect::NONE) } else { effects } {
                let place = if effects.is_empty() { spare } else { effect.change.place };
                arcs[place].push((transition, effect));
                touched[transition].push(PartId::new(place.index()));
            }
        }

        let (mut parts, mut plan) = (IndexVec::with_capacity(arcs.len()), PlacePlan::default());
        for (place, arcs) in arcs.into_iter_enumerated() {
            session.work(1 + arcs.len() as u64)?;
            let mut border = SmallVec::new();
            plan.0 = net.places.get(place).map_or(0, |place| place.initial);
            plan.1.clear();
            for (transition, &effect) in arcs {
                let port = if touched[transition].len() > 1 {
                    add_port(&mut border, transition)?
                } else {
                    Port::INNER
                };
                let change = Connection { place: Effect::NONE.change.place, ..effect.change };
                plan.1.push((port, Effect { change, ..effect }));
            }
            parts.push(Part { kind: kinds.place(&plan), places: 1, border });
        }
        Ok(Self { parts, touched })
    }

    /// The kind of the whole net.
    pub fn join_all(mut self, kinds: &mut Kinds, session: &mut Session) -> Result<Kind, Stop> {
        let (mut open, mut closed) = (self.parts.indices().collect_vec(), Vec::new());
        let mut best: IndexVec<PartId, Option<Cost>> = index_vec![None; self.parts.len()];
        while !open.is_empty() {
            let is_closed = |part: &mut PartId| self.parts[*part].border.is_empty();
            closed.extend(open.extract_if(.., is_closed).map(|part| self.parts[part].kind));
            for &part in &open {
                session.work(self.parts[part].border.len() as u64)?;
                best[part] = self.neighbours(part).map(|neighbour| neighbour.1).min();
            }
            for &part in &open {
                let agrees =
                    |&(other, cost): &(PartId, Cost)| best[part] == Some(cost) && best[other] == Some(cost);
                let partner = best[part].and_then(|_| self.neighbours(part).find(agrees));
                if let Some((other, _)) = partner {
                    self.join(part, other, kinds, session)?;
                    (best[part], best[other]) = (None, None);
                }
            }
            open.retain(|&part| self.parts[part].places > 0);
        }
        closed.sort_unstable();
        let beside = |one: Result<Kind, Stop>, other: Result<Kind, Stop>| {
            kinds.join([one?, other?], Wiring::new(), session)
        };
        closed.into_iter().map(Ok).tree_reduce(beside).unwrap_or(Err(Stop::declined("the net has no parts")))
    }

    /// In the order of the part's ports.
    fn neighbours(&self, part: PartId) -> impl Iterator<Item = (PartId, Cost)> {
        let mut saved: SmallVec<[(PartId, usize); 16]> = SmallVec::new();
        for touched in self.parts[part].border.iter().map(|&transition| &self.touched[transition]) {
            // Two ports become one, or none if the transition touches nothing else.
            let ports = if touched.len() == 2 { 2 } else { 1 };
            for &other in touched.iter().filter(|&&other| other != part) {
                match saved.iter_mut().find(|each| each.0 == other) {
                    Some(each) => each.1 += ports,
                    None => saved.push((other, ports)),
                }
            }
        }
        saved.into_iter().map(move |(neighbour, saved)| {
            let (one, other) = (&self.parts[part], &self.parts[neighbour]);
            (neighbour, (one.border.len() + other.border.len() - saved, one.places + other.places))
        })
    }

    /// The first part takes the second in.
    fn join(
        &mut self,
        first: PartId,
        second: PartId,
        kinds: &mut Kinds,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let borders = [first, second].map(|part| std::mem::take(&mut self.parts[part].border));
        let (mut border, mut wiring) = (SmallVec::new(), Wiring::new());
        let only_second = borders[1].iter().filter(|transition| !borders[0].contains(transition));
        for &transition in borders[0].iter().chain(only_second) {
            let touched = &mut self.touched[transition];
            touched.retain(|part| ![first, second].contains(part));
            touched.push(first);
            let port =
                |border: &SmallVec<[TransitionId; 8]>| border.iter().position(|&each| each == transition);
            let ends = borders.each_ref().map(|border| port(border).map(Port::new));
            let outer = if touched.len() > 1 { add_port(&mut border, transition)? } else { Port::INNER };
            wiring.push(Wire { ends, outer });
        }
        session.work(wiring.len() as u64)?;
        let kind = kinds.join([self.parts[first].kind, self.parts[second].kind], wiring, session)?;
        let places = self.parts[first].places + std::mem::take(&mut self.parts[second].places);
        self.parts[first] = Part { kind, places, border };
        Ok(())
    }
}

fn add_port(border: &mut SmallVec<[TransitionId; 8]>, transition: TransitionId) -> Result<Port, Stop> {
    if border.len() == MOST_PORTS {
        return Err(Stop::declined("the net has no parts with narrow borders"));
    }
    border.push(transition);
    Ok(Port::new(border.len() - 1))
}
