//! From instances to a P/T net, and to the conditions under which they err.
//!
//! A P/T capacity disables what would exceed it. That is just what the error does, so a cell keeps its place's
//! capacity, unless it is seen to keep to it anyway.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use petrace_contract::Stop;
use petrace_model::{
    ColouredNet, Condition, Connection, Place, PlaceId, PtNet, Term, TokenGame, Tokens, Transition,
    TransitionId, Value,
};
use petrace_toolbox::capacities::exceedable;

use super::budget::{Budget, too_large};
use super::cells::{Cells, holds};
use super::cubes::{Cover, cubes};
use super::fixed_point::{Saturated, saturate};
use super::instance::Instance;
use super::symbolic::{Reading, Translator};

pub struct Unfolded {
    pub net: PtNet,
    pub cells: Cells,
    /// What each transition stands for, sorted by coloured transition. Inhibitors may give one binding several.
    pub firings: Vec<Part>,
    /// The bindings that may err, each with where it does.
    pub errors: Vec<(Part, Condition)>,
    /// What is left.
    pub budget: Budget,
}

/// A coloured transition under one binding.
#[derive(Clone)]
pub struct Part {
    pub transition: TransitionId,
    /// A variable has no value if the domain that it is picked from errs.
    pub binding: Vec<Option<Value>>,
}

impl Unfolded {
    pub fn of(
        net: &ColouredNet,
        mut budget: Budget,
        work: &mut dyn FnMut(u64) -> Result<(), Stop>,
    ) -> Result<Self, Stop> {
        if net.has_priorities() {
            return Err(Stop::declined("a P/T net has no priorities"));
        }
        let Saturated { colours, instances } = saturate(net, &mut budget, work)?;
        let (cells, initial, capacities) = (Cells::new(net, colours), net.initial_marking(), exceedable(net));
        let places = cells.iter().map(|(place, colour)| Place {
            initial: colour.map_or(0, |colour| initial[place].count(colour)),
            capacity: capacities[place],
        });
        let plain = PtNet { places: places.collect(), origins: Some(cells.origins(net)), ..PtNet::default() };
        let mut unfolded = Self { net: plain, cells, firings: Vec::new(), errors: Vec::new(), budget };
        for (transition, mut instances) in instances.into_iter_enumerated() {
            instances.sort_unstable_by(|one, other| one.binding.cmp(&other.binding));
            for instance in instances {
                work(1)?;
                unfolded.add(net, transition, instance)?;
            }
        }
        Ok(unfolded)
    }

    fn add(&mut self, net: &ColouredNet, transition: TransitionId, instance: Instance) -> Result<(), Stop> {
        let arcs = self.arcs(&instance).ok_or_else(too_large)?;
        let never = Term::Constant(Value::FALSE);
        let inhibitor = net.transitions[transition].clauses.inhibitor.as_ref().unwrap_or(&never);
        let Reading { errs, value: is_inhibited } =
            Translator::new(net, &self.cells, &instance.binding, &mut self.budget).truth(inhibitor)?;
        let part = Part { transition, binding: instance.binding };

        let errs_by_itself = match instance.put {
            Some(_) => Condition::any(arcs.values().map(|arc| overflow(&self.net.places, arc))),
            None => Condition::Constant(true),
        };
        let fails = Condition::any([errs.clone(), Condition::all([!is_inhibited.clone(), errs_by_itself])]);
        if fails != Condition::Constant(false) {
            let taken = arcs.values().filter(|arc| arc.take > 0).map(|arc| holds(arc.place, arc.take));
            let resembled = instance.erring.iter().map(|(place, likeness)| {
                let alike = self.cells.of(*place).filter(|(_, colour)| likeness.fits(colour));
                Condition::any(alike.map(|(cell, _)| holds(cell, 1)))
            });
            let error = Condition::all(taken.chain(resembled).chain([fails]));
            self.budget.spend(error.atoms().count())?;
            self.errors.extend((error != Condition::Constant(false)).then(|| (part.clone(), error)));
        }
        if instance.put.is_some() {
            let cubes = cubes(Condition::all([!errs, !is_inhibited]), Cover::Disjoint, &mut self.budget)?;
            self.budget.add_nodes(cubes.len().saturating_sub(1))?;
            for cube in cubes {
                self.net
                    .transitions
                    .push(Transition::new(arcs.values().copied().chain(cube.arcs()).collect())?);
                self.firings.push(part.clone());
            }
        }
        Ok(())
    }

    /// By cell. The fixed point has given every colour that an instance moves a cell.
    fn arcs(&self, instance: &Instance) -> Option<BTreeMap<PlaceId, Connection>> {
        let mut arcs = BTreeMap::new();
        for (at, (place, taken)) in instance.taken.iter().enumerate() {
            let put = instance.put.as_ref().map(|put| &put[at]);
            for (colour, _) in taken.iter().chain(put.into_iter().flat_map(|put| put.iter())) {
                let (cell, put) = (self.cells.find(*place, colour)?, put.map_or(0, |put| put.count(colour)));
                arcs.insert(cell, Connection { take: taken.count(colour), put, ..Connection::to(cell) });
            }
        }
        Some(arcs)
    }
}

/// Where the arc would leave more than its cell's capacity, given that its tokens are there.
fn overflow(places: &IndexVec<PlaceId, Place>, arc: &Connection) -> Condition {
    match places[arc.place].capacity.filter(|_| arc.put > arc.take).map(|most| most.checked_sub(arc.put)) {
        None => Condition::Constant(false),
        Some(None) => Condition::Constant(true),
        Some(Some(room)) => holds(arc.place, Tokens::saturating_add(room + arc.take, 1)),
    }
}
