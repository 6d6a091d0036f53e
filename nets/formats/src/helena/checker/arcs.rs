//! The labels of arcs. A `for` is written out, as its ranges are known.

use itertools::Itertools;
use petrace_model::{Domain, Multiset, PlaceId, Sort, Term, Tokens, Value};

use super::places::components;
use super::terms::Typed;
use super::{Checked, Checker, Role};
use crate::Span;
use crate::helena::lexer::Token;
use crate::helena::syntax::{Binder, Label, Tuple};

/// Each token that is written out counts as this many nodes.
const TOKEN_SIZE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// A component outside its type matches no token.
    Match,
    /// A component outside its type is a run-time error.
    Put,
}

/// `if (condition) factor * <(components)>`.
pub struct Summand {
    pub condition: Term,
    pub factor: Tokens,
    pub components: Vec<Term>,
    pub span: Span,
}

impl Summand {
    pub fn colour(&self) -> Term {
        match &self.components[..] {
            [] => Term::Constant(Value::DOT),
            [only] => only.clone(),
            several => Term::Tuple(several.to_vec()),
        }
    }
}

impl<'s> Checker<'s> {
    pub(super) fn multiset(&mut self, place: PlaceId, label: &Label<'s>, purpose: Use) -> Checked<Multiset> {
        Ok(Multiset::sum(self.summands(place, label, purpose)?.into_iter().map(|summand| {
            let tokens = Multiset::One(summand.colour()).times(summand.factor);
            if summand.condition == Term::TRUE {
                tokens
            } else {
                Multiset::If(summand.condition.into(), tokens.into())
            }
        })))
    }

    pub(super) fn summands(
        &mut self,
        place: PlaceId,
        label: &Label<'s>,
        purpose: Use,
    ) -> Checked<Vec<Summand>> {
        let (mut summands, sorts) = (Vec::new(), components(&self.net.places[place].sort).to_vec());
        for tuple in &label.tuples {
            self.check_arity(place, tuple)?;
            self.check_distinct(tuple.binders.iter().map(|binder| binder.name))?;
            self.reach(tuple.binders.len(), &tuple.span)?;
            self.for_each(&tuple.binders, &mut |this| {
                summands.extend(this.tuple(tuple, &sorts, purpose)?);
                Ok(())
            })?;
        }
        Ok(summands)
    }

    fn check_arity(&self, place: PlaceId, tuple: &Tuple) -> Checked<()> {
        let sort = &self.net.places[place].sort;
        if components(sort).len() == tuple.components.len() {
            return Ok(());
        }
        let help = match components(sort) {
            [] => "its tokens are plain: write `epsilon`".to_owned(),
            sorts => {
                format!("its tokens are `<({})>`", sorts.iter().map(|each| self.type_name(each)).join(", "))
            }
        };
        Err(self.error(
            &tuple.span,
            format!("this is no token of `{}`", self.model.names.places[place].id),
            help,
        ))
    }

    fn for_each(
        &mut self,
        binders: &[Binder<'s>],
        visit: &mut dyn FnMut(&mut Self) -> Checked<()>,
    ) -> Checked<()> {
        let Some((binder, inner)) = binders.split_first() else { return visit(self) };
        let span = &binder.domain.span;
        let (domain, sort) = self.domain(binder)?;
        let colours = match (domain, &binder.bounds) {
            (Domain::Class(class), _) => self.net.classes[class].colours(),
            (Domain::Range(class, [from, to], _), Some([first, last])) => {
                if self.settle(&from, &first.span)? > self.settle(&to, &last.span)? {
                    return Ok(());
                }
                self.static_colour(first, class)?..=self.static_colour(last, class)?
            }
            _ => {
                return Err(self.error(
                    span,
                    "on an arc, `for` runs through a type",
                    "add `if (x in ...)` to select from it",
                ));
            }
        };
        self.grow(colours.size_hint().0.saturating_mul(TOKEN_SIZE), span)?;
        colours.into_iter().try_for_each(|colour| {
            self.scoped(|this| {
                this.bind(binder.name, Typed::exact(Term::scalar(colour), sort.clone()), Role::Fixed);
                this.for_each(inner, visit)
            })
        })
    }

    /// `None` if it stands for no token.
    fn tuple(&mut self, tuple: &Tuple<'s>, sorts: &[Sort], purpose: Use) -> Checked<Option<Summand>> {
        let condition = tuple.condition.as_ref().map_or(Ok(Term::TRUE), |condition| self.truth(condition))?;
        let factor = match &tuple.factor {
            Some(factor) => self.static_number(factor).and_then(|number| {
                let negative = |_| {
                    self.error(&factor.span, format!("this comes to {number}"), "a factor cannot be negative")
                };
                Tokens::try_from(number).map_err(negative)
            })?,
            None => 1,
        };
        let components = tuple.components.iter().zip(sorts).map(|(component, sort)| match purpose {
            Use::Match => Ok(self.like(component, sort)?.term),
            Use::Put => self.value(component, sort),
        });
        let summand =
            Summand { condition, factor, components: components.try_collect()?, span: tuple.span.clone() };
        Ok(Some(summand).filter(|it| it.factor > 0 && it.condition != Term::Constant(Value::FALSE)))
    }

    /// The names that mean nothing yet and stand alone in the tuple, if it has no condition; each with its position.
    pub(super) fn new_names(&self, place: PlaceId, tuple: &Tuple<'s>) -> Checked<Vec<(usize, Token<'s>)>> {
        self.check_arity(place, tuple)?;
        let is_new = |name: &Token| {
            tuple.condition.is_none()
                && self.meaning(name.text).is_none()
                && !self.names.enumerated.contains_key(name.text)
                && !tuple.binders.iter().any(|binder| binder.name.text == name.text)
        };
        let names = tuple
            .components
            .iter()
            .enumerate()
            .filter_map(|(at, each)| Some((at, each.name().filter(is_new)?)));
        Ok(names.unique_by(|(_, name)| name.text).collect())
    }
}
