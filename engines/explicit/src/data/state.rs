//! The current marking, with all that is worked out from it.

use petrace_model::{PlaceId, PropositionId, Tokens};

use super::Failure;
use super::bags::BagId;
use super::cache::Cache;
use super::compile::Program;
use super::enabling::Enabling;
use super::heap::{Datum, Heap};
use super::instances::{Instances, Truth};
use super::machine::Machine;

pub struct State<'a> {
    pub machine: Machine<'a>,
    pub instances: Instances,
    pub enabling: Enabling,
    /// Counts the changes of the marking.
    pub revision: u64,
    pub highest_peak: Tokens,
    propositions: Cache<Option<Datum>>,
}

impl<'a> State<'a> {
    /// Every place is empty.
    pub fn new(program: &'a Program<'a>, heap: Heap, memory: usize) -> Self {
        Self {
            machine: Machine::new(program, heap),
            instances: Instances::default(),
            enabling: Enabling::new(program, memory),
            revision: 0,
            highest_peak: 0,
            propositions: Cache::default(),
        }
    }

    /// Flips bits in the number of a place's bag.
    #[inline]
    pub fn flip(&mut self, place: PlaceId, bits: u64) {
        let bag = &mut self.machine.bags.marking[place];
        *bag = BagId::from_raw(bag.raw() ^ bits as u32);
        self.enabling.note_change(place, self.machine.program);
        self.revision += 1;
    }

    /// Takes note of a place's contents, once they are part of a marking.
    #[inline]
    pub fn note_peak(&mut self, place: PlaceId) {
        self.highest_peak = self.highest_peak.max(self.machine.bags.size(place).peak.into());
    }

    #[inline]
    pub fn enabling(&mut self) -> Result<&Enabling, Failure> {
        self.enabling.refresh(&mut self.instances, &mut self.machine)?;
        Ok(&self.enabling)
    }

    pub fn proposition(&mut self, id: PropositionId) -> Result<Truth, Failure> {
        let proposition = self.machine.program.propositions.get(id).ok_or(Failure::IllTyped)?;
        let key = self.machine.bags.key(&proposition.reads);
        if let Some(value) = key.and_then(|key| self.propositions.get(id.raw(), key)) {
            return Ok(Truth::of(value));
        }
        let value = self.machine.evaluate(&proposition.term)?;
        key.into_iter().for_each(|key| self.propositions.insert(id.raw(), key, value));
        Ok(Truth::of(value))
    }

    pub fn has_error(&mut self) -> Result<bool, Failure> {
        let mut errs = self.enabling()?.has_error();
        for (id, proposition) in self.machine.program.propositions.iter_enumerated() {
            errs = errs || proposition.can_err && self.proposition(id)? == Truth::Errs;
        }
        Ok(errs)
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.machine.heap.bytes()
            + self.machine.bags.bytes()
            + self.instances.bytes()
            + self.enabling.bytes()
            + self.propositions.bytes()
    }
}
