//! The places of the unfolding. A *cell* is one colour of one place.

use std::ops::Range;

use index_vec::IndexVec;
use petrace_model::{ClassId, ColouredNet, Condition, Origin, PlaceId, Sort, Sum, Tokens, Value};

pub struct Cells {
    /// For each coloured place, its first cell, and the colours from there on, in ascending order.
    places: IndexVec<PlaceId, (PlaceId, Vec<Value>)>,
    /// For each cell, its place's capacity. No marking has more, since a binding that errs does not fire.
    pub bounds: IndexVec<PlaceId, Option<Tokens>>,
}

impl Cells {
    pub fn new(net: &ColouredNet, colours: IndexVec<PlaceId, Vec<Value>>) -> Self {
        let mut cells = Self { places: IndexVec::new(), bounds: IndexVec::new() };
        for (place, mut colours) in colours.into_iter_enumerated() {
            colours.sort_unstable();
            cells.places.push((cells.bounds.next_idx(), colours));
            cells.bounds.resize(cells.range(place).end, net.capacity(place).map(|capacity| capacity.most));
        }
        cells
    }

    /// A place that is never marked still gets a cell, so that no group of places is empty.
    pub fn range(&self, place: PlaceId) -> Range<usize> {
        let (first, colours) = &self.places[place];
        first.index()..first.index() + colours.len().max(1)
    }

    pub fn of(&self, place: PlaceId) -> impl Iterator<Item = (PlaceId, &Value)> {
        self.range(place).map(PlaceId::new).zip(&self.places[place].1)
    }

    pub fn find(&self, place: PlaceId, colour: &Value) -> Option<PlaceId> {
        let (first, colours) = &self.places[place];
        Some(*first + colours.binary_search(colour).ok()?)
    }

    /// Each cell's place, with its colour unless that place is never marked.
    pub fn iter(&self) -> impl Iterator<Item = (PlaceId, Option<&Value>)> {
        self.places.iter_enumerated().flat_map(|(place, (_, colours))| {
            (0..self.range(place).len()).map(move |at| (place, colours.get(at)))
        })
    }

    /// Composite components are left out: they give a variable order no hint.
    pub fn origins(&self, net: &ColouredNet) -> IndexVec<PlaceId, Origin> {
        let origin = |(place, colour): (PlaceId, Option<&Value>)| {
            let (sorts, values) = match (&net.places[place].sort, colour) {
                (Sort::Product(sorts), Some(Value::Tuple(values))) => (&sorts[..], &values[..]),
                (sort, colour) => {
                    (std::slice::from_ref(sort), colour.map(std::slice::from_ref).unwrap_or_default())
                }
            };
            let components = sorts.iter().zip(values).filter_map(|component| match component {
                (&Sort::Class(class), &Value::Scalar(at)) if class != ClassId::DOT => {
                    Some((class, net.classes[class].position(at)))
                }
                _ => None,
            });
            Origin { place, colour: components.collect() }
        };
        self.iter().map(origin).collect()
    }
}

pub fn holds(cell: PlaceId, tokens: Tokens) -> Condition {
    Condition::at_least(Sum::of([cell]), tokens.into())
}

/// The cell and the limit, if the atom says that one cell holds at most so many tokens.
pub fn threshold(atom: &Condition) -> Option<(PlaceId, i128)> {
    let Condition::AtMost(sum, limit) = atom else { return None };
    if let [(cell, 1)] = sum.places[..] { Some((cell, *limit)) } else { None }
}
