//! Expressions. A number, an aggregate or a constant of several enumerations takes its type from its context,
//! which comes down as a hint; without one, it is [`Failure::Ambiguous`], and the other operand is tried first.

use itertools::Itertools;
use petrace_model::{Operator, Sort, Term};

use super::terms::{Typed, conditional};
use super::types::INT;
use super::{Checked, Checker, Failure, Role};
use crate::Span;
use crate::helena::MAX_NESTING;
use crate::helena::lexer::Token;
use crate::helena::parser::too_deep;
use crate::helena::syntax::{Expression, Form};

pub type Hint<'a> = Option<&'a Sort>;

impl<'s> Checker<'s> {
    pub(super) fn expression(&mut self, expression: &Expression<'s>, hint: Hint) -> Checked<Typed> {
        self.grow(1, &expression.span)?;
        self.reach(1, &expression.span)?;
        self.depth += 1;
        let typed = self.form(expression, hint);
        self.depth -= 1;
        match typed {
            Err(Failure::Ambiguous) if hint.is_some() => Err(self.ambiguous(&expression.span)),
            typed => typed,
        }
    }

    /// Accounts for a term that nests this much further.
    pub(super) fn reach(&mut self, levels: usize, span: &Span) -> Checked<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > MAX_NESTING {
            Err(Failure::Error(too_deep(self.source, span.clone())))
        } else {
            Ok(())
        }
    }

    fn form(&mut self, expression: &Expression<'s>, hint: Hint) -> Checked<Typed> {
        let span = &expression.span;
        match &*expression.form {
            Form::Number(number) => self.any_number(Term::scalar(*number), hint),
            Form::Name(name) => self.named(*name, hint),
            Form::Unary(operator, operand) => self.unary(operator, operand, hint, span),
            Form::Binary(operator, left, right) => self.binary(operator, [left, right], hint, span),
            Form::Junction(operator, operands) => self.junction(operator, operands, hint, span),
            Form::Conditional(parts) => self.conditional(parts, hint),
            Form::Call(name, arguments) => self.call(*name, arguments, span),
            Form::Aggregate(bracket, members) => self.aggregate(bracket, members, hint, span),
            Form::Select(whole, selector) => self.select(whole, selector, span),
            Form::Update(whole, selector, new) => self.update(whole, selector, new, hint, span),
            Form::Slice(list, bounds) => self.slice(list, bounds, hint, span),
            Form::Component(token, number) => self.component(token, *number, span),
            Form::Attribute(subject, attribute) => self.attribute(subject, *attribute, hint, span),
            Form::Iterator(iterator) => self.iterator(iterator, hint, span),
        }
    }

    /// `None` if its type depends on its context.
    pub(super) fn inferred(&mut self, expression: &Expression<'s>) -> Checked<Option<Typed>> {
        match self.expression(expression, None) {
            Err(Failure::Ambiguous) => Ok(None),
            other => other.map(Some),
        }
    }

    /// For where any type will do: its own, or `int`, or the only composite that fits.
    pub(super) fn guessed(&mut self, expression: &Expression<'s>) -> Checked<Typed> {
        if let Some(typed) = self.inferred(expression)? {
            return Ok(typed);
        }
        self.expression(expression, Some(&INT)).or_else(|failure| {
            let sorts = self.bulks.indices().map(Sort::Composite).collect_vec();
            let fitting =
                sorts.iter().filter_map(|sort| self.expression(expression, Some(sort)).ok()).at_most_one();
            match fitting.map_err(drop) {
                Ok(only) => only.ok_or(failure),
                Err(()) => Err(self.ambiguous(&expression.span)),
            }
        })
    }

    /// Of the sort's family, but perhaps outside the sort.
    pub(super) fn like(&mut self, expression: &Expression<'s>, sort: &Sort) -> Checked<Typed> {
        let value = self.expression(expression, Some(sort))?;
        self.check_mixes(&value.sort, sort, &expression.span).map(|()| value)
    }

    /// To be stored in something of this sort.
    pub(super) fn value(&mut self, expression: &Expression<'s>, sort: &Sort) -> Checked<Term> {
        let value = self.expression(expression, Some(sort))?;
        self.stored(value, sort, &expression.span)
    }

    pub(super) fn truth(&mut self, expression: &Expression<'s>) -> Checked<Term> {
        Ok(self.like(expression, &Sort::BOOLEAN)?.term)
    }

    /// Of any numeric type.
    pub(super) fn number(&mut self, expression: &Expression<'s>) -> Checked<Term> {
        let value = self.expression(expression, Some(&INT))?;
        self.check_numeric(&value.sort, &expression.span).map(|()| value.term)
    }

    pub(super) fn check_numeric(&self, sort: &Sort, span: &Span) -> Checked<()> {
        if self.is_numeric(sort) { Ok(()) } else { Err(self.mismatch(span, "a number", sort)) }
    }

    /// A number that has whichever numeric type is asked of it.
    pub(super) fn any_number(&self, term: Term, hint: Hint) -> Checked<Typed> {
        let hint = hint.ok_or(Failure::Ambiguous)?;
        Ok(Typed::loose(term, if self.is_numeric(hint) { hint.clone() } else { INT }))
    }

    /// Two operands of one family. `known` has those that were inferred already.
    pub(super) fn pair(
        &mut self,
        [left, right]: [&Expression<'s>; 2],
        known: [Option<Typed>; 2],
        hint: Hint,
    ) -> Checked<[Typed; 2]> {
        let [known_left, known_right] = known;
        let first = match known_left {
            Some(first) => first,
            None => self.expression(left, known_right.as_ref().map(|each| &each.sort).or(hint))?,
        };
        let second = known_right.map_or_else(|| self.expression(right, Some(&first.sort)), Ok)?;
        self.check_mixes(&second.sort, &first.sort, &right.span)?;
        Ok([first, second])
    }

    fn conditional(
        &mut self,
        [condition, then, otherwise]: &[Expression<'s>; 3],
        hint: Hint,
    ) -> Checked<Typed> {
        let condition = self.truth(condition)?;
        let known = [self.inferred(then)?, self.inferred(otherwise)?];
        let [then, otherwise] = self.pair([then, otherwise], known, hint)?;
        let is_exact = then.is_exact && otherwise.is_exact && then.sort == otherwise.sort;
        Ok(Typed { term: conditional(condition, then.term, otherwise.term), sort: then.sort, is_exact })
    }

    fn named(&mut self, name: Token<'s>, hint: Hint) -> Checked<Typed> {
        let span = name.span();
        if let Some(meaning) = self.meaning(name.text).cloned() {
            if matches!(meaning.role, Role::Token(_)) {
                let help = format!("take a component of it: `{}->1`", name.text);
                return Err(self.error(&span, format!("`{}` is a whole token", name.text), help));
            }
            self.reach(meaning.depth - 1, &span)?;
            return Ok(Typed { term: self.copy(&meaning.value.term, &span)?, ..meaning.value });
        }
        let Some(constants) = self.names.enumerated.get(name.text) else {
            let names = &self.names;
            let known = names.variables.iter().map(|each| each.0);
            let known = known.chain(names.constants.keys().copied()).chain(names.enumerated.keys().copied());
            let help = "declare it first; a transition's variable must stand alone in a token that it takes, or be picked";
            return Err(self.unknown("variable or constant", name, known, help));
        };
        let wanted = hint.and_then(|sort| self.family(sort)).map(|family| family.root);
        let hinted = constants.iter().find(|each| Some(each.0) == wanted);
        let &(class, at) = hinted.or(constants.iter().exactly_one().ok()).ok_or(Failure::Ambiguous)?;
        Ok(Typed::exact(Term::scalar(at), Sort::Class(class)))
    }

    fn call(&mut self, name: Token<'s>, arguments: &[Expression<'s>], span: &Span) -> Checked<Typed> {
        let Some(&id) = self.names.functions.get(name.text) else { return self.cast(name, arguments, span) };
        let function = &self.data().functions[id];
        let (parameters, result) =
            (function.locals.raw[..function.parameters].to_vec(), function.result.clone());
        self.check_count(arguments.len(), parameters.len(), "arguments", span)?;
        let arguments =
            arguments.iter().zip(&parameters).map(|(each, sort)| self.value(each, sort)).try_collect()?;
        Ok(Typed::exact(self.apply(Operator::Call(id), arguments, span), result))
    }

    fn cast(&mut self, name: Token<'s>, arguments: &[Expression<'s>], span: &Span) -> Checked<Typed> {
        let Some(sort) = self.names.types.get(name.text).cloned() else {
            let known = self.names.functions.keys().chain(self.names.types.keys()).copied();
            return Err(self.unknown("function or type", name, known, "declare it before its first use"));
        };
        self.check_count(arguments.len(), 1, "values to convert", span)?;
        let term = match sort {
            Sort::Class(class) if self.is_numeric(&sort) => {
                let value = self.guessed(&arguments[0])?;
                self.check_numeric(&value.sort, &arguments[0].span)?;
                self.within(value, class, span)
            }
            _ => self.value(&arguments[0], &sort)?,
        };
        Ok(Typed::exact(term, sort))
    }

    pub(super) fn check_count(&self, found: usize, expected: usize, what: &str, span: &Span) -> Checked<()> {
        if found == expected {
            return Ok(());
        }
        let message = format!("the number of {what} is {found}, but must be {expected}");
        Err(self.error(span, message, "compare it with the declaration"))
    }
}
