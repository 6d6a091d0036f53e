//! Making composite values, and taking them apart.

use itertools::Itertools;
use petrace_model::{CompositeId, Layout, Operator, Sort, Term};

use super::expressions::Hint;
use super::terms::Typed;
use super::{Checked, Checker, Failure};
use crate::Span;
use crate::helena::syntax::{Bounds, Expression, Selector};

/// A member of a composite.
struct Selected {
    read: Operator,
    write: Operator,
    indices: Vec<Term>,
    sort: Sort,
}

impl<'s> Checker<'s> {
    pub(super) fn aggregate(
        &mut self,
        bracket: &str,
        members: &[Expression<'s>],
        hint: Hint,
        span: &Span,
    ) -> Checked<Typed> {
        let sort = hint.ok_or(Failure::Ambiguous)?;
        let fits = |layout: &Layout| match layout {
            Layout::Structure(_) => bracket == "{",
            Layout::Vector { .. } => bracket == "[",
            Layout::List { .. } | Layout::Set { .. } => bracket == "|",
        };
        let Some((id, layout)) = self.layout(sort).filter(|each| fits(&each.1)) else {
            let help = "a structure looks like `{1, true}`, a vector `[1, 2]`, and a list or a set `|1, 2|` or `empty`";
            return Err(self.error(span, format!("this is no value of `{}`", self.type_name(sort)), help));
        };
        let length = layout.length(&self.net);
        if bracket == "{" || bracket == "[" && members.len() > length {
            self.check_count(members.len(), length, "members", span)?;
        }
        let typed = members.iter().enumerate().filter_map(|(at, member)| Some((member, layout.member(at)?)));
        let mut terms: Vec<Term> = typed.map(|(member, sort)| self.value(member, sort)).try_collect()?;
        // The last element stands for the rest of a vector.
        while bracket == "[" && terms.len() < length {
            terms.push(self.copy(&terms[members.len() - 1], span)?);
        }
        Ok(Typed::exact(self.apply(Operator::Build(id), terms, span), sort.clone()))
    }

    pub(super) fn select(
        &mut self,
        whole: &Expression<'s>,
        selector: &Selector<'s>,
        span: &Span,
    ) -> Checked<Typed> {
        let value = self.guessed(whole)?;
        let Selected { read, indices, sort, .. } = self.selected(&value.sort, selector, &whole.span)?;
        let operands = std::iter::once(value.term).chain(indices).collect();
        Ok(Typed::exact(self.apply(read, operands, span), sort))
    }

    pub(super) fn update(
        &mut self,
        whole: &Expression<'s>,
        selector: &Selector<'s>,
        new: &Expression<'s>,
        hint: Hint,
        span: &Span,
    ) -> Checked<Typed> {
        let value = self.expression(whole, hint)?;
        let Selected { write, indices, sort, .. } = self.selected(&value.sort, selector, &whole.span)?;
        let operands = std::iter::once(value.term).chain(indices).chain([self.value(new, &sort)?]).collect();
        Ok(Typed::exact(self.apply(write, operands, span), value.sort))
    }

    pub(super) fn slice(
        &mut self,
        list: &Expression<'s>,
        [from, to]: &Bounds<'s>,
        hint: Hint,
        span: &Span,
    ) -> Checked<Typed> {
        let value = self.expression(list, hint)?;
        let (id, index) = self.list(&value.sort, &list.span)?;
        let operands = vec![value.term, self.like(from, &index)?.term, self.like(to, &index)?.term];
        Ok(Typed::exact(self.apply(Operator::Slice(id), operands, span), value.sort))
    }

    /// The list, and the sort of its indices.
    pub(super) fn list(&self, sort: &Sort, span: &Span) -> Checked<(CompositeId, Sort)> {
        match self.layout(sort) {
            Some((id, Layout::List { index, .. })) => Ok((id, Sort::Class(index))),
            _ => Err(self.mismatch(span, "a list", sort)),
        }
    }

    fn selected(&mut self, whole: &Sort, selector: &Selector<'s>, span: &Span) -> Checked<Selected> {
        let (id, classes, written, sort) = match (self.layout(whole), selector) {
            (Some((id, Layout::Structure(fields))), Selector::Field(name)) => {
                let Some((at, (_, sort))) = fields.iter().find_position(|field| field.0 == name.text) else {
                    let known = || fields.iter().map(|field| &*field.0);
                    return Err(self.unknown(
                        "field",
                        *name,
                        known(),
                        &format!("there are `{}`", known().join("`, `")),
                    ));
                };
                let (read, write) = (Operator::Field(id, at), Operator::ReplaceField(id, at));
                return Ok(Selected { read, write, indices: Vec::new(), sort: sort.clone() });
            }
            (Some((id, Layout::Vector { indices, element })), Selector::Indices(written)) => {
                (id, indices, written, element)
            }
            (Some((id, Layout::List { index, element, .. })), Selector::Indices(written)) => {
                (id, vec![index], written, element)
            }
            (_, Selector::Field(_)) => return Err(self.mismatch(span, "a structure", whole)),
            (_, Selector::Indices(_)) => return Err(self.mismatch(span, "a vector or a list", whole)),
        };
        self.check_count(written.len(), classes.len(), "indices", span)?;
        let indices =
            written.iter().zip(classes).map(|(index, class)| Ok(self.like(index, &Sort::Class(class))?.term));
        Ok(Selected {
            read: Operator::Element(id),
            write: Operator::Replace(id),
            indices: indices.collect::<Checked<_>>()?,
            sort,
        })
    }
}
