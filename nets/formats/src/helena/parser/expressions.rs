//! Expressions, by precedence climbing.

use super::Parser;
use crate::Result;
use crate::helena::lexer::{KEYWORDS, Kind};
use crate::helena::syntax::{Binder, Expression, Form, Iterator, Selector};

/// The loosest first. Each groups to the left.
const INFIXES: [&[&str]; 8] = [
    &["or"],
    &["and"],
    &["in"],
    &["=", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%"],
    &["&"],
];
/// A sign binds as tightly as the infix `-`: `-a * b` is `-(a * b)`.
const AFTER_SIGN: usize = 6;
const ITERATORS: [&str; 8] = ["forall", "exists", "card", "mult", "min", "max", "sum", "product"];

impl<'s> Parser<'s> {
    pub(super) fn expression(&mut self) -> Result<Expression<'s>> {
        self.nested(|this| {
            let condition = this.infixes(0)?;
            if this.peek().text != "?" {
                return Ok(condition);
            }
            let start = condition.span.start;
            let parts = [condition, this.between("?", ":", Self::expression)?, this.expression()?];
            Ok(this.formed(start, Form::Conditional(parts)))
        })
    }

    pub(super) fn expressions(&mut self) -> Result<Vec<Expression<'s>>> {
        self.separated(",", Self::expression)
    }

    pub(super) fn binders(&mut self) -> Result<Vec<Binder<'s>>> {
        self.separated(",", Self::binder)
    }

    pub(super) fn binder(&mut self) -> Result<Binder<'s>> {
        let name = self.name()?;
        self.expect("in")?;
        Ok(Binder { name, domain: self.expression()?, bounds: self.bounds()? })
    }

    fn formed(&self, start: usize, form: Form<'s>) -> Expression<'s> {
        Expression { form: form.into(), span: self.since(start) }
    }

    fn infixes(&mut self, loosest: usize) -> Result<Expression<'s>> {
        let start = self.peek().start;
        let mut left = self.prefixed()?;
        while let Some(level) = INFIXES.iter().position(|level| level.contains(&self.peek().text))
            && level >= loosest
            && !(self.peek().text == "*" && self.opens_tuple(1))
        {
            self.deepen()?;
            let operator = self.peek().text;
            let tighter = |this: &mut Self| this.nested(|this| this.infixes(level + 1));
            let form = if matches!(operator, "and" | "or") {
                let mut operands = vec![left];
                while self.eat(operator) {
                    operands.push(tighter(self)?);
                }
                Form::Junction(operator, operands)
            } else {
                self.take();
                Form::Binary(operator, left, tighter(self)?)
            };
            left = self.formed(start, form);
        }
        Ok(left)
    }

    fn prefixed(&mut self) -> Result<Expression<'s>> {
        let loosest = match self.peek().text {
            "not" | "succ" | "pred" => INFIXES.len(),
            "+" | "-" => AFTER_SIGN,
            _ => return self.nested(Self::postfixed),
        };
        let operator = self.take();
        let operand = self.nested(|this| this.infixes(loosest))?;
        Ok(self.formed(operator.start, Form::Unary(operator.text, operand)))
    }

    fn postfixed(&mut self) -> Result<Expression<'s>> {
        let start = self.peek().start;
        let mut whole = self.operand()?;
        while ["[", ".", "->", "'", "::"].contains(&self.peek().text) {
            self.deepen()?;
            let form = match self.take().text {
                "[" => self.subscripted(whole)?,
                "." => Form::Select(whole, Selector::Field(self.name()?)),
                "->" => Form::Component(whole, self.number()?),
                "'" if self.peek().kind == Kind::Word => Form::Attribute(whole, self.take()),
                "'" => return Err(self.unexpected("an attribute such as `first` or `card`")),
                _ => self.updated(whole)?,
            };
            whole = self.formed(start, form);
        }
        Ok(whole)
    }

    fn subscripted(&mut self, whole: Expression<'s>) -> Result<Form<'s>> {
        let mut indices = self.expressions()?;
        let form = if indices.len() == 1 && self.eat("..") {
            Form::Slice(whole, [indices.remove(0), self.expression()?])
        } else {
            Form::Select(whole, Selector::Indices(indices))
        };
        self.expect("]").map(|()| form)
    }

    fn updated(&mut self, whole: Expression<'s>) -> Result<Form<'s>> {
        self.expect("(")?;
        let selector = match self.peek().text {
            "[" => Selector::Indices(self.between("[", "]", Self::expressions)?),
            _ => Selector::Field(self.name()?),
        };
        Ok(Form::Update(whole, selector, self.between(":=", ")", Self::expression)?))
    }

    fn operand(&mut self) -> Result<Expression<'s>> {
        let first = self.peek();
        let form = match first.text {
            "(" => *self.between("(", ")", Self::expression)?.form,
            "{" => Form::Aggregate("{", self.between("{", "}", Self::expressions)?),
            "[" => Form::Aggregate("[", self.between("[", "]", Self::expressions)?),
            "|" => Form::Aggregate("|", self.between("|", "|", Self::expressions)?),
            _ if self.eat("empty") => Form::Aggregate("|", Vec::new()),
            _ if first.kind == Kind::Number => Form::Number(self.number()?),
            kind if ITERATORS.contains(&kind) && self.ahead(1).text == "(" => self.iterator()?,
            word if first.kind != Kind::Word || KEYWORDS.contains(&word) => {
                return Err(self.unexpected("an expression"));
            }
            _ if self.ahead(1).text == "(" => Form::Call(self.take(), self.listed(Self::expression)?),
            _ => Form::Name(self.take()),
        };
        Ok(self.formed(first.start, form))
    }

    fn iterator(&mut self) -> Result<Form<'s>> {
        let kind = self.take().text;
        self.between("(", ")", |this| {
            let binders = this.binders()?;
            binders.iter().try_for_each(|_| this.deepen())?;
            let filter = this.eat("|").then(|| this.expression()).transpose()?;
            let body = this.eat(":").then(|| this.expression()).transpose()?;
            Ok(Form::Iterator(Iterator { kind, binders, filter, body }))
        })
    }
}
