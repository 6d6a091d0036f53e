//! A coloured net, compiled for firing: colours and bindings are plain numbers, and each transition is a join.

mod arc;
mod binding;
mod initial;
mod plan;
mod rule;
mod scalar;
mod shape;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_contract::Stop;
use petrace_model::{ColouredNet, PlaceId, TransitionId};
use petrace_toolbox::firing::Rows;

pub use binding::{Binding, Field};
pub use initial::Spread;
pub use plan::{Plan, Requirement, Scan, Step};
pub use rule::{Flow, Rule};
pub use scalar::turn;
pub use shape::{Cell, Colour, Shape};

/// No arc or initial marking is written out if it has more colours than this.
const MOST_LISTED: u128 = 1 << 24;

pub struct Program<'net> {
    pub net: &'net ColouredNet,
    pub shapes: IndexVec<PlaceId, Shape>,
    pub initial: IndexVec<PlaceId, Spread>,
    pub rules: IndexVec<TransitionId, Rule<'net>>,
    /// The transitions that take from each place.
    pub takers: Rows<PlaceId, TransitionId>,
}

impl<'net> Program<'net> {
    pub fn new(net: &'net ColouredNet) -> Result<Self, Stop> {
        let shapes =
            Shape::of_places(net).ok_or_else(|| Stop::declined("the places have too many colours"))?;
        let places = net.places.iter().zip(&shapes);
        let initial = places.map(|(place, shape)| Spread::of(net, &place.initial, shape)).try_collect()?;
        let rules = net.transitions.iter().map(|each| Rule::new(net, each, &shapes)).try_collect()?;
        let inputs = net.flows().filter(|(_, flow)| !flow.take.summands().is_empty());
        let takers = Rows::new(net.places.len(), inputs.map(|(transition, flow)| (flow.place, transition)));
        Ok(Self { net, shapes, initial, rules, takers })
    }

    #[inline]
    pub fn locate(&self, cell: Cell) -> (PlaceId, Colour) {
        let place = PlaceId::new(self.shapes.raw.partition_point(|shape| shape.first_cell <= cell) - 1);
        (place, cell - self.shapes[place].first_cell)
    }
}
