//! The part of the unfolding that is in use. What a binding takes and puts, and whether its guard holds, does
//! not depend on the marking: each is evaluated when first needed, and remembered while there is room.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use index_vec::IndexVec;
use petrace_model::{HashMap, PlaceId, TransitionId};

use super::Failure;
use super::bags::{BagId, Bags, Entry, normalise};
use super::cache::Cache;
use super::compile::Gathered;
use super::heap::{Datum, Heap, NOTHING};
use super::interner::Interner;
use super::machine::Machine;

/// Beyond either of these, everything is forgotten.
const MOST_INSTANCES: usize = 1 << 17;
const MOST_CELLS: usize = 1 << 20;
/// Marks the key of a binding that has a number, for want of bits.
const NUMBERED: u64 = 1 << 63;

index_vec::define_index_type! {
    /// Good until the next instance is made.
    pub struct InstanceId = u32;
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub transition: TransitionId,
    pub key: u64,
    /// Where its instance was. It is no part of the label's identity.
    hint: InstanceId,
}

impl PartialEq for Label {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (self.transition, self.key) == (other.transition, other.key)
    }
}

impl Eq for Label {}

impl Hash for Label {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.transition, self.key).hash(state);
    }
}

/// One colour of a place, and a number of tokens.
#[derive(Clone, Copy)]
pub struct Cell {
    pub place: PlaceId,
    pub colour: Datum,
    pub count: i64,
}

/// All that a binding changes in one place, by the number of those changes.
#[derive(Clone, Copy)]
pub struct Effect {
    pub place: PlaceId,
    changes: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Truth {
    False,
    True,
    Errs,
}

struct Instance {
    label: Label,
    /// A cell without tokens is the sketch of one that errs.
    inputs: Range<u32>,
    has_erring_input: bool,
    guard: Option<Truth>,
    has_erring_output: Option<bool>,
    effects: Range<u32>,
    /// The most tokens that a cell may hold beforehand.
    ceilings: Range<u32>,
}

#[derive(Default)]
pub struct Instances {
    all: IndexVec<InstanceId, Instance>,
    ids: HashMap<(TransitionId, u64), InstanceId>,
    cells: Vec<Cell>,
    effects: Vec<Effect>,
    changes: Interner,
    /// The bag that an effect makes of another.
    successors: Cache<BagId>,
    /// Never forgotten, since labels refer to it.
    numbered: Interner,
    gathered: Gathered,
}

fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

impl Truth {
    pub fn of(value: Option<Datum>) -> Self {
        value.map_or(Self::Errs, |value| if value == 1 { Self::True } else { Self::False })
    }
}

impl Instances {
    /// The instance for the machine's variables.
    #[inline]
    pub fn find(&mut self, transition: TransitionId, machine: &mut Machine) -> Result<InstanceId, Failure> {
        let layout = &machine.program.rules[transition].key;
        let values = &machine.variables.raw[..layout.variable_count()];
        let key = match layout.pack(values) {
            Some(key) => key,
            None => NUMBERED | u64::from(self.numbered.intern(values)?),
        };
        match self.ids.get(&(transition, key)) {
            Some(&id) => Ok(id),
            None => self.add(transition, key, machine),
        }
    }

    fn add(
        &mut self,
        transition: TransitionId,
        key: u64,
        machine: &mut Machine,
    ) -> Result<InstanceId, Failure> {
        if self.all.len() >= MOST_INSTANCES || self.cells.len() + self.effects.len() >= MOST_CELLS {
            self.forget();
        }
        let (start, mut has_erring_input) = (self.cells.len() as u32, false);
        for flow in &machine.program.rules[transition].flows {
            flow.take.evaluate(machine, &mut self.gathered)?;
            let sketches = self.gathered.sketches.iter().map(|&sketch| [sketch, 0]);
            let entries = self.gathered.tokens.iter().copied().chain(sketches);
            self.cells.extend(entries.map(|[colour, count]| Cell { place: flow.place, colour, count }));
            has_erring_input |= self.gathered.errs;
        }
        let id = self.all.push(Instance {
            label: Label { transition, key, hint: self.all.next_idx() },
            inputs: start..self.cells.len() as u32,
            has_erring_input,
            guard: None,
            has_erring_output: None,
            effects: 0..0,
            ceilings: 0..0,
        });
        self.ids.insert((transition, key), id);
        Ok(id)
    }

    fn forget(&mut self) {
        self.all.clear();
        self.ids.clear();
        self.cells.clear();
        self.effects.clear();
        self.changes.clear();
        self.successors.clear();
    }

    /// The label's values, into the start of `variables`.
    pub fn unpack(&self, label: &Label, machine: &Machine, variables: &mut [Datum]) {
        if label.key & NUMBERED == 0 {
            machine.program.rules[label.transition].key.unpack(label.key, variables);
        } else {
            variables.iter_mut().zip(self.numbered.get(label.key as u32)).for_each(|(to, from)| *to = *from);
        }
    }

    /// Gives the machine's variables the label's values.
    pub fn load(&self, label: &Label, machine: &mut Machine) {
        let mut variables = std::mem::take(&mut machine.variables);
        self.unpack(label, machine, &mut variables.raw);
        machine.variables = variables;
    }

    /// The positions of the effects of a label that has been enabled, for [`Self::effect`].
    #[inline]
    pub fn effects_of(&mut self, label: &Label, machine: &mut Machine) -> Result<Range<u32>, Failure> {
        match self.all.get(label.hint) {
            Some(known) if known.label == *label && known.has_erring_output.is_some() => {
                Ok(known.effects.clone())
            }
            _ => {
                self.load(label, machine);
                let id = self.find(label.transition, machine)?;
                self.has_erring_output(id, machine).map(|_| self.effects(id))
            }
        }
    }

    #[inline]
    pub fn effects(&self, id: InstanceId) -> Range<u32> {
        self.all[id].effects.clone()
    }

    #[inline]
    pub fn effect(&self, position: u32) -> Effect {
        self.effects[position as usize]
    }

    #[inline]
    pub fn changes(&self, effect: Effect) -> &[Entry] {
        self.changes.get(effect.changes).as_chunks().0
    }

    #[inline]
    pub fn after(&mut self, effect: Effect, bag: BagId, bags: &mut Bags) -> Result<BagId, Failure> {
        let key = u64::from(effect.changes) << u32::BITS | u64::from(bag.raw());
        if let Some(after) = self.successors.get(effect.place.raw(), key) {
            return Ok(after);
        }
        let after = bags.changed(effect.place, bag, self.changes(effect))?;
        self.successors.insert(effect.place.raw(), key, after);
        Ok(after)
    }

    #[inline]
    pub fn label(&self, id: InstanceId) -> Label {
        self.all[id].label
    }

    #[inline]
    pub fn inputs(&self, id: InstanceId) -> &[Cell] {
        slice(&self.cells, &self.all[id].inputs)
    }

    #[inline]
    pub fn has_erring_input(&self, id: InstanceId) -> bool {
        self.all[id].has_erring_input
    }

    #[inline]
    pub fn ceilings(&self, id: InstanceId) -> &[Cell] {
        slice(&self.cells, &self.all[id].ceilings)
    }

    /// The machine's variables must be the instance's.
    #[inline]
    pub fn guard(&mut self, id: InstanceId, machine: &mut Machine) -> Result<Truth, Failure> {
        let Instance { label, guard, .. } = &mut self.all[id];
        match *guard {
            Some(truth) => Ok(truth),
            None => {
                Ok(*guard
                    .insert(Truth::of(machine.evaluate(&machine.program.rules[label.transition].guard)?)))
            }
        }
    }

    /// The machine's variables must be the instance's. If this is false, its effects and ceilings are known.
    #[inline]
    pub fn has_erring_output(&mut self, id: InstanceId, machine: &mut Machine) -> Result<bool, Failure> {
        self.all[id].has_erring_output.map_or_else(|| self.evaluate_outputs(id, machine), Ok)
    }

    fn evaluate_outputs(&mut self, id: InstanceId, machine: &mut Machine) -> Result<bool, Failure> {
        let (instance, program) = (&mut self.all[id], machine.program);
        let (first_effect, first_ceiling) = (self.effects.len() as u32, self.cells.len() as u32);
        for flow in &program.rules[instance.label.transition].flows {
            flow.put.evaluate(machine, &mut self.gathered)?;
            if self.gathered.errs {
                return Ok(*instance.has_erring_output.insert(true));
            }
            let (place, changes) = (flow.place, &mut self.gathered.tokens);
            let taken = slice(&self.cells, &instance.inputs).iter().filter(|cell| cell.place == place);
            changes.extend(taken.map(|cell| [cell.colour, -cell.count]));
            normalise(changes)?;
            if !changes.is_empty() {
                self.effects.push(Effect { place, changes: self.changes.intern(changes.as_flattened())? });
            }
            if let Some(capacity) = program.capacities[place] {
                let capacity = i64::try_from(capacity).unwrap_or(i64::MAX);
                let gains = changes.iter().filter(|change| change[1] > 0);
                self.cells.extend(gains.map(|&[colour, gain]| Cell {
                    place,
                    colour,
                    count: capacity - gain,
                }));
            }
        }
        instance.effects = first_effect..self.effects.len() as u32;
        instance.ceilings = first_ceiling..self.cells.len() as u32;
        Ok(*instance.has_erring_output.insert(false))
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.all.raw[..])
            + self.ids.allocation_size()
            + size_of_val(&self.cells[..])
            + size_of_val(&self.effects[..])
            + self.changes.bytes()
            + self.successors.bytes()
            + self.numbered.bytes()
    }
}

impl Cell {
    /// Whether the current marking lacks this input.
    #[inline]
    pub fn is_missing(&self, bags: &Bags, heap: &Heap) -> bool {
        if self.count > 0 {
            return bags.count(self.place, self.colour) < self.count;
        }
        let resembles = |entry: &Entry| {
            let mut pairs = heap.members(self.colour).iter().zip(heap.members(entry[0]));
            pairs.all(|(&known, &member)| known == NOTHING || known == member)
        };
        !bags.entries(self.place).iter().any(resembles)
    }

    /// Whether the current marking exceeds this ceiling.
    #[inline]
    pub fn is_exceeded(&self, bags: &Bags) -> bool {
        bags.count(self.place, self.colour) > self.count
    }
}
