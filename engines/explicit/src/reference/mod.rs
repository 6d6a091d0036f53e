//! The semantics of reference nets.
//!
//! Each distinct marking of an instance lies once on a shelf, and a state is the list of their numbers, in the
//! canonical order (collapse compression, after Holzmann). The current state is always canonical, so a code needs
//! no further work, and a run through states is a run of the net.

mod labels;

use std::ops::ControlFlow;

use fastrand::Rng;
use index_vec::IndexVec;
use petrace_contract::Stop;
use petrace_model::reference::{Fault, MarkingId, Occurrence, Sight, Stepper, depends_on_enabling};
use petrace_model::{Condition, Firing, PlaceId, ReferenceNet, Sum, Tokens, TransitionId};

use crate::{ConditionId, CounterId, Part, Semantics, Undo, Word};
use labels::{Label, Labels};

pub(crate) struct ReferenceSemantics<'a> {
    net: &'a ReferenceNet,
    stepper: Stepper<'a>,
    labels: Labels,
    current: Vec<MarkingId>,
    /// A successor of the current state.
    next: Vec<MarkingId>,
    /// What the current state enables, once `is_listed`.
    enabled: Vec<Label>,
    is_listed: bool,
    /// All that take part in those, where a condition has asked for them.
    occurrences: Vec<Occurrence>,
    /// These two with whether they depend on what is enabled.
    conditions: IndexVec<ConditionId, (Condition, bool)>,
    sums: IndexVec<CounterId, (Sum, bool)>,
    unreached: Vec<ConditionId>,
    highest_peak: Tokens,
    memory: usize,
}

impl<'a> ReferenceSemantics<'a> {
    pub fn new(net: &'a ReferenceNet, memory: usize) -> Self {
        let (labels, current, next, enabled, occurrences, conditions, sums, unreached) = Default::default();
        let mut semantics = Self {
            net,
            stepper: Stepper::new(net),
            labels,
            current,
            next,
            enabled,
            is_listed: false,
            occurrences,
            conditions,
            sums,
            unreached,
            highest_peak: 0,
            memory,
        };
        semantics.restart();
        semantics
    }

    #[inline]
    fn move_to(&mut self, markings: impl IntoIterator<Item = MarkingId>) {
        self.current.clear();
        self.current.extend(markings);
        self.occurrences.clear();
        self.is_listed = false;
        let peaks = self.current.iter().map(|&id| self.stepper.shelf[id].peak);
        self.highest_peak = peaks.fold(self.highest_peak, Tokens::max);
    }

    #[inline]
    fn list(&mut self) -> Result<&[Label], Stop> {
        if !self.is_listed {
            if self.bytes() > self.memory {
                return Err(Stop::OutOfMemory);
            }
            let Self { net, stepper, labels, current, enabled, .. } = self;
            enabled.clear();
            let listed = stepper.all_firings(current, |_| true, &mut |joint| {
                enabled.push(labels.of(net, joint));
                ControlFlow::Continue(())
            });
            self.is_listed = listed.map_err(|fault| stop(net, fault))?.is_continue();
        }
        Ok(&self.enabled)
    }

    #[inline]
    fn find_next(&mut self, label: Label) -> Result<(), Stop> {
        let effects = self.labels[label].effects.as_ref().map_err(|&fault| fault);
        let found =
            effects.and_then(|effects| self.stepper.successor(&self.current, effects, &mut self.next));
        found.map(|_| ()).map_err(|fault| stop(self.net, fault))
    }

    fn note_occurrences(&mut self) -> Result<(), Stop> {
        if self.occurrences.is_empty() {
            self.list()?;
            self.occurrences
                .extend(self.enabled.iter().flat_map(|&label| &self.labels[label].joint.occurrences));
        }
        Ok(())
    }

    fn sight(&self) -> Sight<'_> {
        Sight::new(&self.stepper.shelf, &self.current, &self.occurrences)
    }
}

fn stop(net: &ReferenceNet, fault: Fault) -> Stop {
    Stop::declined(net.describe(fault))
}

/// Each instance is one [`Part`], and none is zero.
#[inline]
fn pack(markings: &[MarkingId], code: &mut Vec<Word>) {
    let word =
        |pair: &[MarkingId]| pair.iter().rfold(0, |word, id| word << Part::BITS | Word::from(id.raw() + 1));
    code.extend(markings.chunks(2).map(word));
}

impl Semantics for ReferenceSemantics<'_> {
    type Label = Label;

    #[inline]
    fn transition(&self, label: &Label) -> TransitionId {
        self.labels[*label].transitions[0]
    }

    #[inline]
    fn partners(&self, label: &Label) -> &[TransitionId] {
        &self.labels[*label].transitions[1..]
    }

    fn firing(&self, label: &Label) -> Firing {
        self.labels[*label].joint.to_firing()
    }

    fn restart(&mut self) {
        let initial = self.stepper.initial();
        self.move_to(initial);
    }

    fn fire(&mut self, label: &Label) -> Result<(), Stop> {
        self.find_next(*label)?;
        let next = std::mem::take(&mut self.next);
        self.move_to(next.iter().copied());
        self.next = next;
        Ok(())
    }

    fn fire_tentatively(&mut self, label: &Label, _: u64, undo: &mut Undo) -> Result<u64, Stop> {
        undo.clear();
        undo.extend(self.current.iter().map(|id| (id.raw().into(), 0)));
        self.fire(label).map(|()| 1)
    }

    fn take_back(&mut self, undo: &Undo) {
        self.move_to(undo.iter().map(|each| MarkingId::new(each.0 as usize)));
    }

    #[inline]
    fn enabled(&mut self, labels: &mut Vec<Label>) -> Result<(), Stop> {
        labels.extend_from_slice(self.list()?);
        Ok(())
    }

    fn random_enabled(&mut self, random: &mut Rng) -> Result<Option<Label>, Stop> {
        Ok(random.choice(self.list()?).copied())
    }

    fn is_enabled(&mut self, label: &Label) -> Result<bool, Stop> {
        Ok(self.list()?.contains(label))
    }

    fn enabled_label(&mut self, transition: TransitionId, random: &mut Rng) -> Result<Option<Label>, Stop> {
        self.list()?;
        let fitting =
            || self.enabled.iter().filter(|&&label| self.labels[label].transitions.contains(&transition));
        Ok(fitting().nth(random.usize(..fitting().count().max(1))).copied())
    }

    fn tokens(&self, place: PlaceId) -> Tokens {
        self.sight().value(&Sum::of([place])).try_into().unwrap_or(Tokens::MAX)
    }

    fn watch(&mut self, condition: &Condition) -> ConditionId {
        let id = self.conditions.push((condition.clone(), depends_on_enabling(condition)));
        self.unreached.push(id);
        id
    }

    fn watch_sum(&mut self, sum: &Sum) -> CounterId {
        self.sums.push((sum.clone(), depends_on_enabling(&Condition::AtMost(sum.clone(), 0))))
    }

    fn unwatch_all(&mut self) {
        (self.conditions, self.sums, self.unreached) = Default::default();
    }

    fn holds(&mut self, condition: ConditionId) -> Result<bool, Stop> {
        if self.conditions[condition].1 {
            self.note_occurrences()?;
        }
        Ok(self.sight().holds(&self.conditions[condition].0))
    }

    /// The least of all numbers after a fault, which then stops any search at this state.
    fn value(&mut self, sum: CounterId) -> i128 {
        if self.sums[sum].1 && self.note_occurrences().is_err() {
            return i128::MIN;
        }
        self.sight().value(&self.sums[sum].0)
    }

    fn next_reached(&mut self) -> Result<Option<ConditionId>, Stop> {
        for position in 0..self.unreached.len() {
            if self.holds(self.unreached[position])? {
                return Ok(Some(self.unreached.swap_remove(position)));
            }
        }
        Ok(None)
    }

    fn most_tokens_seen(&self) -> Tokens {
        self.highest_peak
    }

    fn encode(&mut self, code: &mut Vec<Word>) -> Result<(), Stop> {
        pack(&self.current, code);
        Ok(())
    }

    #[inline]
    fn encode_successor(&mut self, label: &Label, code: &mut Vec<Word>) -> Result<(), Stop> {
        self.find_next(*label).map(|()| pack(&self.next, code))
    }

    #[inline]
    fn decode(&mut self, code: &[Word]) {
        let parts = code.iter().flat_map(|&word| [word as Part, (word >> Part::BITS) as Part]);
        self.move_to(parts.map_while(|part| part.checked_sub(1)).map(MarkingId::from_raw));
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.stepper.shelf.bytes() + self.labels.bytes
    }
}
