//! Iteration schemes, and iterators such as `exists (t in p | t->1 = 0)`.

use itertools::Itertools;
use petrace_model::{Aggregate, Binder, Domain, Iteration, Operator, PlaceId, Position, Sort, Term};

use super::expressions::Hint;
use super::places::components;
use super::terms::Typed;
use super::{Checked, Checker, Role};
use crate::Span;
use crate::helena::syntax::{self, Expression};

impl<'s> Checker<'s> {
    /// What the variable runs through, and its sort.
    pub(super) fn domain(&mut self, binder: &syntax::Binder<'s>) -> Checked<(Domain, Sort)> {
        let span = &binder.domain.span;
        match (binder.domain.name(), &binder.bounds) {
            (Some(name), Some([from, to])) => {
                let class = self.class(name)?;
                let sort = Sort::Class(class);
                let bounds = [self.like(from, &sort)?.term, self.like(to, &sort)?.term];
                Ok((Domain::Range(class, bounds, Position(from.span.start)), sort))
            }
            (None, Some(_)) => {
                Err(self.error(span, "only a type can have a range", "write `i in int range 1 .. 3`"))
            }
            (Some(name), None) if !self.names_container(name) => {
                if self.means_type(name)? || !self.names.places.contains_key(name.text) {
                    return self.class(name).map(|class| (Domain::Class(class), Sort::Class(class)));
                }
                let place = self.place_to_read(name)?;
                Ok((Domain::Tokens(place), self.net.places[place].sort.clone()))
            }
            (_, None) => {
                let value = self.guessed(&binder.domain)?;
                let (id, element) = self.container(&value.sort, span)?;
                Ok((Domain::Elements(id, value.term), element))
            }
        }
    }

    /// Declares each variable as a local.
    pub(super) fn binders(&mut self, binders: &[syntax::Binder<'s>]) -> Checked<Vec<Binder>> {
        self.check_distinct(binders.iter().map(|binder| binder.name))?;
        let declare = |binder: &syntax::Binder<'s>| {
            let (domain, sort) = self.domain(binder)?;
            let local = self.locals.push(sort.clone());
            let role = domain.place().map_or(Role::Fixed, Role::Token);
            self.bind(binder.name, Typed::exact(Term::Local(local), sort), role);
            Ok(Binder { local, domain })
        };
        binders.iter().map(declare).try_collect()
    }

    pub(super) fn iterator(
        &mut self,
        iterator: &syntax::Iterator<'s>,
        hint: Hint,
        span: &Span,
    ) -> Checked<Typed> {
        let (aggregate, binders, filter, body) = self.scoped(|this| {
            let binders = this.binders(&iterator.binders)?;
            let filter = iterator.filter.as_ref().map_or(Ok(Term::TRUE), |filter| this.truth(filter))?;
            let (aggregate, body) = this.summand(iterator, &binders, hint, span)?;
            Ok((aggregate, binders, filter, body))
        })?;
        let iteration =
            Iteration { aggregate, binders, filter, body: body.term, position: Position(span.start) };
        let term = Term::Iterate(iteration.into());
        match iterator.kind {
            "sum" | "product" => self.normalised(term, body.sort, span),
            _ => Ok(Typed { term, ..body }),
        }
    }

    /// How the rounds are combined, and what each gives.
    fn summand(
        &mut self,
        iterator: &syntax::Iterator<'s>,
        binders: &[Binder],
        hint: Hint,
        span: &Span,
    ) -> Checked<(Aggregate, Typed)> {
        Ok(match (iterator.kind, &iterator.body, binders) {
            ("forall", Some(body), _) => (Aggregate::All, Typed::truth(self.truth(body)?)),
            ("exists", None, _) => (Aggregate::Any, Typed::truth(Term::TRUE)),
            ("card", None, _) => (Aggregate::Count, self.any_number(Term::scalar(1), hint)?),
            ("mult", None, &[Binder { local, domain: Domain::Tokens(place) }]) => {
                let count = self.apply(Operator::Multiplicity(place), vec![Term::Local(local)], span);
                (Aggregate::Sum, self.any_number(count, hint)?)
            }
            ("mult", None, _) => {
                return Err(self.error(span, "`mult` counts the tokens of one place", "use `card`"));
            }
            (kind @ ("exists" | "card" | "mult"), Some(body), _) => {
                return Err(self.error(
                    &body.span,
                    format!("`{kind}` takes no expression"),
                    "put its condition after `|`",
                ));
            }
            (kind, None, _) => {
                return Err(self.error(
                    span,
                    format!("`{kind}` needs an expression"),
                    format!("write `{kind} (x in t : ...)`"),
                ));
            }
            (kind, Some(body), _) => {
                let value = self.expression(body, hint)?;
                self.discrete(&value.sort, &body.span)?;
                let aggregate = match kind {
                    "sum" => Aggregate::Sum,
                    "product" => Aggregate::Product,
                    "min" => Aggregate::Least,
                    _ => Aggregate::Greatest,
                };
                (aggregate, value)
            }
        })
    }

    pub(super) fn component(&mut self, token: &Expression<'s>, number: i64, span: &Span) -> Checked<Typed> {
        let meaning = token.name().and_then(|name| self.meaning(name.text)).cloned();
        let Some((Role::Token(place), term)) = meaning.map(|meaning| (meaning.role, meaning.value.term))
        else {
            let help =
                "`->` follows a variable that runs through a place, as in `exists (t in p | t->1 = 0)`";
            return Err(self.error(&token.span, "this is not a token", help));
        };
        let count = components(&self.net.places[place].sort).len();
        match usize::try_from(number) {
            Ok(number) if (1..=count).contains(&number) => {
                Ok(self.token_component(place, term, number - 1, span))
            }
            _ => Err(self.error(
                span,
                format!("this token has no component {number}"),
                format!("it has {count}, counted from 1"),
            )),
        }
    }

    pub(super) fn token_component(&mut self, place: PlaceId, token: Term, at: usize, span: &Span) -> Typed {
        match self.net.places[place].sort.clone() {
            Sort::Product(sorts) => {
                Typed::exact(self.apply(Operator::Component(place, at), vec![token], span), sorts[at].clone())
            }
            only => Typed::exact(token, only),
        }
    }
}
