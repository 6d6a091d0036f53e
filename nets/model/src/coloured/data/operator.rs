//! The operators on data. Each evaluates all its operands first, from left to right.

use serde::{Deserialize, Serialize};

use crate::{
    Cause, ClassId, ColouredNet, CompositeId, Fault, FunctionId, Layout, PlaceId, Position, Term, Undefined,
    Value,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Application {
    pub operator: Operator,
    pub operands: Vec<Term>,
    pub position: Position,
}

/// An operator names the composite that it works on, so that the sort of each operand is known from above.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Operator {
    /// `[a, b]`, in 64 bits whatever their classes, as are the next four.
    Add,
    Subtract,
    Multiply,
    /// Rounds toward zero.
    Divide,
    /// Has the sign of the dividend.
    Remainder,
    /// `[a]`, modulo this positive number: never negative.
    Wrap(i64),
    /// `[a]` itself. It errs unless that is a colour of the class.
    Within(ClassId),
    /// `[members..]`: all of a structure or a vector; any number for a list; for a set, in any order and
    /// with repeats.
    Build(CompositeId),
    /// `[a, b]`. [`Term::Compare`] is for scalars.
    Equal(CompositeId),
    /// `[structure]`.
    Field(CompositeId, usize),
    /// `[structure, new]`.
    ReplaceField(CompositeId, usize),
    /// `[vector or list, indices..]`.
    Element(CompositeId),
    /// `[vector or list, indices.., new]`.
    Replace(CompositeId),
    /// `[container]`.
    Size(CompositeId),
    /// `[element, container]`. The element need not lie in its class.
    Member(CompositeId),
    /// `[list]`, which errs if it is empty, as do the next three.
    First(CompositeId),
    Last(CompositeId),
    /// All but the last.
    Prefix(CompositeId),
    /// All but the first.
    Suffix(CompositeId),
    /// `[list, from, to]`: empty if `to < from`, and otherwise both must be indices of the list.
    Slice(CompositeId),
    /// `[list, list]`.
    Concatenate(CompositeId),
    /// `[set, set]`, as are the next three.
    Union(CompositeId),
    Intersection(CompositeId),
    Difference(CompositeId),
    /// Whether the second has all the elements of the first.
    Subset(CompositeId),
    /// `[arguments..]`.
    Call(FunctionId),
    /// `[colour]` of a place whose sort is a product: one of its components.
    Component(PlaceId, usize),
    /// `[]`: how many different colours the place holds.
    Colours(PlaceId),
    /// `[]`: how many tokens the place holds.
    Tokens(PlaceId),
    /// `[colour]`: how many such tokens the place holds. The colour need not lie in the place's sort.
    Multiplicity(PlaceId),
}

/// Why an operator gives nothing. `None` if the operands are ill typed.
type Refusal = Option<Cause>;

impl Operator {
    pub fn can_err(self) -> bool {
        use Operator::*;
        !matches!(
            self,
            Wrap(_)
                | Equal(_)
                | Field(..)
                | ReplaceField(..)
                | Size(_)
                | Member(_)
                | Intersection(_)
                | Difference(_)
                | Subset(_)
                | Component(..)
                | Colours(_)
                | Tokens(_)
                | Multiplicity(_)
        )
    }

    pub fn place_read(self) -> Option<PlaceId> {
        match self {
            Self::Colours(place) | Self::Tokens(place) | Self::Multiplicity(place) => Some(place),
            _ => None,
        }
    }
}

impl ColouredNet {
    /// The value of an operator that is no call and reads no place.
    pub fn operate(
        &self,
        operator: Operator,
        operands: &[Value],
        position: Position,
    ) -> Result<Value, Undefined> {
        let result = match operands {
            [Value::Scalar(one)] => self.on_scalar(operator, *one),
            [Value::Scalar(left), Value::Scalar(right)] => arithmetic(operator, *left, *right),
            _ => Err(None),
        };
        let result = if result == Err(None) { self.on_composites(operator, operands) } else { result };
        result.map_err(|cause| cause.map_or(Undefined::IllTyped, |cause| Fault { cause, position }.into()))
    }

    fn on_scalar(&self, operator: Operator, one: i64) -> Result<Value, Refusal> {
        Ok(Value::Scalar(match operator {
            Operator::Wrap(modulus) => one.checked_rem_euclid(modulus).ok_or(None)?,
            Operator::Within(class) if self.classes[class].colours().contains(&one) => one,
            Operator::Within(class) => return Err(Some(Cause::OutOfRange(one, class))),
            _ => return Err(None),
        }))
    }

    fn on_composites(&self, operator: Operator, operands: &[Value]) -> Result<Value, Refusal> {
        use Operator::*;
        use Value::Tuple;
        let replaced = |members: &[Value], at: usize, new: &Value| -> Result<Value, Refusal> {
            let mut members = Box::<[Value]>::from(members);
            *members.get_mut(at).ok_or(None)? = new.clone();
            Ok(Tuple(members))
        };
        let filtered = |set: &[Value], other: &[Value], shared: bool| {
            Tuple(set.iter().filter(|each| other.binary_search(each).is_ok() == shared).cloned().collect())
        };
        Ok(match (operator, operands) {
            (Build(sort), members) => self.build(sort, members.to_vec())?,
            (Equal(_), [left, right]) => (left == right).into(),
            (Field(_, at) | Component(_, at), [Tuple(members)]) => members.get(at).ok_or(None)?.clone(),
            (ReplaceField(_, at), [Tuple(members), new]) => replaced(members, at, new)?,
            (Element(sort), [Tuple(members), indices @ ..]) => {
                members[self.offset(sort, members, indices)?].clone()
            }
            (Replace(sort), [Tuple(members), indices @ .., new]) => {
                replaced(members, self.offset(sort, members, indices)?, new)?
            }
            (Size(_), [Tuple(members)]) => Value::Scalar(members.len() as i64),
            (Member(_), [element, Tuple(members)]) => members.contains(element).into(),
            (First(_), [Tuple(members)]) => members.first().ok_or(Cause::Empty)?.clone(),
            (Last(_), [Tuple(members)]) => members.last().ok_or(Cause::Empty)?.clone(),
            (Prefix(_), [Tuple(members)]) => Tuple(members.split_last().ok_or(Cause::Empty)?.1.into()),
            (Suffix(_), [Tuple(members)]) => Tuple(members.split_first().ok_or(Cause::Empty)?.1.into()),
            (Slice(_), [_, from, to]) if to < from => Tuple([].into()),
            (Slice(sort), [Tuple(members), from, to]) => {
                let offset = |index| self.offset(sort, members, std::slice::from_ref(index));
                Tuple(members[offset(from)?..=offset(to)?].into())
            }
            (Concatenate(sort) | Union(sort), [Tuple(left), Tuple(right)]) => {
                self.build(sort, [&left[..], right].concat())?
            }
            (Intersection(_), [Tuple(left), Tuple(right)]) => filtered(left, right, true),
            (Difference(_), [Tuple(left), Tuple(right)]) => filtered(left, right, false),
            (Subset(_), [Tuple(left), Tuple(right)]) => {
                left.iter().all(|each| right.binary_search(each).is_ok()).into()
            }
            _ => return Err(None),
        })
    }

    fn build(&self, sort: CompositeId, mut members: Vec<Value>) -> Result<Value, Refusal> {
        let layout = &self.composite(sort).ok_or(None)?.layout;
        if matches!(layout, Layout::Set { .. }) {
            members.sort_unstable();
            members.dedup();
        }
        if members.len() > layout.length(self) {
            return Err(Some(Cause::Full(sort)));
        }
        Ok(Value::Tuple(members.into()))
    }

    /// Where the element with these indices is among the members.
    fn offset(&self, sort: CompositeId, members: &[Value], indices: &[Value]) -> Result<usize, Refusal> {
        let classes = match &self.composite(sort).ok_or(None)?.layout {
            Layout::Vector { indices, .. } => &indices[..],
            Layout::List { index, .. } => std::slice::from_ref(index),
            _ => return Err(None),
        };
        let mut offset = None;
        for (&class, index) in classes.iter().zip(indices) {
            let (class, index) = (&self.classes[class], index.as_scalar().ok_or(None)?);
            let further =
                offset.unwrap_or(0u64).saturating_mul(class.size()).saturating_add(class.position(index));
            if !class.colours().contains(&index) || further >= members.len() as u64 {
                return Err(Some(Cause::NoSuchIndex(index)));
            }
            offset = Some(further);
        }
        Ok(offset.ok_or(None)? as usize)
    }
}

fn arithmetic(operator: Operator, left: i64, right: i64) -> Result<Value, Refusal> {
    let result = match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        Operator::Divide | Operator::Remainder if right == 0 => return Err(Some(Cause::DivisionByZero)),
        Operator::Divide => left.checked_div(right),
        Operator::Remainder => left.checked_rem(right),
        _ => return Err(None),
    };
    Ok(Value::Scalar(result.ok_or(Cause::Overflow)?))
}
