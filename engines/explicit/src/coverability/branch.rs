//! A run on markings with ω, accelerated as by Karp and Miller.
//!
//! If the steps since some earlier point take nothing from any finite count, they can be repeated at will, and
//! the counts that they raise become ω. This holds only where more tokens never disable or undo anything:
//! no loop has a reset arc, nor an inhibitor arc or a capacity on a count that it raises or that is ω.

use std::ops::Range;

use index_vec::IndexVec;
use petrace_contract::Stop;
use petrace_model::{
    HashMap, Net, PlaceId, PumpSegment, TokenGame, Tokens, Trace, TransitionId, Value, Witness,
};
use petrace_toolbox::firing::{CompiledNet, Effect};

use crate::Semantics;

/// Every step looks back this far for a loop, every second step twice as far, and so on. The steps at powers
/// of two thus look back to the start, which is enough for every infinite branch to be accelerated.
const LEAST_LOOK_BACK: usize = 24;

index_vec::define_index_type! {
    /// One colour of one place. In a P/T net it has the number of its place.
    pub struct CellId = u32;
}

#[derive(Clone, Copy)]
struct Cell {
    place: PlaceId,
    is_omega: bool,
    /// The change over the steps being looked back on; zero at other times.
    balance: i128,
}

pub struct Loop {
    pub steps: Range<usize>,
    /// The cells that it made ω.
    cells: Vec<CellId>,
}

pub struct Branch<Label> {
    pub labels: Vec<Label>,
    /// In the order found. Each can be repeated once its last step is made.
    pub loops: Vec<Loop>,
    cells: IndexVec<CellId, Cell>,
    coloured_cells: HashMap<(PlaceId, Value), CellId>,
    /// What the steps change, and where the changes of each step start.
    changes: Vec<(CellId, i128)>,
    starts: Vec<usize>,
    /// Each step that tests a cell from above, with that cell; or that resets any, with none.
    hazards: Vec<(usize, Option<CellId>)>,
}

impl<Label> Branch<Label> {
    pub fn new(net: &Net) -> Self {
        let places = net.as_pt().into_iter().flat_map(|net| net.places.indices());
        Self {
            labels: Vec::new(),
            loops: Vec::new(),
            cells: places.map(|place| Cell { place, is_omega: false, balance: 0 }).collect(),
            coloured_cells: HashMap::default(),
            changes: Vec::new(),
            starts: Vec::new(),
            hazards: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.changes[..])
            + self.coloured_cells.allocation_size()
            + size_of_val(&self.cells.raw[..])
    }

    /// Appends a step, and returns the work that it took.
    pub fn push(
        &mut self,
        semantics: &impl Semantics<Label = Label>,
        net: &Net,
        label: Label,
    ) -> Result<u64, Stop> {
        let start = self.changes.len();
        if let Some(game) = semantics.game() {
            let (transition, step) = (semantics.transition(&label), self.labels.len());
            let effects = &game.net().effects[transition];
            let limits = game.net().guards[transition].iter().filter(|guard| guard.window.most < Tokens::MAX);
            self.hazards.extend(limits.map(|guard| (step, Some(CellId::new(guard.place.index())))));
            self.hazards.extend(effects.iter().any(Effect::resets).then_some((step, None)));
            self.changes
                .extend(effects.iter().map(|effect| (CellId::new(effect.place.index()), effect.change())));
        } else {
            let net =
                net.as_coloured().ok_or_else(|| Stop::declined("it cannot tell what a firing moves"))?;
            let transfers = net.transfers(&semantics.firing(&label)).map_err(|_| Stop::Overflow)?;
            for transfer in transfers.into_iter().filter(|transfer| transfer.effect != 0) {
                let new = || self.cells.push(Cell { place: transfer.place, is_omega: false, balance: 0 });
                let cell = *self.coloured_cells.entry((transfer.place, transfer.colour)).or_insert_with(new);
                self.changes.push((cell, transfer.effect));
                self.hazards
                    .extend((transfer.window.most < Tokens::MAX).then_some((self.labels.len(), Some(cell))));
            }
        }
        self.starts.push(start);
        self.labels.push(label);
        Ok(1 + (self.changes.len() - start) as u64 / 4)
    }

    /// Goes back to just after so many steps, and the loops that end there.
    pub fn truncate(&mut self, length: usize) {
        self.labels.truncate(length);
        self.changes.truncate(self.starts.get(length).copied().unwrap_or(usize::MAX));
        self.starts.truncate(length);
        self.hazards.truncate(self.hazards.partition_point(|hazard| hazard.0 < length));
        while let Some(undone) = self.loops.pop_if(|last| last.steps.end > length) {
            undone.cells.iter().for_each(|&cell| self.cells[cell].is_omega = false);
        }
    }

    /// Looks for loops that end at the last step, and returns the work that it took.
    pub fn accelerate(&mut self) -> u64 {
        let length = self.labels.len();
        let earliest = length.saturating_sub(LEAST_LOOK_BACK << length.trailing_zeros().min(32));
        let (mut losing, mut gaining) = (0_usize, 0_usize);
        let mut end = self.changes.len();
        for step in (earliest..length).rev() {
            for &(cell, change) in &self.changes[self.starts[step]..end] {
                let Cell { is_omega: false, balance, .. } = &mut self.cells[cell] else { continue };
                let before = std::mem::replace(balance, *balance + change);
                losing = losing + usize::from(*balance < 0) - usize::from(before < 0);
                gaining = gaining + usize::from(*balance > 0) - usize::from(before > 0);
            }
            end = self.starts[step];
            if losing == 0 && gaining > 0 {
                if self.is_hazardous_from(step) {
                    break;
                }
                gaining = 0;
                let mut cells = Vec::new();
                for &(id, _) in &self.changes[end..] {
                    if std::mem::take(&mut self.cells[id].balance) > 0 {
                        self.cells[id].is_omega = true;
                        cells.push(id);
                    }
                }
                self.loops.push(Loop { steps: step..length, cells });
            }
        }
        self.changes[end..].iter().for_each(|&(cell, _)| self.cells[cell].balance = 0);
        (self.changes.len() - end) as u64 / 8
    }

    /// Whether the steps from this one on, whose balances are in the cells, could not be repeated at will.
    fn is_hazardous_from(&self, step: usize) -> bool {
        let grows = |cell: CellId| self.cells[cell].is_omega || self.cells[cell].balance > 0;
        self.hazards
            .iter()
            .rev()
            .take_while(|hazard| hazard.0 >= step)
            .any(|hazard| hazard.1.is_none_or(grows))
    }

    /// Whether the transition would empty a place that is ω, after which the branch would be wrong about it.
    pub fn would_lose_omega(&self, net: &CompiledNet, transition: TransitionId) -> bool {
        net.effects[transition]
            .iter()
            .any(|effect| effect.resets() && self.cells[effect.place.index()].is_omega)
    }

    /// The places in which the loop made a count ω.
    pub fn filled_by(&self, pumped: &Loop) -> impl Iterator<Item = PlaceId> {
        pumped.cells.iter().map(|&cell| self.cells[cell].place)
    }

    /// The places made ω by the loops from this one on.
    pub fn filled_since(&self, first_loop: usize) -> impl Iterator<Item = PlaceId> {
        self.loops[first_loop..].iter().flat_map(|each| self.filled_by(each))
    }

    pub fn trace(&self, semantics: &impl Semantics<Label = Label>, steps: Range<usize>) -> Trace {
        self.labels[steps].iter().map(|label| semantics.firing(label)).collect()
    }

    /// The run up to its last loop. A loop that reaches back into an earlier segment is run once more.
    pub fn pump(&self, semantics: &impl Semantics<Label = Label>) -> Witness {
        let mut done = 0;
        let segments = self.loops.iter().map(|Loop { steps, .. }| {
            let lead_in = done..if steps.start >= done { steps.start } else { steps.end };
            done = steps.end;
            PumpSegment {
                lead_in: self.trace(semantics, lead_in),
                pumped: self.trace(semantics, steps.clone()),
            }
        });
        Witness::Pump(segments.collect())
    }
}
