//! The numbering of colours.

use index_vec::IndexVec;
use petrace_model::{ClassId, ColouredNet, PlaceId, Value};

/// A colour's rank in its place's sort: its scalars are the digits of a number in mixed radix.
pub type Colour = u64;
/// One colour of one place, numbered through all the places.
pub type Cell = u64;

/// One scalar of a place's colours.
#[derive(Clone, Copy, Debug)]
pub struct Digit {
    pub class: ClassId,
    /// The class's first colour, and how many it has.
    pub first: i64,
    pub size: u64,
    pub stride: u64,
}

#[derive(Debug)]
pub struct Shape {
    pub digits: Vec<Digit>,
    pub size: u64,
    pub first_cell: Cell,
}

impl Digit {
    /// The position in its class of the colour's scalar.
    #[inline]
    pub fn position(&self, colour: Colour) -> u64 {
        let higher = if self.stride == 1 { colour } else { colour / self.stride };
        if higher < self.size { higher } else { higher % self.size }
    }

    /// What this scalar adds to a colour's rank.
    #[inline]
    pub fn weigh(&self, scalar: i64) -> Colour {
        scalar.abs_diff(self.first) * self.stride
    }
}

impl Shape {
    /// `None` if the cells cannot be numbered in 64 bits.
    pub fn of_places(net: &ColouredNet) -> Option<IndexVec<PlaceId, Self>> {
        let mut shapes = IndexVec::new();
        let mut first_cell: Cell = 0;
        for place in &net.places {
            let size = u64::try_from(net.sort_size(&place.sort)).ok()?;
            let mut stride = size;
            let digit = |class: ClassId| {
                let (first, size) = (*net.classes[class].colours().start(), net.classes[class].size());
                stride /= size;
                Digit { class, first, size, stride }
            };
            shapes.push(Self {
                digits: place.sort.classes().into_iter().map(digit).collect(),
                size,
                first_cell,
            });
            first_cell = first_cell.checked_add(size)?;
        }
        Some(shapes)
    }

    pub fn rank(&self, colour: &Value) -> Colour {
        self.digits.iter().zip(colour.scalars()).map(|(digit, scalar)| digit.weigh(scalar)).sum()
    }
}
