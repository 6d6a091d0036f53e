//! McMillan's unfolding, cut off as by Esparza, Römer and Vogler.
//!
//! Events are added in an adequate order of their histories. An event whose history leads to a marking that an
//! earlier one's did is a cut-off, and is not continued. Every reachable marking is then the end of some
//! configuration without cut-offs. That needs a safe net, which is checked on the way: the least configuration
//! that is unsafe has no cut-off before its last event, so that event is met.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::{HashSet, PlaceId, PtNet, TransitionId};

use crate::adequate_order::Rank;

index_vec::define_index_type! {
    /// In an order that respects causality.
    pub struct EventId = u32;
}

index_vec::define_index_type! {
    /// An occurrence of a token in a place.
    pub struct ConditionId = u32;
}

pub struct Event {
    pub transition: TransitionId,
    pub preset: Box<[ConditionId]>,
    depth: u32,
    /// The last search for a history that met it.
    visited_in: u64,
}

pub struct Condition {
    pub place: PlaceId,
    pub producer: Option<EventId>,
    /// The conditions that can hold together with it.
    concurrent: FixedBitSet,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Extension {
    rank: Rank,
    transition: TransitionId,
    preset: Box<[ConditionId]>,
}

/// Cut-off events are not kept.
pub struct Prefix<'a> {
    pub net: &'a PtNet,
    pub events: IndexVec<EventId, Event>,
    pub conditions: IndexVec<ConditionId, Condition>,
    /// The places that each transition needs, and the transitions that need each place. A transition that
    /// needs two tokens from one place never fires in a safe net, and is left out of the latter.
    inputs: IndexVec<TransitionId, Vec<PlaceId>>,
    takers: IndexVec<PlaceId, Vec<TransitionId>>,
    extensions: BinaryHeap<Reverse<Extension>>,
    /// Each marking that a history leads to, as the places in which it differs from the initial one.
    markings: HashSet<Box<[PlaceId]>>,
    occurs: IndexVec<TransitionId, bool>,
    /// For each place, the conditions on offer to the extensions being listed.
    offered: IndexVec<PlaceId, Vec<ConditionId>>,
    searches: u64,
    bytes: usize,
}

fn not_safe() -> Stop {
    Stop::declined("the net is not safe")
}

impl<'a> Prefix<'a> {
    pub fn new(net: &'a PtNet, session: &mut Session) -> Result<Self, Stop> {
        let mut prefix = Self {
            net,
            events: IndexVec::new(),
            conditions: IndexVec::new(),
            inputs: IndexVec::new(),
            takers: index_vec![Vec::new(); net.places.len()],
            extensions: BinaryHeap::new(),
            markings: HashSet::from_iter([Box::default()]),
            occurs: IndexVec::new(),
            offered: index_vec![Vec::new(); net.places.len()],
            searches: 0,
            bytes: 0,
        };
        for (id, transition) in net.transitions.iter_enumerated() {
            let needs = || transition.connections().iter().filter(|each| each.need() > 0);
            let inputs: Vec<PlaceId> = needs().map(|each| each.place).collect();
            if inputs.is_empty() && !transition.connections().is_empty() {
                return Err(not_safe());
            } else if needs().all(|each| each.need() == 1) {
                inputs.iter().for_each(|&place| prefix.takers[place].push(id));
            }
            prefix.occurs.push(inputs.is_empty());
            prefix.inputs.push(inputs);
        }
        if net.places.iter().any(|place| place.initial > 1) {
            return Err(not_safe());
        }
        let marked: Vec<PlaceId> =
            net.places.indices().filter(|&place| net.places[place].initial == 1).collect();
        prefix.add_conditions(&marked, None, &FixedBitSet::new(), session)?;
        Ok(prefix)
    }

    /// Adds events until there are this many, and returns whether the prefix is complete.
    pub fn grow(&mut self, most_events: usize, session: &mut Session) -> Result<bool, Stop> {
        while self.events.len() < most_events {
            let Some(Reverse(extension)) = self.extensions.pop() else { return Ok(true) };
            self.bytes -= extension.rank.bytes();
            self.add_event(extension, session)?;
        }
        Ok(self.extensions.is_empty())
    }

    pub fn transitions_without_event(&self) -> Vec<TransitionId> {
        self.occurs.iter_enumerated().filter(|each| !each.1).map(|each| each.0).collect()
    }

    fn add_event(
        &mut self,
        Extension { rank, transition, preset }: Extension,
        session: &mut Session,
    ) -> Result<(), Stop> {
        self.occurs[transition] = true;
        let mut concurrent = self.conditions[preset[0]].concurrent.clone();
        preset[1..]
            .iter()
            .for_each(|&condition| concurrent.intersect_with(&self.conditions[condition].concurrent));
        session.work(
            (rank.transitions().len()
                + preset.len() * concurrent.len() / 1024
                + concurrent.count_ones(..) / 8) as u64,
        )?;

        let mut outputs = Vec::new();
        for connection in self.net.transitions[transition].connections() {
            match connection.after(connection.need()) {
                Some(0) => {}
                Some(1) => outputs.push(connection.place),
                _ => return Err(not_safe()),
            }
        }
        if concurrent.ones().any(|other| outputs.binary_search(&self.conditions[other].place).is_ok()) {
            return Err(not_safe());
        }

        let marking = self.marking_after(rank.transitions());
        let bytes = size_of_val(&*marking);
        if self.markings.insert(marking) {
            self.bytes += bytes + size_of::<Event>();
            let event = self.events.push(Event { transition, preset, depth: rank.depth(), visited_in: 0 });
            self.add_conditions(&outputs, Some(event), &concurrent, session)?;
        }
        Ok(())
    }

    /// In a safe run, a place differs from the start if it has changed an odd number of times.
    fn marking_after(&self, transitions: &[TransitionId]) -> Box<[PlaceId]> {
        let odd = transitions.chunk_by(|one, other| one == other).filter(|run| run.len() % 2 == 1);
        let connections = odd.flat_map(|run| self.net.transitions[run[0]].connections());
        let mut changes: Vec<PlaceId> =
            connections.filter(|each| each.changes()).map(|each| each.place).collect();
        changes.sort_unstable();
        changes
            .chunk_by(|one, other| one == other)
            .filter(|run| run.len() % 2 == 1)
            .map(|run| run[0])
            .collect()
    }

    /// Adds an event's postset, and queues every extension that takes any of it.
    fn add_conditions(
        &mut self,
        places: &[PlaceId],
        producer: Option<EventId>,
        concurrent: &FixedBitSet,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let new = self.conditions.len()..self.conditions.len() + places.len();
        // Each condition keeps a bit for every other.
        if self.bytes + new.end * new.end / 8 > session.settings.memory {
            return Err(Stop::OutOfMemory);
        }
        for older in concurrent.ones() {
            let condition = &mut self.conditions[older];
            if condition.concurrent.len() < new.end {
                condition.concurrent.grow(new.end + new.end / 8);
            }
            condition.concurrent.insert_range(new.clone());
            self.offered[condition.place].push(ConditionId::new(older));
        }
        for (&place, index) in places.iter().zip(new.clone()) {
            let mut with_siblings = FixedBitSet::with_capacity(new.end.max(concurrent.len()));
            with_siblings.union_with(concurrent);
            with_siblings.insert_range(new.clone());
            with_siblings.remove(index);
            self.offered[place].push(self.conditions.push(Condition {
                place,
                producer,
                concurrent: with_siblings,
            }));
        }

        // The net is safe so far, so a place of the postset offers its new condition alone.
        let mut transitions: Vec<TransitionId> =
            places.iter().flat_map(|&place| &self.takers[place]).copied().collect();
        transitions.sort_unstable();
        transitions.dedup();
        session.work((transitions.len() + concurrent.count_ones(..)) as u64 / 4)?;
        for transition in transitions {
            if self.inputs[transition].iter().all(|&place| !self.offered[place].is_empty()) {
                self.complete_preset(transition, &mut Vec::new(), session)?;
            }
        }
        concurrent.ones().chain(new).for_each(|index| self.offered[self.conditions[index].place].clear());
        Ok(())
    }

    /// Tries each way to add pairwise concurrent conditions for the transition's remaining inputs.
    fn complete_preset(
        &mut self,
        transition: TransitionId,
        preset: &mut Vec<ConditionId>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let Some(&place) = self.inputs[transition].get(preset.len()) else {
            let rank = self.rank(transition, preset);
            session.work(rank.transitions().len() as u64)?;
            self.bytes += rank.bytes();
            self.extensions.push(Reverse(Extension { rank, transition, preset: preset[..].into() }));
            return if self.bytes > session.settings.memory / 2 { Err(Stop::OutOfMemory) } else { Ok(()) };
        };
        session.work(1 + (self.offered[place].len() + preset.len()) as u64 / 8)?;
        for position in 0..self.offered[place].len() {
            let candidate = self.offered[place][position];
            if preset.iter().all(|&chosen| self.conditions[chosen].concurrent.contains(candidate.index())) {
                preset.push(candidate);
                self.complete_preset(transition, preset, session)?;
                preset.pop();
            }
        }
        Ok(())
    }

    /// The rank of a new event's history: the event with all its causes.
    fn rank(&mut self, transition: TransitionId, preset: &[ConditionId]) -> Rank {
        self.searches += 1;
        let mut pending: Vec<EventId> =
            preset.iter().filter_map(|&each| self.conditions[each].producer).collect();
        let depth = 1 + pending.iter().map(|&cause| self.events[cause].depth).max().unwrap_or(0);
        let mut history = vec![(depth, transition)];
        while let Some(cause) = pending.pop() {
            let event = &mut self.events[cause];
            if std::mem::replace(&mut event.visited_in, self.searches) != self.searches {
                history.push((event.depth, event.transition));
                pending.extend(event.preset.iter().filter_map(|&each| self.conditions[each].producer));
            }
        }
        Rank::of(history)
    }
}
