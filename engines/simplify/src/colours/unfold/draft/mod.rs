//! The unfolding as it grows, in a form more compact than the finished net's.
//!
//! A *cell* is one colour in one place. The cells of a constant place keep their tokens but get no arcs: a
//! binding is dropped if it needs more than they hold.

mod finish;
mod instances;

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::{Connection, HashMap, Multiset, Overflow, PlaceId, Tokens, TransitionId, Value};

use self::instances::{Arc, Instances, merge_parallel};
use super::FlatNet;
use super::flat::Side;
use super::layout::Code;
use super::quotient::Quotient;
use crate::colours::undefined;

// What each part takes, in the draft and in the finished net together.
const BYTES_PER_CELL: usize = 200;
const BYTES_PER_BINDING: usize = 100;
const BYTES_PER_ARC: usize = size_of::<Arc>() + size_of::<Connection>();
/// Ids have 32 bits.
const LARGEST_BUDGET: u64 = 1 << 37;

index_vec::define_index_type! {
    struct CellId = u32;
}

struct Cell {
    initial: Tokens,
    is_constant: bool,
}

#[derive(Clone, Default)]
struct Colours {
    /// In the order found.
    codes: Vec<Code>,
    cells: HashMap<Code, CellId>,
}

pub struct Draft<'a> {
    net: &'a FlatNet<'a>,
    quotient: &'a Quotient,
    keeps_duplicates: bool,
    constant: IndexVec<PlaceId, bool>,
    colours: IndexVec<PlaceId, Colours>,
    cells: IndexVec<CellId, Cell>,
    instances: IndexVec<TransitionId, Instances>,
    /// Bindings that need a colour that has not been found yet, and that the join did not look for.
    waiting: Vec<(TransitionId, Box<[u64]>)>,
    arcs: Vec<Arc>,
    tokens: Vec<(Code, Tokens)>,
    /// An estimate, which never falls.
    pub bytes: usize,
    pub budget: usize,
}

impl<'a> Draft<'a> {
    pub fn new(
        net: &'a FlatNet,
        quotient: &'a Quotient,
        keeps_duplicates: bool,
        budget: usize,
    ) -> Result<Self, Stop> {
        let source = net.source;
        let budget = (budget as u64).min(LARGEST_BUDGET) as usize;
        let arcs = source.flows().flat_map(|(_, flow)| [&flow.take, &flow.put]);
        let mut multisets = source.places.iter().map(|place| &place.initial).chain(arcs);
        if multisets.any(|multiset| source.most_colours(multiset) > (budget / BYTES_PER_CELL) as u128) {
            return Err(Stop::OutOfMemory);
        }
        let mut draft = Self {
            net,
            quotient,
            keeps_duplicates,
            constant: source.constant_places(),
            colours: index_vec![Colours::default(); source.places.len()],
            cells: IndexVec::new(),
            instances: index_vec![Instances::default(); source.transitions.len()],
            waiting: Vec::new(),
            arcs: Vec::new(),
            tokens: Vec::new(),
            bytes: 0,
            budget,
        };
        for (id, place) in source.places.iter_enumerated() {
            draft.list_in_full(id, 1, &place.initial, &[])?;
            for (code, count) in std::mem::take(&mut draft.tokens) {
                let cell = draft.cell(id, code);
                let initial = &mut draft.cells[cell].initial;
                *initial = initial.checked_add(count).ok_or(Overflow)?;
            }
            draft.spend(0)?;
        }
        Ok(draft)
    }

    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    pub fn codes(&self, place: PlaceId) -> &[Code] {
        &self.colours[place].codes
    }

    /// Takes a binding that satisfies its guard.
    pub fn add(
        &mut self,
        transition: TransitionId,
        slots: &[u64],
        session: &mut Session,
    ) -> Result<(), Stop> {
        if self.try_binding(transition, slots, session)? {
            return Ok(());
        }
        self.waiting.push((transition, slots.into()));
        self.spend(BYTES_PER_BINDING + size_of_val(slots))
    }

    pub fn retry_waiting(&mut self, session: &mut Session) -> Result<(), Stop> {
        for (transition, slots) in std::mem::take(&mut self.waiting) {
            if !self.try_binding(transition, &slots, session)? {
                self.waiting.push((transition, slots));
            }
        }
        Ok(())
    }

    /// False if the binding must wait for a colour.
    fn try_binding(
        &mut self,
        transition: TransitionId,
        slots: &[u64],
        session: &mut Session,
    ) -> Result<bool, Stop> {
        let flows = &self.net.transitions[transition].flows;
        session.work(1 + self.arcs.len() as u64)?;
        self.arcs.clear();
        for flow in flows {
            self.list(flow.place, &flow.take, transition, slots)?;
            for &(code, take) in &self.tokens {
                let Some(&cell) = self.colours[flow.place].cells.get(&code) else {
                    return Ok(self.constant[flow.place]);
                };
                self.arcs.push(Arc { cell, take, put: 0 });
            }
        }
        merge_parallel(&mut self.arcs)?;
        if self
            .arcs
            .iter()
            .any(|arc| self.cells[arc.cell].is_constant && self.cells[arc.cell].initial < arc.take)
        {
            return Ok(true);
        }
        self.arcs.retain(|arc| !self.cells[arc.cell].is_constant);
        for flow in flows {
            if !self.constant[flow.place] {
                self.list(flow.place, &flow.put, transition, slots)?;
                while let Some((code, put)) = self.tokens.pop() {
                    let cell = self.cell(flow.place, code);
                    self.arcs.push(Arc { cell, take: 0, put });
                }
            }
        }
        merge_parallel(&mut self.arcs)?;
        let instances = &mut self.instances[transition];
        if self.keeps_duplicates || instances.is_new(&self.arcs) {
            instances.push(slots, &self.arcs);
            self.spend(BYTES_PER_BINDING + size_of_val(slots) + BYTES_PER_ARC * self.arcs.len())?;
        }
        Ok(true)
    }

    /// Leaves the side's tokens in `self.tokens`, each as the representative of its block.
    fn list(
        &mut self,
        place: PlaceId,
        side: &Side,
        transition: TransitionId,
        slots: &[u64],
    ) -> Result<(), Stop> {
        self.tokens.clear();
        for token in &side.tokens {
            let code = self.code(place, token.components.iter().map(|scalar| scalar.value(slots)));
            self.tokens.push((code, token.count));
        }
        for &(factor, multiset) in &side.rest {
            self.list_in_full(place, factor, multiset, &self.net.transitions[transition].binding(slots)?)?;
        }
        Ok(())
    }

    fn list_in_full(
        &mut self,
        place: PlaceId,
        factor: Tokens,
        multiset: &Multiset,
        binding: &[Value],
    ) -> Result<(), Stop> {
        for (colour, count) in self.net.source.bag(multiset, binding).map_err(undefined)?.iter() {
            let code = self.code(place, self.net.positions(place, colour)?.into_iter());
            self.tokens.push((code, count.checked_mul(factor).ok_or(Overflow)?));
        }
        Ok(())
    }

    #[inline]
    fn code(&self, place: PlaceId, positions: impl Iterator<Item = u64>) -> Code {
        let blocks = self.quotient.places[place].iter();
        self.net.layouts[place].code(blocks.zip(positions).map(|(blocks, at)| blocks.representative(at)))
    }

    fn cell(&mut self, place: PlaceId, code: Code) -> CellId {
        let Colours { codes, cells } = &mut self.colours[place];
        *cells.entry(code).or_insert_with(|| {
            codes.push(code);
            self.bytes += BYTES_PER_CELL;
            self.cells.push(Cell { initial: 0, is_constant: self.constant[place] })
        })
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Stop> {
        self.bytes += bytes;
        if self.bytes > self.budget { Err(Stop::OutOfMemory) } else { Ok(()) }
    }
}
