//! Watched conditions and sums.
//!
//! The monitor knows only places, so each number that a condition reads is shown to it as a place of its own.
//! It hears of changes only when a condition is asked for.

use index_vec::IndexVec;
use petrace_model::{Coefficient, Condition, Observer, PlaceId, PropositionId, Sum, TransitionId};
use petrace_toolbox::firing::{Monitor, Quantity};

use super::Failure;
use super::heap::Datum;
use super::instances::Truth;
use super::state::State;
use crate::{ConditionId, CounterId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gauge {
    Total(PlaceId),
    Count(PlaceId, Datum),
    Proposition(PropositionId),
    Error,
    Unreadable(Failure),
}

pub struct Watch {
    monitor: Monitor,
    /// With what the monitor has been told.
    gauges: IndexVec<PlaceId, (Gauge, i128)>,
    transitions: Vec<(TransitionId, bool)>,
    /// The revision of the state that it has been told of.
    revision: Option<u64>,
    sums: IndexVec<CounterId, Vec<(Gauge, Coefficient)>>,
    /// Why a sum had no value. Nothing can be concluded after that.
    pub failure: Option<Failure>,
}

impl Watch {
    pub fn new(transitions: usize) -> Self {
        let (gauges, watched, revision, sums, failure) = Default::default();
        Self { monitor: Monitor::new(0, transitions), gauges, transitions: watched, revision, sums, failure }
    }

    pub fn condition(&mut self, condition: &Condition, state: &mut State) -> ConditionId {
        self.revision = None;
        let Ok(translated) = condition.try_map_atoms::<std::convert::Infallible>(&mut |atom| {
            match atom {
                Condition::AtMost(sum, limit) => {
                    return Ok(Condition::AtMost(self.translate(sum, state), *limit));
                }
                Condition::Fireable(transitions) => transitions.iter().for_each(|&each| self.follow(each)),
                Condition::Deadlock => {
                    state.machine.program.rules.indices().for_each(|each| self.follow(each))
                }
                _ => {}
            }
            Ok(atom.clone())
        });
        self.monitor.watch(&translated, &|quantity| match quantity {
            Quantity::Tokens(sum) => {
                sum.places.iter().map(|term| self.gauges[term.0].1 * i128::from(term.1)).sum()
            }
            Quantity::Enabled(all) => self
                .transitions
                .iter()
                .filter(|(each, told)| *told && all.binary_search(each).is_ok())
                .count() as i128,
        })
    }

    fn follow(&mut self, transition: TransitionId) {
        if let Err(position) = self.transitions.binary_search_by_key(&transition, |each| each.0) {
            self.transitions.insert(position, (transition, false));
        }
    }

    /// The same sum over the monitor's places.
    fn translate(&mut self, sum: &Sum, state: &mut State) -> Sum {
        let mut place = |gauge| {
            self.gauges.position(|each| each.0 == gauge).unwrap_or_else(|| {
                self.gauges.push((gauge, 0));
                self.monitor.add_place()
            })
        };
        let places = terms(sum, state).into_iter().map(|(gauge, factor)| (place(gauge), factor)).collect();
        Sum { places, ..Sum::default() }
    }

    pub fn sum(&mut self, sum: &Sum, state: &mut State) -> CounterId {
        self.sums.push(terms(sum, state))
    }

    /// The least of all numbers if there is a [`Self::failure`].
    #[inline]
    pub fn value(&mut self, sum: CounterId, state: &mut State) -> i128 {
        let mut value = 0;
        for &(gauge, factor) in &self.sums[sum] {
            match gauge.read(state) {
                Ok(reading) => value += i128::from(reading) * i128::from(factor),
                Err(failure) => self.failure = Some(failure),
            }
        }
        if self.failure.is_some() { i128::MIN } else { value }
    }

    pub fn terms_of(&self, sum: CounterId) -> &[(Gauge, Coefficient)] {
        &self.sums[sum]
    }

    /// What one of the monitor's places stands for.
    pub fn gauge(&self, place: PlaceId) -> Gauge {
        self.gauges[place].0
    }

    /// As [`Self::monitor`] left it.
    pub fn last_monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// The monitor, brought up to date.
    #[inline]
    pub fn monitor(&mut self, state: &mut State) -> Result<&mut Monitor, Failure> {
        self.failure.map_or(Ok(()), Err)?;
        if self.revision != Some(state.revision) {
            for (place, (gauge, told)) in self.gauges.iter_mut_enumerated() {
                let reading = i128::from(gauge.read(state)?);
                self.monitor.tokens_changed(place, reading - std::mem::replace(told, reading));
            }
            for (transition, told) in &mut self.transitions {
                let is_enabled = !state.enabling()?.labels(*transition).is_empty();
                if std::mem::replace(told, is_enabled) != is_enabled {
                    self.monitor.enabling_changed(*transition, if is_enabled { 1 } else { -1 });
                }
            }
            self.revision = Some(state.revision);
        }
        Ok(&mut self.monitor)
    }
}

fn terms(sum: &Sum, state: &mut State) -> Vec<(Gauge, Coefficient)> {
    let wholes = sum.places.iter().map(|&(place, factor)| (Gauge::Total(place), factor));
    let singles = sum.colours.iter().map(|(place, colour, factor)| {
        let colour = state.machine.heap.import(colour);
        (colour.map_or_else(Gauge::Unreadable, |colour| Gauge::Count(*place, colour)), *factor)
    });
    let observed = sum.observers.iter().map(|(observer, factor)| match observer {
        Observer::Proposition(proposition) => (Gauge::Proposition(*proposition), *factor),
        Observer::RunTimeError => (Gauge::Error, *factor),
        Observer::Instances(..) => (Gauge::Unreadable(Failure::IllTyped), *factor),
    });
    wholes.chain(singles).chain(observed).collect()
}

impl Gauge {
    #[inline]
    fn read(self, state: &mut State) -> Result<i64, Failure> {
        Ok(match self {
            Self::Total(place) => state.machine.bags.size(place).total.into(),
            Self::Count(place, colour) => state.machine.bags.count(place, colour),
            Self::Proposition(proposition) => (state.proposition(proposition)? == Truth::True).into(),
            Self::Error => state.has_error()?.into(),
            Self::Unreadable(failure) => return Err(failure),
        })
    }
}
