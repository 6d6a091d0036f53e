//! The semantics of coloured nets, without unfolding them.
//!
//! The net is compiled once into a [`Program`]. A step then costs about what its binding touches, and a state's
//! code about what has changed since the start, however many colours and bindings there are.

mod bag;
mod codes;
mod compile;
mod difference;
mod enabling;
mod join;
mod symmetry;
mod watch;

use std::hash::BuildHasher;

use fastrand::Rng;
use itertools::{EitherOrBoth, Itertools};
use num_bigint::BigUint;
use petrace_contract::Stop;
use petrace_model::{Condition, Firing, Overflow, PlaceId, Question, Sum, Tokens, TransitionId};
use rustc_hash::FxBuildHasher;

use crate::{ConditionId, CounterId, Edge, Part, Semantics, Undo, Unfiring, Word};
use bag::{Bag, Marking};
use codes::Codes;
pub(crate) use compile::Program;
use compile::{Binding, Colour, Flow};
use difference::{Change, Difference};
use enabling::Enabling;
use join::Visitor;
use symmetry::Symmetry;
use watch::Watch;

/// The edges of one state may take this fraction of the memory.
const EDGE_SHARE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Label {
    transition: TransitionId,
    binding: Binding,
}

pub(crate) struct ColouredSemantics<'a> {
    program: &'a Program<'a>,
    marking: Marking,
    difference: Difference,
    codes: Codes,
    /// The exclusive or of a hash for each cell's count and one for its initial count.
    fingerprint: u64,
    highest_peak: Tokens,
    enabling: Enabling<'a>,
    watch: Watch<'a>,
    symmetry: Option<Symmetry<'a>>,
    /// Under symmetry, how many bindings the labels listed last stand for.
    bindings: BigUint,
    most_labels: usize,
    /// What a move changes, each in its place.
    effects: Vec<(PlaceId, Change)>,
    /// Scratch lists of changes.
    step: Vec<Change>,
    target: Vec<Change>,
}

/// Lists a transition's bindings, and stops when there are too many.
struct Lister<'a> {
    transition: TransitionId,
    labels: &'a mut Vec<Label>,
    most_labels: usize,
}

impl Visitor for Lister<'_> {
    #[inline]
    fn stops_at(&mut self, binding: Binding) -> bool {
        self.labels.push(Label { transition: self.transition, binding });
        self.labels.len() > self.most_labels
    }
}

impl<'a> ColouredSemantics<'a> {
    /// It can watch only the single colours that the questions name.
    pub fn new(program: &'a Program<'a>, questions: &[Question], memory: usize) -> Self {
        let places = || program.initial.iter().zip(&program.shapes);
        let peaks = places().flat_map(|(spread, shape)| {
            let usual = (spread.exceptions.len() < shape.size as usize).then_some(spread.usual);
            spread.exceptions.iter().map(|exception| exception.1).chain(usual)
        });
        Self {
            program,
            marking: places().map(|(spread, shape)| Bag::new(spread, shape.size)).collect(),
            difference: Difference::default(),
            codes: Codes::default(),
            fingerprint: 0,
            highest_peak: peaks.max().unwrap_or(0),
            enabling: Enabling::new(program),
            watch: Watch::new(program, questions),
            symmetry: None,
            bindings: BigUint::ZERO,
            most_labels: memory / EDGE_SHARE / size_of::<Edge<Label>>(),
            effects: Vec::new(),
            step: Vec::new(),
            target: Vec::new(),
        }
    }

    /// Works out [`Self::effects`] for an enabled label, sorted by cell.
    #[inline]
    fn find_effects(&mut self, label: &Label) -> Result<(), Overflow> {
        self.effects.clear();
        for flow in &self.program.rules[label.transition].flows {
            let (bag, first_cell) = (&self.marking[flow.place], self.program.shapes[flow.place].first_cell);
            let mut total = bag.total();
            for_each_gain(flow, label.binding, |colour, gain| {
                let before = bag.count(colour);
                let after = Tokens::try_from(i128::from(before) + gain).map_err(|_| Overflow)?;
                self.effects.push((flow.place, Change { cell: first_cell + colour, bits: before ^ after }));
                total += gain;
                Ok(())
            })?;
            Tokens::try_from(total).map_err(|_| Overflow)?;
        }
        Ok(())
    }

    /// Makes a change everywhere but in [`Self::difference`].
    #[inline]
    fn apply(&mut self, place: PlaceId, Change { cell, bits }: Change) {
        let colour: Colour = cell - self.program.shapes[place].first_cell;
        let before = self.marking[place].count(colour);
        let after = before ^ bits;
        self.marking[place].replace(colour, before, after);
        self.fingerprint ^= scramble((cell, before)) ^ scramble((cell, after));
        self.watch.note_change(place);
        if after > before {
            self.highest_peak = self.highest_peak.max(after);
            self.enabling.note_gain(place, colour);
        } else {
            self.enabling.note_loss(place);
        }
    }
}

/// Visits the colours whose counts the flow changes, in ascending order.
#[inline]
fn for_each_gain(
    flow: &Flow,
    binding: Binding,
    mut visit: impl FnMut(Colour, i128) -> Result<(), Overflow>,
) -> Result<(), Overflow> {
    let (taken, put) = (flow.take.evaluate(binding)?, flow.put.evaluate(binding)?);
    for pair in taken.iter().merge_join_by(&put, |taken, put| taken.0.cmp(&put.0)) {
        let (colour, gain) = match pair {
            EitherOrBoth::Left(taken) => (taken.0, -i128::from(taken.1)),
            EitherOrBoth::Right(put) => (put.0, i128::from(put.1)),
            EitherOrBoth::Both(taken, put) if taken.1 == put.1 => continue,
            EitherOrBoth::Both(taken, put) => (put.0, i128::from(put.1) - i128::from(taken.1)),
        };
        visit(colour, gain)?;
    }
    Ok(())
}

#[inline]
fn encode(symmetry: &mut Option<Symmetry>, changes: &[Change], code: &mut Vec<Word>) {
    match symmetry {
        Some(symmetry) => difference::encode(&symmetry.orbit(changes).representative, code),
        None => difference::encode(changes, code),
    }
}

/// A hash that is fit to be added up or exclusive-ored, which one round of the fast hasher is not.
#[inline]
fn scramble(value: impl std::hash::Hash) -> u64 {
    Rng::with_seed(FxBuildHasher.hash_one(value)).u64(..)
}

impl Semantics for ColouredSemantics<'_> {
    type Label = Label;

    #[inline]
    fn transition(&self, label: &Label) -> TransitionId {
        label.transition
    }

    fn firing(&self, &Label { transition, binding }: &Label) -> Firing {
        Firing { transition, binding: self.program.rules[transition].variables.values(binding) }
    }

    fn restart(&mut self) {
        while let Some(change) = self.difference.pop() {
            self.apply(self.program.locate(change.cell).0, change);
        }
    }

    #[inline]
    fn fire(&mut self, label: &Label) -> Result<(), Stop> {
        self.find_effects(label)?;
        for position in 0..self.effects.len() {
            let (place, change) = self.effects[position];
            self.apply(place, change);
            self.difference.record(change);
        }
        Ok(())
    }

    #[inline]
    fn fire_tentatively(&mut self, label: &Label, _: u64, undo: &mut Undo) -> Result<u64, Stop> {
        self.fire(label)?;
        undo.clear();
        undo.extend(self.effects.iter().map(|(_, change)| (change.cell, change.bits)));
        Ok(1)
    }

    fn take_back(&mut self, undo: &Undo) {
        for &(cell, bits) in undo {
            self.apply(self.program.locate(cell).0, Change { cell, bits });
            self.difference.record(Change { cell, bits });
        }
    }

    fn tokens(&self, place: PlaceId) -> Tokens {
        // No move lets a total outgrow a count.
        self.marking[place].total().try_into().unwrap_or(Tokens::MAX)
    }

    fn enabled(&mut self, labels: &mut Vec<Label>) -> Result<(), Stop> {
        let mut peers = self.symmetry.as_mut().map(|symmetry| symmetry.peers(self.difference.changes()));
        for (transition, rule) in self.program.rules.iter_enumerated() {
            if !self.enabling.may_be_enabled(transition, &self.marking)? {
                continue;
            }
            let start = labels.len();
            let mut lister = Lister { transition, labels, most_labels: self.most_labels };
            let overflows = match &mut peers {
                Some(peers) => rule.join(&self.marking, &mut peers.sieve(rule, lister))?,
                None => rule.join(&self.marking, &mut lister)?,
            };
            if overflows {
                return Err(Stop::OutOfMemory);
            }
            labels[start..].sort_unstable();
            if labels.len() == start {
                self.enabling.note_disabled(transition);
            }
        }
        if let Some(peers) = peers {
            self.bindings = peers.bindings;
        }
        Ok(())
    }

    #[inline]
    fn random_enabled(&mut self, random: &mut Rng) -> Result<Option<Label>, Stop> {
        Ok(self
            .enabling
            .draw(&self.marking, random)?
            .map(|(transition, binding)| Label { transition, binding }))
    }

    fn is_enabled(&mut self, label: &Label) -> Result<bool, Stop> {
        Ok(self.program.rules[label.transition].enables(label.binding, &self.marking)?)
    }

    fn enabled_label(&mut self, transition: TransitionId, random: &mut Rng) -> Result<Option<Label>, Stop> {
        let binding = self.enabling.draw_binding(transition, &self.marking, random)?;
        Ok(binding.map(|binding| Label { transition, binding }))
    }

    fn watch(&mut self, condition: &Condition) -> ConditionId {
        self.watch.condition(condition, &mut self.enabling)
    }

    fn watch_sum(&mut self, sum: &Sum) -> CounterId {
        self.watch.sum(sum)
    }

    fn unwatch_all(&mut self) {
        self.watch.clear();
    }

    #[inline]
    fn holds(&mut self, condition: ConditionId) -> Result<bool, Stop> {
        Ok(self.watch.monitor(&self.marking, &mut self.enabling)?.holds(condition))
    }

    #[inline]
    fn value(&mut self, sum: CounterId) -> i128 {
        self.watch.value(sum, &self.marking)
    }

    fn distance(&mut self, condition: ConditionId) -> Result<u64, Stop> {
        let monitor = self.watch.monitor(&self.marking, &mut self.enabling)?;
        let to_enabling = |transition: TransitionId| {
            u64::try_from(self.program.rules[transition].shortfall(&self.marking).max(1)).unwrap_or(u64::MAX)
        };
        Ok(monitor.distance(monitor.root(condition), &to_enabling))
    }

    #[inline]
    fn next_reached(&mut self) -> Result<Option<ConditionId>, Stop> {
        Ok(self.watch.monitor(&self.marking, &mut self.enabling)?.next_reached())
    }

    #[inline]
    fn most_tokens_seen(&self) -> Tokens {
        self.highest_peak
    }

    fn encode(&mut self, code: &mut Vec<Word>) -> Result<(), Stop> {
        encode(&mut self.symmetry, self.difference.changes(), code);
        Ok(())
    }

    #[inline]
    fn encode_successor(&mut self, label: &Label, code: &mut Vec<Word>) -> Result<(), Stop> {
        self.find_effects(label)?;
        self.step.clear();
        self.step.extend(self.effects.iter().map(|effect| effect.1));
        difference::compose(self.difference.changes(), &self.step, &mut self.target);
        encode(&mut self.symmetry, &self.target, code);
        Ok(())
    }

    #[inline]
    fn fingerprint(&mut self, _: &mut Vec<Word>) -> Result<u64, Stop> {
        Ok(self.fingerprint)
    }

    fn decode(&mut self, code: &[Word]) {
        difference::decode(code, &mut self.target);
        difference::compose(self.difference.changes(), &self.target, &mut self.step);
        std::mem::swap(self.difference.changes(), &mut self.target);
        while let Some(change) = self.step.pop() {
            self.apply(self.program.locate(change.cell).0, change);
        }
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.codes.collapse.bytes()
    }

    fn split(&mut self, code: &[Word], parts: &mut Vec<Part>) {
        self.codes.split(self.program, code, parts);
    }

    fn join(&mut self, parts: &[Part], code: &mut Vec<Word>) {
        self.codes.join(self.program, parts, code);
    }

    fn fire_code(&mut self, code: &mut Vec<Word>, label: &Label) -> Result<bool, Stop> {
        if self.symmetry.is_none() {
            self.codes.shift(self.program, code, label, 1)?;
        }
        Ok(self.symmetry.is_none())
    }

    fn unfire_code(&mut self, code: &mut Vec<Word>, label: &Label) -> Unfiring {
        if self.symmetry.is_some() {
            return Unfiring::Unknown;
        }
        self.codes.shift(self.program, code, label, -1).map_or(Unfiring::Impossible, |()| Unfiring::Done)
    }

    fn exploit_symmetry(&mut self, questions: &[Question]) -> bool {
        self.symmetry = Symmetry::find(self.program, questions);
        self.symmetry.is_some()
    }

    fn has_orbits(&self) -> bool {
        self.symmetry.is_some()
    }

    fn listing_work(&self) -> u64 {
        self.symmetry.as_ref().map_or(0, |symmetry| symmetry.point_count() as u64 / 4)
    }

    fn orbit_size(&mut self) -> BigUint {
        self.symmetry
            .as_mut()
            .map_or(1_u8.into(), |symmetry| symmetry.orbit(self.difference.changes()).size())
    }

    fn edge_count(&self, listed: usize) -> BigUint {
        if self.symmetry.is_some() { self.bindings.clone() } else { listed.into() }
    }
}
