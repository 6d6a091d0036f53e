//! The colours of a sort as single numbers.

use petrace_contract::Stop;
use petrace_model::{ClassId, ColouredNet, PlaceId, Sort, Value};

/// A colour, with its components' positions as the digits of a mixed radix. Codes are ordered as colours are.
pub type Code = u64;

pub struct Layout {
    pub components: Vec<Component>,
}

pub struct Component {
    pub class: ClassId,
    pub size: u64,
    pub stride: u64,
}

impl Component {
    #[inline]
    pub fn position(&self, code: Code) -> u64 {
        code / self.stride % self.size
    }
}

impl Layout {
    pub fn of(net: &ColouredNet, sort: &Sort) -> Result<Self, Stop> {
        let mut components = Vec::new();
        let mut stride: u64 = 1;
        for class in sort.classes().into_iter().rev() {
            let size = net.classes[class].size();
            components.push(Component { class, size, stride });
            stride = stride.checked_mul(size).ok_or_else(|| Stop::declined("a sort has too many colours"))?;
        }
        components.reverse();
        Ok(Self { components })
    }

    #[inline]
    pub fn code(&self, positions: impl IntoIterator<Item = u64>) -> Code {
        self.components.iter().zip(positions).map(|(component, position)| position * component.stride).sum()
    }
}

impl super::FlatNet<'_> {
    /// The positions of a colour's components.
    pub fn positions(&self, place: PlaceId, colour: &Value) -> Result<Vec<u64>, Stop> {
        let sort = &self.source.places[place].sort;
        let positions = self.source.is_colour_of(sort, colour).then(|| self.source.positions(sort, colour));
        positions.ok_or_else(|| Stop::declined("a colour is not of its place's sort"))
    }
}
