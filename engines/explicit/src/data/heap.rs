//! Values as single words.
//!
//! A scalar is itself. The lowest words instead refer to tuples, which lists, sets and the rest all are. A tuple
//! that an evaluation makes lies in a scratch area until the next one. Only those that end up in a token or a
//! binding are *interned*, after which equal values are equal words.

use std::cmp::Ordering;

use petrace_model::Value;

use super::Failure;
use super::interner::Interner;

pub type Datum = i64;

/// No value: that of an unbound variable, or a hole in a tuple.
pub const NOTHING: Datum = Datum::MIN;
pub const FIRST_INTERNED: Datum = NOTHING + (1 << 32);
const FIRST_SCRATCH: Datum = NOTHING + (2 << 32);
pub const LEAST_SCALAR: Datum = NOTHING + (3 << 32);

/// The words that one evaluation may make.
const MOST_SCRATCH: usize = 1 << 22;

#[derive(Default)]
pub struct Heap {
    interned: Interner,
    /// Each tuple's length, and then its members.
    scratch: Vec<Datum>,
    draft: Vec<Datum>,
}

#[inline]
pub fn is_scratch(datum: Datum) -> bool {
    (FIRST_SCRATCH..LEAST_SCALAR).contains(&datum)
}

#[inline]
pub fn scalar(number: i64) -> Result<Datum, Failure> {
    if number >= LEAST_SCALAR { Ok(number) } else { Err(Failure::Overflow) }
}

impl Heap {
    /// None for a scalar.
    #[inline]
    pub fn members(&self, datum: Datum) -> &[Datum] {
        if (FIRST_INTERNED..FIRST_SCRATCH).contains(&datum) {
            self.interned.get((datum - FIRST_INTERNED) as u32)
        } else if is_scratch(datum) {
            let start = (datum - FIRST_SCRATCH) as usize;
            &self.scratch[start + 1..][..self.scratch[start] as usize]
        } else {
            &[]
        }
    }

    /// A scratch tuple of the members that `fill` appends.
    pub fn build(
        &mut self,
        fill: impl FnOnce(&Self, &mut Vec<Datum>) -> Result<(), Failure>,
    ) -> Result<Datum, Failure> {
        let mut members = std::mem::take(&mut self.draft);
        members.clear();
        let tuple = fill(self, &mut members).and_then(|()| self.tuple(&members));
        self.draft = members;
        tuple
    }

    pub fn tuple(&mut self, members: &[Datum]) -> Result<Datum, Failure> {
        let start = self.scratch.len();
        if start > MOST_SCRATCH {
            return Err(Failure::TooLong);
        }
        self.scratch.push(members.len() as Datum);
        self.scratch.extend_from_slice(members);
        Ok(FIRST_SCRATCH + start as Datum)
    }

    #[inline]
    pub fn scratch_length(&self) -> usize {
        self.scratch.len()
    }

    /// Forgets the scratch tuples that were made since it had this length.
    #[inline]
    pub fn truncate_scratch(&mut self, length: usize) {
        self.scratch.truncate(length);
    }

    #[inline]
    pub fn intern(&mut self, datum: Datum) -> Result<Datum, Failure> {
        if is_scratch(datum) { self.intern_scratch(datum) } else { Ok(datum) }
    }

    fn intern_scratch(&mut self, tuple: Datum) -> Result<Datum, Failure> {
        let start = (tuple - FIRST_SCRATCH) as usize + 1;
        let members = start..start + self.members(tuple).len();
        for at in members.clone() {
            self.scratch[at] = self.intern(self.scratch[at])?;
        }
        Ok(FIRST_INTERNED + Datum::from(self.interned.intern(&self.scratch[members])?))
    }

    /// No member may be a scratch tuple.
    #[inline]
    pub fn intern_tuple(&mut self, members: &[Datum]) -> Result<Datum, Failure> {
        Ok(FIRST_INTERNED + Datum::from(self.interned.intern(members)?))
    }

    /// The order of [`Value`], on two of one sort.
    pub fn compare(&self, left: Datum, right: Datum) -> Ordering {
        if left == right || left >= LEAST_SCALAR {
            return left.cmp(&right);
        }
        let (left, right) = (self.members(left), self.members(right));
        let mut orders = left.iter().zip(right).map(|(&left, &right)| self.compare(left, right));
        orders.find(|order| order.is_ne()).unwrap_or(left.len().cmp(&right.len()))
    }

    #[inline]
    pub fn are_equal(&self, left: Datum, right: Datum) -> bool {
        left == right || (is_scratch(left) || is_scratch(right)) && self.compare(left, right).is_eq()
    }

    /// The value, interned.
    pub fn import(&mut self, value: &Value) -> Result<Datum, Failure> {
        match value {
            Value::Scalar(number) => scalar(*number),
            Value::Tuple(members) => {
                let members = members.iter().map(|member| self.import(member));
                members.collect::<Result<Vec<_>, _>>().and_then(|members| self.intern_tuple(&members))
            }
        }
    }

    pub fn export(&self, datum: Datum) -> Value {
        if datum >= LEAST_SCALAR {
            Value::Scalar(datum)
        } else {
            Value::Tuple(self.members(datum).iter().map(|&member| self.export(member)).collect())
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.interned.bytes()
    }
}
