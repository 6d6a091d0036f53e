//! The bodies of functions.

use super::Parser;
use crate::Result;
use crate::helena::lexer::Kind;
use crate::helena::syntax::{Branch, Statement};

impl<'s> Parser<'s> {
    pub(super) fn statement(&mut self) -> Result<Statement<'s>> {
        self.nested(|this| {
            Ok(if this.peek().text == "{" {
                Statement::Block(this.braced(Self::statement_or_variable)?)
            } else if this.eat("if") {
                Statement::If(this.branches()?)
            } else if this.eat("case") {
                Statement::Case(this.between("(", ")", Self::expression)?, this.braced(Self::alternative)?)
            } else if this.eat("while") {
                Statement::While(this.between("(", ")", Self::expression)?, this.statement()?.into())
            } else if this.eat("for") {
                let binders = this.between("(", ")", Self::binders)?;
                binders.iter().try_for_each(|_| this.deepen())?;
                Statement::For(binders, this.statement()?.into())
            } else if this.peek().text == "return" {
                Statement::Return(this.between("return", ";", Self::expression)?)
            } else if this.eat("assert") {
                Statement::Assert(this.between(":", ";", Self::expression)?)
            } else {
                Statement::Assign(this.expression()?, this.between(":=", ";", Self::expression)?)
            })
        })
    }

    fn statement_or_variable(&mut self) -> Result<Statement<'s>> {
        let is_constant = self.eat("constant");
        let is_variable = self.peek().kind == Kind::Word && self.ahead(1).kind == Kind::Word;
        if !is_constant && (!is_variable || self.peek().text == "return") {
            return self.statement();
        }
        let variable = self.typed()?;
        let value = (is_constant || !self.eat(";")).then(|| self.between(":=", ";", Self::expression));
        Ok(Statement::Declare { variable, value: value.transpose()?, is_constant })
    }

    fn branches(&mut self) -> Result<Vec<Branch<'s>>> {
        let mut branches = Vec::new();
        loop {
            branches.push((Some(self.between("(", ")", Self::expression)?), self.statement()?));
            if !self.eat("else") {
                return Ok(branches);
            } else if !self.eat("if") {
                branches.push((None, self.statement()?));
                return Ok(branches);
            }
        }
    }

    fn alternative(&mut self) -> Result<Branch<'s>> {
        let label = (!self.eat("default")).then(|| self.expression()).transpose()?;
        self.expect(":")?;
        let statement = self.statement()?;
        if label.is_none() && self.peek().text != "}" {
            return Err(self.unexpected("`}` after the default"));
        }
        Ok((label, statement))
    }
}
