//! Sorts: the types of colours.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Binding, ClassId, ColouredNet, ColouredTransition, CompositeId, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Sort {
    /// Its colours are [`Value::Scalar`]s.
    Class(ClassId),
    /// Its colours are [`Value::Tuple`]s. It has two components or more.
    Product(Vec<Sort>),
    /// Data. It has no [`Sort::classes`], and its colours are not enumerated.
    Composite(CompositeId),
}

/// A finite ordered set of colours. Finite and cyclic enumerations differ only in the terms that they allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    pub constants: Constants,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Constants {
    /// A colour is its position in this list, from 0.
    Named(Vec<Constant>),
    /// A colour is the integer itself. There are at most `i64::MAX` of them.
    Range { first: i64, last: i64 },
    /// Data: a stretch of another enumeration, whose colours it keeps.
    Stretch { first: i64, constants: Vec<Constant> },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constant {
    pub id: String,
    /// What the user is shown.
    pub name: String,
}

/// A division of one class into parts, which are the constants of another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partition {
    pub whole: ClassId,
    pub parts: ClassId,
    /// For each colour of the whole, in order, its part.
    pub part_of: Vec<i64>,
}

impl ClassId {
    /// The class of plain tokens, whose only colour is [`Value::DOT`].
    pub const DOT: Self = Self::from_raw_unchecked(0);
    /// [`Value::FALSE`] and [`Value::TRUE`].
    pub const BOOLEAN: Self = Self::from_raw_unchecked(1);
}

impl Class {
    /// An enumeration whose constants have their names for ids.
    pub fn named(name: &str, constants: impl IntoIterator<Item = impl ToString>) -> Self {
        let constant = |name: String| Constant { id: name.clone(), name };
        let constants = constants.into_iter().map(|name| constant(name.to_string())).collect();
        Self { name: name.to_owned(), constants: Constants::Named(constants) }
    }

    pub fn colours(&self) -> RangeInclusive<i64> {
        match &self.constants {
            Constants::Named(constants) => 0..=constants.len() as i64 - 1,
            Constants::Range { first, last } => *first..=*last,
            Constants::Stretch { first, constants } => *first..=first + constants.len() as i64 - 1,
        }
    }

    pub fn size(&self) -> u64 {
        let (first, last) = self.colours().into_inner();
        last.abs_diff(first).saturating_add(1)
    }

    /// How many colours come before this one.
    pub fn position(&self, colour: i64) -> u64 {
        colour.abs_diff(*self.colours().start())
    }

    /// The next colour, wrapping round.
    pub fn successor(&self, colour: i64) -> i64 {
        let (first, last) = self.colours().into_inner();
        if colour < last { colour + 1 } else { first }
    }

    /// The previous colour, wrapping round.
    pub fn predecessor(&self, colour: i64) -> i64 {
        let (first, last) = self.colours().into_inner();
        if colour > first { colour - 1 } else { last }
    }
}

impl Sort {
    pub const DOT: Self = Self::Class(ClassId::DOT);
    pub const BOOLEAN: Self = Self::Class(ClassId::BOOLEAN);

    /// The class of each of a colour's [`Value::scalars`].
    pub fn classes(&self) -> Vec<ClassId> {
        match self {
            Self::Class(class) => vec![*class],
            Self::Product(components) => components.iter().flat_map(Self::classes).collect(),
            Self::Composite(_) => Vec::new(),
        }
    }

    /// The colour made of the next few scalars: the inverse of [`Value::scalars`].
    pub fn assemble(&self, scalars: &mut impl Iterator<Item = i64>) -> Option<Value> {
        match self {
            Self::Class(_) => scalars.next().map(Value::Scalar),
            Self::Product(components) => {
                components.iter().map(|each| each.assemble(scalars)).collect::<Option<_>>().map(Value::Tuple)
            }
            Self::Composite(_) => None,
        }
    }
}

impl ColouredNet {
    /// The number of the sort's colours, saturating. For a list or a set it is an upper bound.
    pub fn sort_size(&self, sort: &Sort) -> u128 {
        match sort {
            Sort::Class(class) => self.classes[*class].size().into(),
            Sort::Product(sorts) => {
                sorts.iter().map(|each| self.sort_size(each)).fold(1, u128::saturating_mul)
            }
            Sort::Composite(id) => self.composite(*id).map_or(0, |composite| composite.layout.size(self)),
        }
    }

    /// The sort's colours in ascending order, lazily.
    pub fn colours<'a>(&'a self, sort: &'a Sort) -> impl Iterator<Item = Value> + 'a {
        let ranges: Vec<_> = sort.classes().into_iter().map(|class| self.classes[class].colours()).collect();
        let scalars = itertools::Itertools::multi_cartesian_product(ranges.into_iter());
        scalars.filter_map(|scalars| sort.assemble(&mut scalars.into_iter()))
    }

    /// The position of each of the colour's scalars in its class.
    pub fn positions(&self, sort: &Sort, colour: &Value) -> Vec<u64> {
        let scalars = sort.classes().into_iter().zip(colour.scalars());
        scalars.map(|(class, scalar)| self.classes[class].position(scalar)).collect()
    }

    /// The binding whose variables have these [`Self::positions`], one variable after another.
    pub fn binding_at(&self, transition: &ColouredTransition, positions: &[u64]) -> Option<Binding> {
        let classes = transition.variables.iter().flat_map(|variable| variable.sort.classes());
        let first = |class: ClassId| *self.classes[class].colours().start();
        let mut scalars =
            classes.zip(positions).map_while(|(class, &at)| first(class).checked_add_unsigned(at));
        transition.variables.iter().map(|variable| variable.sort.assemble(&mut scalars)).collect()
    }

    pub fn is_colour_of(&self, sort: &Sort, colour: &Value) -> bool {
        match (sort, colour) {
            (Sort::Class(class), Value::Scalar(scalar)) => self.classes[*class].colours().contains(scalar),
            (Sort::Product(sorts), Value::Tuple(components)) => {
                sorts.len() == components.len()
                    && sorts.iter().zip(components).all(|(sort, each)| self.is_colour_of(sort, each))
            }
            (Sort::Composite(id), Value::Tuple(members)) => {
                self.composite(*id).is_some_and(|composite| composite.layout.admits(self, members))
            }
            _ => false,
        }
    }
}
