//! The colours that can occur, and the bindings that they feed: a least fixed point that ignores counts,
//! inhibitors and capacities, and so misses nothing.
//!
//! The plain rule lists the candidates of a marking that holds every colour found so far. Where an arc takes a
//! single token, only its new colours are joined again (semi-naive evaluation).

use std::ops::ControlFlow::{Break, Continue};

use index_vec::{IndexVec, index_vec};
use petrace_contract::Stop;
use petrace_model::{
    Bag, ColouredMarking, ColouredNet, HashSet, Multiset, PlaceId, TokenGame, TransitionId, Value,
};

use super::budget::{Budget, undefined};
use super::instance::Instance;

/// The steps of the plain rule that count as one unit of an engine's work.
const STEPS_IN_A_UNIT: u64 = 4;

pub struct Saturated {
    /// In the order found.
    pub colours: IndexVec<PlaceId, Vec<Value>>,
    pub instances: IndexVec<TransitionId, Vec<Instance>>,
}

struct Saturation<'a> {
    net: &'a ColouredNet,
    found: Saturated,
    /// One token of each colour found.
    marking: ColouredMarking,
    bindings: HashSet<(TransitionId, Vec<Option<Value>>)>,
    budget: &'a mut Budget,
}

pub fn saturate(
    net: &ColouredNet,
    budget: &mut Budget,
    work: &mut dyn FnMut(u64) -> Result<(), Stop>,
) -> Result<Saturated, Stop> {
    let found = Saturated {
        colours: index_vec![Vec::new(); net.places.len()],
        instances: net.transitions.iter().map(|_| Vec::new()).collect(),
    };
    let marking = index_vec![Bag::default(); net.places.len()];
    let mut saturation = Saturation { net, found, marking, bindings: HashSet::default(), budget };
    for holding in net.holdings(&net.initial_marking()) {
        saturation.add_colour(holding.place, &holding.colour)?;
    }
    // For each transition and each of its flows, how many colours it has seen.
    let mut seen: IndexVec<TransitionId, Option<Vec<usize>>> = index_vec![None; net.transitions.len()];
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for (id, seen) in seen.iter_mut_enumerated() {
            let steps = saturation.budget.steps;
            is_growing |= saturation.revisit(id, seen)?;
            work(1 + (steps - saturation.budget.steps) / STEPS_IN_A_UNIT)?;
        }
    }
    Ok(saturation.found)
}

impl Saturation<'_> {
    fn add_colour(&mut self, place: PlaceId, colour: &Value) -> Result<(), Stop> {
        if self.marking[place].count(colour) == 0 {
            self.budget.add_nodes(1)?;
            self.marking[place].add(&Bag::new(vec![(colour.clone(), 1)])?)?;
            self.found.colours[place].push(colour.clone());
        }
        Ok(())
    }

    /// Tells whether the transition has new instances.
    fn revisit(&mut self, id: TransitionId, seen: &mut Option<Vec<usize>>) -> Result<bool, Stop> {
        let (flows, known) = (self.net.transitions[id].flows(), self.found.instances[id].len());
        self.budget.spend(1 + flows.len())?;
        let before = seen.replace(flows.iter().map(|flow| self.found.colours[flow.place].len()).collect());
        let grown: Vec<_> = (flows.iter().zip(before.iter().flatten()))
            .filter(|&(flow, &seen)| seen < self.found.colours[flow.place].len() && flow.takes())
            .collect();
        let takes_one = |take: &Multiset| matches!(take.summands()[..], [(_, Multiset::One(_))]);
        if before.is_some() && grown.iter().all(|(flow, _)| takes_one(&flow.take)) {
            for (flow, &seen) in grown {
                let new = self.found.colours[flow.place][seen..].iter().map(|colour| (colour.clone(), 1));
                let all = std::mem::replace(&mut self.marking[flow.place], Bag::new(new.collect())?);
                self.join(id)?;
                self.marking[flow.place] = all;
            }
        } else {
            self.join(id)?;
        }
        let new = self.found.instances[id][known..].iter().flat_map(Instance::colours_put);
        for (place, colour) in new.map(|(place, colour)| (place, colour.clone())).collect::<Vec<_>>() {
            self.add_colour(place, &colour)?;
        }
        Ok(self.found.instances[id].len() > known)
    }

    fn join(&mut self, id: TransitionId) -> Result<(), Stop> {
        let Self { net, found, marking, bindings, budget } = self;
        let (transition, instances) = (&net.transitions[id], &mut found.instances[id]);
        let (known, room) = (instances.len(), budget.nodes);
        let joined = net.candidates(marking, transition, &mut budget.steps, &mut |candidate, steps| {
            let key = (id, candidate.binding.clone());
            let can_occur = |place: PlaceId, colour: &Value| marking[place].count(colour) > 0;
            if !bindings.contains(&key)
                && let Some(instance) = Instance::of(net, transition, candidate, can_occur, steps)?
            {
                bindings.insert(key);
                instances.push(instance);
            }
            Ok(if (instances.len() - known) as u64 > room { Break(()) } else { Continue(()) })
        });
        // It breaks only where the nodes are too many.
        _ = joined.map_err(undefined)?;
        budget.add_nodes(instances.len() - known)
    }
}
