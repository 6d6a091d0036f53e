//! The semantics of coloured nets with data.
//!
//! Terms and functions are compiled to closures, and input arcs to joins. Most steps need neither. Values and the
//! contents of places are interned, so a marking is a number for each place, and its code is those numbers side
//! by side (collapse compression, after Holzmann). What a binding does, which bindings some contents enable, and
//! what a firing makes of a place's contents, are all remembered in tables that are kept small.

mod bags;
mod cache;
mod compile;
mod enabling;
mod heap;
mod instances;
mod interner;
mod join;
mod machine;
mod readings;
mod state;
mod stubborn;
mod watch;

use fastrand::Rng;
use index_vec::IndexVec;
use petrace_contract::Stop;
use petrace_model::{ColouredNet, Condition, Firing, PlaceId, Sum, TokenGame, Tokens, TransitionId};

use crate::pt::Packing;
use crate::semantics::{Part, Unfiring};
use crate::{ConditionId, CounterId, Purpose, Semantics, StubbornSet, Undo, Word};
use bags::BagId;
use compile::Program;
pub(crate) use compile::compile;
use heap::{Heap, NOTHING};
use instances::Label;
use machine::Failure;
use state::State;
use stubborn::StubbornSets;
use watch::Watch;

/// The bits that a code first has for a place, unless that has visibly few different contents.
const USUAL_WIDTH: u8 = 10;

pub(crate) struct DataSemantics<'a> {
    state: State<'a>,
    watch: Watch,
    /// Made when first asked for.
    sets: Option<StubbornSets>,
    packing: Packing,
    /// The current state's, which is never empty.
    code: Vec<Word>,
    initial_code: Vec<Word>,
    /// The places that a move changes, with the bits that it flips in the numbers of their bags.
    flips: Undo,
    memory: usize,
}

impl<'a> DataSemantics<'a> {
    pub fn new(program: &'a Program<'a>, heap: Heap, memory: usize) -> Result<Self, Stop> {
        let net = program.net;
        let mut semantics = Self {
            state: State::new(program, heap, memory),
            watch: Watch::new(net.transitions.len()),
            sets: None,
            packing: Packing::with_widths(first_widths(net)),
            code: vec![0],
            initial_code: Vec::new(),
            flips: Vec::new(),
            memory,
        };
        for (place, bag) in net.initial_marking().iter_enumerated() {
            let machine = &mut semantics.state.machine;
            let mut entries = Vec::new();
            for (colour, count) in bag.iter() {
                entries.push([machine.heap.import(colour)?, count.try_into().map_err(|_| Stop::Overflow)?]);
            }
            entries.sort_unstable();
            let bag = machine.bags.changed(place, BagId::EMPTY, &entries)?;
            semantics.flip(place, bag.raw().into());
        }
        semantics.initial_code = semantics.code.clone();
        Ok(semantics)
    }

    #[inline]
    fn flip(&mut self, place: PlaceId, bits: u64) {
        self.packing.flip(&mut self.code, 0, place, bits);
        self.state.flip(place, bits);
        self.state.note_peak(place);
    }

    /// Makes the flips, which also takes them back.
    #[inline]
    fn flip_all(&mut self, flips: &Undo) {
        flips.iter().for_each(|&(place, bits)| self.flip(PlaceId::new(place as usize), bits));
    }

    #[inline]
    fn labels(&mut self, transition: TransitionId) -> Result<&[Label], Stop> {
        Ok(self.state.enabling()?.labels(transition))
    }

    /// Fails once nothing may be concluded, or the tables have outgrown the memory.
    #[inline]
    fn check(&self) -> Result<(), Failure> {
        self.watch.failure.map_or(Ok(()), Err)?;
        if self.state.bytes() > self.memory { Err(Failure::OutOfMemory) } else { Ok(()) }
    }
}

fn first_widths(net: &ColouredNet) -> IndexVec<PlaceId, u8> {
    let width = |place: PlaceId| {
        let bits_for_a_colour = net.capacity(place).map_or(2, |capacity| capacity.most.max(1).ilog2() + 1);
        net.sort_size(&net.places[place].sort)
            .saturating_mul(bits_for_a_colour.into())
            .min(USUAL_WIDTH.into()) as u8
    };
    net.places.indices().map(width).collect()
}

impl Semantics for DataSemantics<'_> {
    type Label = Label;

    #[inline]
    fn transition(&self, label: &Label) -> TransitionId {
        label.transition
    }

    fn firing(&self, label: &Label) -> Firing {
        let State { machine, instances, .. } = &self.state;
        let mut values = vec![NOTHING; machine.program.rules[label.transition].key.variable_count()];
        instances.unpack(label, machine, &mut values);
        let binding = values.into_iter().map(|value| machine.heap.export(value)).collect();
        Firing { transition: label.transition, binding }
    }

    fn restart(&mut self) {
        self.packing.follow(&mut self.code, &self.initial_code, |place, bits| self.state.flip(place, bits));
    }

    fn fire(&mut self, label: &Label) -> Result<(), Stop> {
        let mut flips = std::mem::take(&mut self.flips);
        self.fire_tentatively(label, 1, &mut flips)?;
        self.flips = flips;
        Ok(())
    }

    fn fire_tentatively(&mut self, label: &Label, _: u64, undo: &mut Undo) -> Result<u64, Stop> {
        let State { machine, instances, .. } = &mut self.state;
        undo.clear();
        for position in instances.effects_of(label, machine)? {
            let effect = instances.effect(position);
            let before = machine.bags.marking[effect.place];
            let after = instances.after(effect, before, &mut machine.bags)?;
            undo.push((effect.place.raw().into(), (before.raw() ^ after.raw()).into()));
        }
        self.flip_all(undo);
        self.check()?;
        Ok(1)
    }

    fn take_back(&mut self, undo: &Undo) {
        self.flip_all(undo);
    }

    #[inline]
    fn enabled(&mut self, labels: &mut Vec<Label>) -> Result<(), Stop> {
        self.state.enabling()?.list(labels);
        Ok(self.check()?)
    }

    fn random_enabled(&mut self, random: &mut Rng) -> Result<Option<Label>, Stop> {
        let enabling = self.state.enabling()?;
        let count = enabling.enabled_transitions().count();
        let transition = enabling.enabled_transitions().nth(random.usize(..count.max(1)));
        Ok(transition.and_then(|transition| random.choice(enabling.labels(transition)).copied()))
    }

    fn is_enabled(&mut self, label: &Label) -> Result<bool, Stop> {
        Ok(self.labels(label.transition)?.binary_search_by_key(&label.key, |each| each.key).is_ok())
    }

    fn enabled_label(&mut self, transition: TransitionId, random: &mut Rng) -> Result<Option<Label>, Stop> {
        Ok(random.choice(self.labels(transition)?).copied())
    }

    fn tokens(&self, place: PlaceId) -> Tokens {
        self.state.machine.bags.size(place).total.into()
    }

    fn watch(&mut self, condition: &Condition) -> ConditionId {
        self.watch.condition(condition, &mut self.state)
    }

    fn watch_sum(&mut self, sum: &Sum) -> CounterId {
        self.watch.sum(sum, &mut self.state)
    }

    fn unwatch_all(&mut self) {
        self.watch = Watch::new(self.state.machine.program.rules.len());
        self.sets.iter_mut().for_each(StubbornSets::forget_conditions);
    }

    fn builds_stubborn_sets(&self) -> bool {
        !self.state.enabling.has_priorities
    }

    fn stubborn_set(&mut self, purpose: Purpose, set: &mut StubbornSet) -> Result<(), Stop> {
        let sets = match &mut self.sets {
            Some(sets) => sets,
            none => none.insert(StubbornSets::new(&mut self.state)?),
        };
        Ok(sets.build(purpose, &mut self.state, &mut self.watch, set)?)
    }

    #[inline]
    fn holds(&mut self, condition: ConditionId) -> Result<bool, Stop> {
        Ok(self.watch.monitor(&mut self.state)?.holds(condition))
    }

    #[inline]
    fn value(&mut self, sum: CounterId) -> i128 {
        self.watch.value(sum, &mut self.state)
    }

    fn distance(&mut self, condition: ConditionId) -> Result<u64, Stop> {
        let monitor = self.watch.monitor(&mut self.state)?;
        let machine = &self.state.machine;
        let to_enabling = |transition: TransitionId| {
            let needs = machine.program.rules[transition].needs.iter();
            1 + needs.filter(|&&place| machine.bags.marking[place] == BagId::EMPTY).count() as u64
        };
        Ok(monitor.distance(monitor.root(condition), &to_enabling))
    }

    #[inline]
    fn next_reached(&mut self) -> Result<Option<ConditionId>, Stop> {
        Ok(self.watch.monitor(&mut self.state)?.next_reached())
    }

    #[inline]
    fn most_tokens_seen(&self) -> Tokens {
        self.state.highest_peak
    }

    fn encode(&mut self, code: &mut Vec<Word>) -> Result<(), Stop> {
        code.extend(&self.code);
        Ok(())
    }

    #[inline]
    fn encode_successor(&mut self, label: &Label, code: &mut Vec<Word>) -> Result<(), Stop> {
        let (State { machine, instances, .. }, start) = (&mut self.state, code.len());
        self.code.iter().for_each(|&word| code.push(word));
        for position in instances.effects_of(label, machine)? {
            let effect = instances.effect(position);
            let before = machine.bags.marking[effect.place];
            let after = instances.after(effect, before, &mut machine.bags)?;
            self.packing.flip(code, start, effect.place, (before.raw() ^ after.raw()).into());
        }
        Ok(())
    }

    #[inline]
    fn decode(&mut self, code: &[Word]) {
        // A place may have several fields, so its number means nothing until all have been followed.
        self.flips.clear();
        self.packing.follow(&mut self.code, code, |place, bits| {
            self.state.flip(place, bits);
            self.flips.push((place.raw().into(), bits));
        });
        self.flips.iter().for_each(|flip| self.state.note_peak(PlaceId::new(flip.0 as usize)));
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.state.bytes()
    }

    #[inline]
    fn split(&mut self, code: &[Word], parts: &mut Vec<Part>) {
        parts.extend(
            self.state.machine.bags.marking.indices().map(|place| self.packing.read(code, place) as Part),
        );
    }

    #[inline]
    fn join(&mut self, parts: &[Part], code: &mut Vec<Word>) {
        code.resize(self.packing.word_count(), 0);
        for (place, &part) in self.state.machine.bags.marking.indices().zip(parts) {
            self.packing.flip(code, 0, place, part.into());
        }
    }

    fn fire_code(&mut self, code: &mut Vec<Word>, label: &Label) -> Result<bool, Stop> {
        let State { machine, instances, .. } = &mut self.state;
        code.resize(self.packing.word_count(), 0);
        for position in instances.effects_of(label, machine)? {
            let effect = instances.effect(position);
            let before = self.packing.read(code, effect.place);
            let after = instances.after(effect, BagId::from_raw(before as u32), &mut machine.bags)?;
            self.packing.flip(code, 0, effect.place, before ^ u64::from(after.raw()));
        }
        Ok(true)
    }

    fn unfire_code(&mut self, code: &mut Vec<Word>, label: &Label) -> Unfiring {
        let State { machine, instances, .. } = &mut self.state;
        let Ok(effects) = instances.effects_of(label, machine) else { return Unfiring::Unknown };
        code.resize(self.packing.word_count(), 0);
        for effect in effects.map(|position| instances.effect(position)) {
            let after = self.packing.read(code, effect.place);
            let bag = BagId::from_raw(after as u32);
            let Some(before) = machine.bags.unchanged(effect.place, bag, instances.changes(effect)) else {
                return Unfiring::Impossible;
            };
            self.packing.flip(code, 0, effect.place, after ^ u64::from(before.raw()));
        }
        Unfiring::Done
    }
}
