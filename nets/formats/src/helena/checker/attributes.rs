//! The attributes of types, places and containers: `t'first`, `p'card`, `l'size`.

use petrace_model::{Comparison, Operator, PlaceId, Sort, Term};

use super::expressions::Hint;
use super::terms::Typed;
use super::{Checked, Checker};
use crate::Span;
use crate::helena::lexer::Token;
use crate::helena::syntax::Expression;

const ATTRIBUTES: [&str; 14] = [
    "first",
    "last",
    "card",
    "mult",
    "size",
    "length",
    "capacity",
    "space",
    "full",
    "empty",
    "prefix",
    "suffix",
    "first_index",
    "last_index",
];

impl<'s> Checker<'s> {
    pub(super) fn attribute(
        &mut self,
        subject: &Expression<'s>,
        attribute: Token<'s>,
        hint: Hint,
        span: &Span,
    ) -> Checked<Typed> {
        if !ATTRIBUTES.contains(&attribute.text) {
            return Err(self.unknown(
                "attribute",
                attribute,
                ATTRIBUTES,
                &format!("there are `{}`", ATTRIBUTES.join("`, `")),
            ));
        }
        match (subject.name(), attribute.text) {
            (Some(name), "mult") => self.count_in_place(name, Operator::Tokens, hint, span),
            (Some(name), "card") if !self.means_type(name)? => {
                self.count_in_place(name, Operator::Colours, hint, span)
            }
            (Some(name), "card") => {
                let size = self.net.classes[self.class(name)?].size();
                self.any_number(Term::scalar(size as i64), hint)
            }
            (Some(name), "first" | "last") if !self.names_container(name) => {
                let class = self.class(name)?;
                let (first, last) = self.net.classes[class].colours().into_inner();
                Ok(Typed::exact(
                    Term::scalar(if attribute.text == "first" { first } else { last }),
                    Sort::Class(class),
                ))
            }
            (None, "card" | "mult") => {
                Err(self.error(span, "only a place or a type has this attribute", "a container has `'size`"))
            }
            (_, "first" | "last" | "prefix" | "suffix" | "first_index" | "last_index") => {
                self.list_attribute(subject, attribute.text, span)
            }
            _ => self.container_attribute(subject, attribute.text, hint, span),
        }
    }

    pub(super) fn names_container(&self, name: Token) -> bool {
        let layout = self.meaning(name.text).and_then(|meaning| self.layout(&meaning.value.sort));
        layout.is_some_and(|(_, layout)| layout.is_container())
    }

    /// For where a place and a type would both do.
    pub(super) fn means_type(&self, name: Token) -> Checked<bool> {
        let is_type = self.names.types.contains_key(name.text);
        if is_type && self.may_read_marking && self.names.places.contains_key(name.text) {
            let message = format!("`{}` could be the type or the place", name.text);
            return Err(self.error(&name.span(), message, "rename one of the two"));
        }
        Ok(is_type)
    }

    fn count_in_place(
        &mut self,
        name: Token<'s>,
        count: fn(PlaceId) -> Operator,
        hint: Hint,
        span: &Span,
    ) -> Checked<Typed> {
        let place = self.place_to_read(name)?;
        let term = self.apply(count(place), Vec::new(), span);
        self.any_number(term, hint)
    }

    fn container_attribute(
        &mut self,
        subject: &Expression<'s>,
        attribute: &str,
        hint: Hint,
        span: &Span,
    ) -> Checked<Typed> {
        let value = self.guessed(subject)?;
        let (id, _) = self.container(&value.sort, &subject.span)?;
        let capacity = self.layout(&value.sort).map_or(0, |(_, layout)| layout.length(&self.net));
        let (capacity, size) =
            (Term::scalar(capacity as i64), self.apply(Operator::Size(id), vec![value.term], span));
        let number = match attribute {
            "empty" => return Ok(Typed::truth(self.compare(Comparison::Equal, size, Term::scalar(0)))),
            "full" => return Ok(Typed::truth(self.compare(Comparison::Equal, size, capacity))),
            "capacity" => capacity,
            "space" => self.apply(Operator::Subtract, vec![capacity, size], span),
            _ => size,
        };
        self.any_number(number, hint)
    }

    fn list_attribute(&mut self, subject: &Expression<'s>, attribute: &str, span: &Span) -> Checked<Typed> {
        let Typed { term, sort: list, .. } = self.guessed(subject)?;
        let ((id, index), (_, element)) = (self.list(&list, &subject.span)?, self.container(&list, span)?);
        let first_index = Term::Constant(self.first_value(&index));
        let (operator, sort) = match attribute {
            "first" => (Operator::First(id), element),
            "last" => (Operator::Last(id), element),
            "prefix" => (Operator::Prefix(id), list),
            "suffix" => (Operator::Suffix(id), list),
            "first_index" => return Ok(Typed::exact(first_index, index)),
            _ => {
                let prefix = self.apply(Operator::Prefix(id), vec![term], span);
                let before = self.apply(Operator::Size(id), vec![prefix], span);
                let last =
                    Typed::loose(self.apply(Operator::Add, vec![first_index, before], span), index.clone());
                return Ok(Typed::exact(self.stored(last, &index, span)?, index));
            }
        };
        Ok(Typed::exact(self.apply(operator, vec![term], span), sort))
    }
}
