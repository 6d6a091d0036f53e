//! The operators on data.

use std::ops::RangeInclusive;

use petrace_model::{Application, CompositeId, Layout, Operator};

use super::term::closure;
use super::{Code, Compiled, Compiler};
use crate::data::Failure::{self, Fault, IllTyped};
use crate::data::heap::{Datum, Heap, scalar};
use crate::data::machine::{Machine, Outcome};

/// What the operators need to know of a composite sort.
#[derive(Default)]
struct Shape {
    indices: Vec<RangeInclusive<i64>>,
    capacity: usize,
    is_set: bool,
}

impl Compiler<'_> {
    pub(super) fn application(&mut self, application: &Application) -> Compiled<Code> {
        use Operator::*;
        let (operator, operands) = (application.operator, self.terms(&application.operands)?);
        let shape = match operator {
            Add => return arithmetic(operands, i64::checked_add),
            Subtract => return arithmetic(operands, i64::checked_sub),
            Multiply => return arithmetic(operands, i64::checked_mul),
            Divide => return arithmetic(operands, i64::checked_div),
            Remainder => return arithmetic(operands, i64::checked_rem),
            Wrap(modulus) => {
                return unary(operands, move |_, one| one.checked_rem_euclid(modulus).ok_or(IllTyped));
            }
            Within(class) => {
                let colours = self.net.classes[class].colours();
                return unary(
                    operands,
                    move |_, one| if colours.contains(&one) { Ok(one) } else { Err(Fault) },
                );
            }
            Field(_, at) | Component(_, at) => {
                return unary(operands, move |machine, tuple| {
                    machine.heap.members(tuple).get(at).copied().ok_or(IllTyped)
                });
            }
            Call(function) => {
                return Ok(closure(move |machine| {
                    machine.with_operands(&operands, |machine, start| machine.call(function, start))
                }));
            }
            Colours(place) => {
                return Ok(closure(move |machine| Ok(machine.bags.entries(place).len() as Datum)));
            }
            Tokens(place) => return Ok(closure(move |machine| Ok(machine.bags.size(place).total.into()))),
            Multiplicity(place) => {
                return unary(operands, move |machine, colour| {
                    machine.heap.intern(colour).map(|colour| machine.bags.count(place, colour))
                });
            }
            Build(sort) | Element(sort) | Replace(sort) | Slice(sort) | Concatenate(sort) | Union(sort) => {
                self.shape(sort)?
            }
            _ => Shape::default(),
        };
        Ok(closure(move |machine| {
            machine.with_operands(&operands, |machine, start| {
                shape.operate(operator, &machine.stack[start..], &mut machine.heap)
            })
        }))
    }

    fn shape(&self, sort: CompositeId) -> Compiled<Shape> {
        let layout = &self.net.composite(sort).ok_or(IllTyped)?.layout;
        let indices = match layout {
            Layout::Vector { indices, .. } => &indices[..],
            Layout::List { index, .. } => std::slice::from_ref(index),
            Layout::Structure(_) | Layout::Set { .. } => &[],
        };
        Ok(Shape {
            indices: indices.iter().map(|&class| self.net.classes[class].colours()).collect(),
            capacity: layout.length(self.net),
            is_set: matches!(layout, Layout::Set { .. }),
        })
    }
}

fn unary(operands: Vec<Code>, operate: impl Fn(&mut Machine, Datum) -> Outcome + 'static) -> Compiled<Code> {
    let [operand]: [Code; 1] = operands.try_into().map_err(|_| IllTyped)?;
    Ok(closure(move |machine| operand.run(machine).and_then(|one| operate(machine, one))))
}

fn arithmetic(operands: Vec<Code>, operate: impl Fn(i64, i64) -> Option<i64> + 'static) -> Compiled<Code> {
    let [left, right]: [Code; 2] = operands.try_into().map_err(|_| IllTyped)?;
    Ok(closure(move |machine| scalar(operate(left.run(machine)?, right.run(machine)?).ok_or(Fault)?)))
}

impl Shape {
    fn operate(&self, operator: Operator, operands: &[Datum], heap: &mut Heap) -> Outcome {
        use Operator::*;
        let has = |heap: &Heap, container, element| {
            heap.members(container).iter().any(|&member| heap.are_equal(member, element))
        };
        let length = operands.first().map_or(0, |&first| heap.members(first).len());
        match (operator, operands) {
            (Equal(_), &[left, right]) => Ok(heap.are_equal(left, right).into()),
            (Size(_), [_]) => Ok(length as Datum),
            (Member(_), &[element, container]) => Ok(has(heap, container, element).into()),
            (Subset(_), &[left, right]) => {
                Ok(heap.members(left).iter().all(|&each| has(heap, right, each)).into())
            }
            (First(_), &[list]) => heap.members(list).first().copied().ok_or(Fault),
            (Last(_), &[list]) => heap.members(list).last().copied().ok_or(Fault),
            (Element(_), &[whole, ref indices @ ..]) => {
                Ok(heap.members(whole)[self.offset(indices, length)?])
            }
            _ => heap.build(|heap, members| {
                let first = operands.first().map_or(&[][..], |&first| heap.members(first));
                match (operator, operands) {
                    (ReplaceField(_, at), &[_, new]) => {
                        members.extend(first);
                        *members.get_mut(at).ok_or(IllTyped)? = new;
                    }
                    (Replace(_), &[_, ref indices @ .., new]) => {
                        members.extend(first);
                        members[self.offset(indices, length)?] = new;
                    }
                    (Prefix(_), [_]) => members.extend(first.split_last().ok_or(Fault)?.1),
                    (Suffix(_), [_]) => members.extend(first.split_first().ok_or(Fault)?.1),
                    (Slice(_), [_, from, to]) if to < from => {}
                    (Slice(_), &[_, from, to]) => {
                        members.extend(&first[self.offset(&[from], length)?..=self.offset(&[to], length)?]);
                    }
                    (Intersection(_) | Difference(_), &[_, other]) => {
                        let is_shared = matches!(operator, Intersection(_));
                        members.extend(first.iter().filter(|&&each| has(heap, other, each) == is_shared));
                    }
                    (Concatenate(_) | Union(_), &[_, other]) => {
                        members.extend(first.iter().chain(heap.members(other)));
                        self.settle(members, heap)?;
                    }
                    (Build(_), _) => {
                        members.extend(operands);
                        self.settle(members, heap)?;
                    }
                    _ => return Err(IllTyped),
                }
                Ok(())
            }),
        }
    }

    /// Puts a set in order, and checks the capacity.
    fn settle(&self, members: &mut Vec<Datum>, heap: &Heap) -> Result<(), Failure> {
        if self.is_set {
            members.sort_unstable_by(|&left, &right| heap.compare(left, right));
            members.dedup_by(|left, right| heap.are_equal(*left, *right));
        }
        if members.len() > self.capacity { Err(Fault) } else { Ok(()) }
    }

    /// Where the element with these indices is, among so many members.
    #[inline]
    fn offset(&self, indices: &[Datum], length: usize) -> Result<usize, Failure> {
        let mut offset = 0_u64;
        for (colours, index) in self.indices.iter().zip(indices) {
            if !colours.contains(index) {
                return Err(Fault);
            }
            let size = colours.end().abs_diff(*colours.start()) + 1;
            offset = offset.saturating_mul(size).saturating_add(index.abs_diff(*colours.start()));
        }
        if offset < length as u64 { Ok(offset as usize) } else { Err(Fault) }
    }
}
