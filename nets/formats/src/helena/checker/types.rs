//! Types. A discrete one is a class; a subtype is a class of its own, in the family of its parent.

use itertools::Itertools;
use petrace_model::{Class, ClassId, Composite, CompositeId, Constants, Layout, Sort, Value};

use super::{Checked, Checker, Failure};
use crate::Span;
use crate::helena::lexer::Token;
use crate::helena::syntax::{Bounds, Expression, Type};

const INT_CLASS: ClassId = ClassId::from_raw_unchecked(2);
pub const INT: Sort = Sort::Class(INT_CLASS);

const HEAVIEST: usize = 1 << 16;
const DEEPEST: usize = 16;
/// A subtype of an enumeration copies its names, and each counts as this many nodes.
const NAME_SIZE: usize = 4;

/// Values of one family mix freely.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Family {
    pub root: ClassId,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Range,
    Modular(i64),
    Enumeration,
}

/// The scalars in a composite's first value, and how deep its values nest.
#[derive(Clone, Copy)]
pub struct Bulk {
    weight: usize,
    depth: usize,
}

impl<'s> Checker<'s> {
    pub(super) fn predefine(&mut self) {
        self.families
            .extend([ClassId::DOT, ClassId::BOOLEAN].map(|root| Family { root, kind: Kind::Enumeration }));
        self.names.types.insert("bool", Sort::BOOLEAN);
        self.names
            .enumerated
            .extend([("false", 0), ("true", 1)].map(|(name, at)| (name, vec![(ClassId::BOOLEAN, at)])));
        let integers = [
            ("int", i32::MIN, i32::MAX),
            ("nat", 0, i32::MAX),
            ("short", -32768, 32767),
            ("ushort", 0, 65535),
        ];
        for (name, first, last) in integers {
            let constants = Constants::Range { first: first.into(), last: last.into() };
            let sort = self.add_class(name, constants, Family { root: INT_CLASS, kind: Kind::Range });
            self.names.types.insert(name, sort);
        }
    }

    pub(super) fn declare_type(&mut self, name: Token<'s>, definition: &Type<'s>) -> Checked<()> {
        self.check_fresh(name, self.names.types.contains_key(name.text))?;
        let root = self.net.classes.next_idx();
        let sort = match definition {
            Type::Range(bounds) => {
                let [first, last] = [self.static_number(&bounds[0])?, self.static_number(&bounds[1])?];
                self.check_range(bounds, first, last)?;
                self.add_class(
                    name.text,
                    Constants::Range { first, last },
                    Family { root, kind: Kind::Range },
                )
            }
            Type::Modular(modulus) => {
                let modulus = self.positive(modulus)?;
                let family = Family { root, kind: Kind::Modular(modulus) };
                self.add_class(name.text, Constants::Range { first: 0, last: modulus - 1 }, family)
            }
            Type::Enumeration(constants) => self.enumeration(name, constants)?,
            Type::Subtype(parent, bounds) => self.subtype(name, *parent, bounds.as_ref())?,
            Type::Structure(fields) => {
                self.check_distinct(fields.iter().map(|field| field.name))?;
                let fields =
                    fields.iter().map(|field| Ok((field.name.text.to_owned(), self.sort(field.sort)?)));
                self.add_composite(name, Layout::Structure(fields.collect::<Checked<_>>()?))?
            }
            Type::Vector { indices, element } => {
                let indices = indices.iter().map(|&index| self.class(index)).try_collect()?;
                self.add_composite(name, Layout::Vector { indices, element: self.sort(*element)? })?
            }
            Type::Container { index, element, capacity } => {
                let element = self.sort(*element)?;
                let capacity = self.positive(capacity)?.try_into().unwrap_or(usize::MAX);
                let layout = match index {
                    Some(index) => Layout::List { index: self.class(*index)?, element, capacity },
                    None => Layout::Set { element, capacity },
                };
                self.add_composite(name, layout)?
            }
        };
        self.names.types.insert(name.text, sort);
        Ok(())
    }

    fn enumeration(&mut self, name: Token<'s>, constants: &[Token<'s>]) -> Checked<Sort> {
        self.check_distinct(constants.iter().copied())?;
        let root = self.net.classes.next_idx();
        let named = Class::named(name.text, constants.iter().map(|constant| constant.text)).constants;
        let sort = self.add_class(name.text, named, Family { root, kind: Kind::Enumeration });
        for (constant, at) in constants.iter().zip(0..) {
            self.check_fresh(*constant, self.names.constants.contains_key(constant.text))?;
            self.names.enumerated.entry(constant.text).or_default().push((root, at));
        }
        Ok(sort)
    }

    fn subtype(&mut self, name: Token<'s>, parent: Token<'s>, bounds: Option<&Bounds<'s>>) -> Checked<Sort> {
        let parent = self.class(parent)?;
        let (mut first, mut last) = self.net.classes[parent].colours().into_inner();
        if let Some(bounds) = bounds {
            (first, last) =
                (self.static_colour(&bounds[0], parent)?, self.static_colour(&bounds[1], parent)?);
            self.check_range(bounds, first, last)?;
        }
        let family = self.families[parent];
        if family.kind == Kind::Enumeration {
            self.grow(last.abs_diff(first) as usize * NAME_SIZE, &name.span())?;
        }
        let constants = match &self.net.classes[family.root].constants {
            Constants::Named(all) => {
                Constants::Stretch { first, constants: all[first as usize..=last as usize].into() }
            }
            _ => Constants::Range { first, last },
        };
        Ok(self.add_class(name.text, constants, family))
    }

    fn check_range(&self, [from, to]: &Bounds, first: i64, last: i64) -> Checked<()> {
        let help = match last.checked_sub(first) {
            Some(0..) if last.abs_diff(first) < i64::MAX.unsigned_abs() => return Ok(()),
            _ if last < first => {
                "a type needs a value: raise the upper bound, or the parameter that it comes from"
            }
            _ => "the number of a type's values must fit in 63 bits",
        };
        Err(self.error(&(from.span.start..to.span.end), format!("this is the range {first} .. {last}"), help))
    }

    pub(super) fn check_distinct(&self, names: impl Iterator<Item = Token<'s>>) -> Checked<()> {
        names.duplicates_by(|name| name.text).try_for_each(|name| self.check_fresh(name, true))
    }

    fn add_class(&mut self, name: &str, constants: Constants, family: Family) -> Sort {
        self.families.push(family);
        Sort::Class(self.net.classes.push(Class { name: name.to_owned(), constants }))
    }

    fn add_composite(&mut self, name: Token, layout: Layout) -> Checked<Sort> {
        let of = |sort: &Sort| {
            if let Sort::Composite(id) = sort { self.bulks[*id] } else { Bulk { weight: 1, depth: 0 } }
        };
        let inner = match &layout {
            Layout::Structure(fields) => fields.iter().map(|field| of(&field.1)).collect_vec(),
            other => other.member(0).map(of).into_iter().collect(),
        };
        let weight = inner.iter().map(|each| each.weight).sum::<usize>();
        let weight = match layout {
            Layout::Structure(_) => weight,
            Layout::Vector { .. } => weight.saturating_mul(layout.length(&self.net)),
            _ => 1,
        };
        let depth = 1 + inner.iter().map(|each| each.depth).max().unwrap_or(0);
        if !(1..=HEAVIEST).contains(&weight) || depth > DEEPEST {
            let help = format!("a value has from 1 to {HEAVIEST} parts, and nests at most {DEEPEST} deep");
            return Err(self.error(
                &name.span(),
                format!("the values of `{}` cannot be held", name.text),
                help,
            ));
        }
        self.bulks.push(Bulk { weight, depth });
        Ok(Sort::Composite(self.data().composites.push(Composite { name: name.text.to_owned(), layout })))
    }

    pub(super) fn sort(&self, name: Token) -> Checked<Sort> {
        let unknown = || {
            self.unknown("type", name, self.names.types.keys().copied(), "declare it before its first use")
        };
        self.names.types.get(name.text).cloned().ok_or_else(unknown)
    }

    pub(super) fn class(&self, name: Token) -> Checked<ClassId> {
        self.discrete(&self.sort(name)?, &name.span())
    }

    pub(super) fn discrete(&self, sort: &Sort, span: &Span) -> Checked<ClassId> {
        match sort {
            Sort::Class(class) => Ok(*class),
            other => Err(self.mismatch(span, "a range, a modular type or an enumeration", other)),
        }
    }

    pub(super) fn family(&self, sort: &Sort) -> Option<Family> {
        if let Sort::Class(class) = sort { Some(self.families[*class]) } else { None }
    }

    pub(super) fn is_numeric(&self, sort: &Sort) -> bool {
        self.family(sort).is_some_and(|family| family.kind != Kind::Enumeration)
    }

    pub(super) fn layout(&self, sort: &Sort) -> Option<(CompositeId, Layout)> {
        let Sort::Composite(id) = *sort else { return None };
        Some((id, self.net.composite(id)?.layout.clone()))
    }

    pub(super) fn check_mixes(&self, found: &Sort, expected: &Sort, span: &Span) -> Checked<()> {
        if found == expected || self.family(found).is_some_and(|family| Some(family) == self.family(expected))
        {
            return Ok(());
        }
        let name = self.type_name(expected);
        if self.is_numeric(found) && self.is_numeric(expected) {
            let message = format!("expected `{name}`, found `{}`", self.type_name(found));
            return Err(self.error(span, message, format!("convert it: `{name}({})`", self.quoted(span))));
        }
        Err(self.mismatch(span, &format!("`{name}`"), found))
    }

    pub(super) fn mismatch(&self, span: &Span, expected: &str, found: &Sort) -> Failure {
        let message = format!("expected {expected}, found `{}`", self.type_name(found));
        self.error(span, message, "change this, or the declaration that asks for the other type")
    }

    pub(super) fn type_name(&self, sort: &Sort) -> String {
        match sort {
            Sort::Class(class) => self.net.classes[*class].name.clone(),
            Sort::Product(sorts) => sorts.iter().map(|each| self.type_name(each)).join(" * "),
            Sort::Composite(id) => self.net.composite(*id).map(|each| each.name.clone()).unwrap_or_default(),
        }
    }

    /// What a variable holds until it is assigned.
    pub(super) fn first_value(&self, sort: &Sort) -> Value {
        match (sort, self.layout(sort)) {
            (Sort::Class(class), _) => Value::Scalar(*self.net.classes[*class].colours().start()),
            (_, Some((_, layout))) if !layout.is_container() => {
                let members = (0..layout.length(&self.net)).filter_map(|at| layout.member(at));
                Value::Tuple(members.map(|member| self.first_value(member)).collect())
            }
            _ => Value::Tuple([].into()),
        }
    }

    pub(super) fn positive(&mut self, expression: &Expression<'s>) -> Checked<i64> {
        match self.static_number(expression)? {
            number @ 1.. => Ok(number),
            number => {
                Err(self.error(&expression.span, format!("this comes to {number}"), "it must be 1 or more"))
            }
        }
    }
}
