//! The expressions of Java that need no class, with Renew's tuples and lists.

use petrace_model::reference::{Expression, Operator, Shape, Token};

use super::parser::{Class, Lexeme, Parser, unescaped};
use crate::{Diagnostic, MAX_DEPTH, Result, Span};

/// Each level takes several frames of the stack.
const MAX_NESTING: usize = MAX_DEPTH / 4;
const WITHOUT_JAVA: &str = "only integers, booleans, strings, tuples, lists and net instances can be checked: \
    model this with those";
const BRACKETS: &str = "check the brackets and commas";

impl Parser<'_, '_, '_> {
    pub fn expression(&mut self) -> Result<Expression> {
        self.binary(0)
    }

    /// What `read` finds, which must have a value without any variable.
    pub fn constant(&mut self, read: impl FnOnce(&mut Self) -> Result<Expression>) -> Result<Token> {
        let start = self.peek().start;
        match read(self)? {
            Expression::Constant(token) => Ok(token),
            _ => {
                let help = "it may not have a variable or `this`, and its operands must fit their operators";
                Err(self.error(start..self.end(), "this has no constant value", help))
            }
        }
    }

    /// With operators from this level of [`Operator::INFIX`] on.
    fn binary(&mut self, loosest: usize) -> Result<Expression> {
        let (start, mut left) = (self.peek().start, self.unary()?);
        loop {
            let mut all = (0..)
                .zip(Operator::INFIX)
                .skip(loosest)
                .flat_map(|(level, operators)| operators.iter().map(move |&operator| (level, operator)));
            let Some((level, operator)) = all.find(|each| self.eat(each.1.symbol())) else { break };
            let right = self.binary(level + 1)?;
            left = self.folded(Expression::Apply(operator, vec![left, right]), start)?;
        }
        match self.following() {
            "instanceof" | "?" | "++" | "--" => Err(self.java(self.peek().span(), "the operator")),
            _ => Ok(left),
        }
    }

    fn unary(&mut self) -> Result<Expression> {
        let first = self.peek();
        if first.text == "-" && self.ahead(1).class == Class::Number {
            self.at += 1;
            return self.number(true);
        }
        if let Some(operator) = Operator::PREFIX.into_iter().find(|each| each.symbol() == first.text) {
            self.at += 1;
            let operand = self.nested(Self::unary)?;
            return self.folded(Expression::Apply(operator, vec![operand]), first.start);
        }
        let mut object = self.primary()?;
        while self.following() == "." && self.ahead(1).text == "equals" && self.ahead(2).text == "(" {
            self.at += 2;
            let other = self.primary()?;
            object = self.folded(Expression::Apply(Operator::Equals, vec![object, other]), first.start)?;
        }
        match self.following() {
            "." => {
                while self.eat(".") {
                    self.take();
                }
                let what = if self.following() == "(" { "the method" } else { "the field" };
                Err(self.java(first.start..self.end(), what))
            }
            "(" if first.class == Class::Word => Err(self.java(first.span(), "the method")),
            "[" if first.class == Class::Word => Err(self.java(first.span(), "the array")),
            _ => Ok(object),
        }
    }

    pub fn primary(&mut self) -> Result<Expression> {
        let first = self.peek();
        let constant = match (first.class, first.text) {
            (Class::Number, _) => return self.number(false),
            (_, "(") => return self.bracketed(),
            (_, "[") => {
                let parts = self.list_in("[", "]")?;
                let tuple = if parts.is_empty() {
                    Expression::BLACK
                } else {
                    Expression::Compound(Shape::Tuple, parts)
                };
                return self.folded(tuple, first.start);
            }
            (_, "{") => return self.nested(Self::list),
            (_, "new") => return Err(self.java(first.start..self.ahead(1).span().end, "the constructor")),
            (_, "'") => {
                return Err(self.error(
                    first.span(),
                    "Java's characters are not supported",
                    "write a string",
                ));
            }
            (_, "true" | "false") => Token::Boolean(first.text == "true"),
            (_, "null") => Token::Null,
            (Class::Quoted, quoted) => {
                Token::text(unescaped(&quoted[1..quoted.len() - 1]).ok_or_else(|| {
                    self.error(
                        first.span(),
                        "this string has a malformed escape",
                        "write a backslash as `\\\\`",
                    )
                })?)
            }
            (Class::Word, name) => {
                self.at += 1;
                return Ok(if name == "this" { Expression::This } else { self.draft.meaning(name) });
            }
            _ => {
                return Err(self
                    .unexpected("an expression", "those look like `x + 1`, `[x, \"a\"]` or `{head:tail}`"));
            }
        };
        self.at += 1;
        Ok(Expression::Constant(constant))
    }

    fn bracketed(&mut self) -> Result<Expression> {
        let (opening, after) = (self.take(), self.ahead(2));
        let opens_operand =
            matches!(after.class, Class::Word | Class::Number | Class::Quoted) || after.text == "(";
        let is_cast = self.peek().class == Class::Word && self.ahead(1).text == ")" && opens_operand;
        if is_cast && !after.opens_line && after.text != "of" {
            return Err(self.java(opening.start..self.ahead(1).span().end, "the cast"));
        }
        let inner = self.nested(Self::expression)?;
        self.expect(")", BRACKETS).map(|()| inner)
    }

    /// `{}`, `{a, b}` or `{a, b : tail}`.
    fn list(&mut self) -> Result<Expression> {
        let (start, heads) = (self.take().start, self.until("}")?);
        let mut list =
            if self.eat(":") { self.expression()? } else { Expression::Constant(Token::EmptyList) };
        self.expect("}", BRACKETS)?;
        for head in heads.into_iter().rev() {
            list = self.folded(Expression::Compound(Shape::List, vec![head, list]), start)?;
        }
        Ok(list)
    }

    /// Expressions with commas between, in these brackets.
    pub fn list_in(&mut self, opening: &str, closing: &str) -> Result<Vec<Expression>> {
        self.expect(opening, BRACKETS)?;
        let all = self.nested(|this| this.until(closing))?;
        self.expect(closing, BRACKETS).map(|()| all)
    }

    fn until(&mut self, closing: &str) -> Result<Vec<Expression>> {
        let mut all = Vec::new();
        while if all.is_empty() { self.peek().text != closing } else { self.eat(",") } {
            all.push(self.expression()?);
        }
        Ok(all)
    }

    fn number(&mut self, is_negative: bool) -> Result<Expression> {
        let lexeme = self.take();
        if lexeme.text.contains('.') {
            return Err(self.java(lexeme.span(), "the floating-point number"));
        }
        integer(lexeme, is_negative).map(Expression::Constant).ok_or_else(|| {
            let message = format!("`{}` is no integer of Java", lexeme.text);
            self.error(lexeme.span(), message, "an integer has 32 bits, or 64 with an `L` after it")
        })
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep(self.peek().span()));
        }
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    /// The value, if the expression that began at `start` has one as it stands.
    fn folded(&self, expression: Expression, start: usize) -> Result<Expression> {
        match expression.evaluate(None, &[]) {
            Ok(Some(token)) => Ok(Expression::Constant(token)),
            _ if height(&expression) > MAX_NESTING => Err(self.too_deep(start..self.end())),
            _ => Ok(expression),
        }
    }

    fn too_deep(&self, span: Span) -> Diagnostic {
        self.error(span, "this expression nests too deeply", "split it up, with a variable for each part")
    }

    fn java(&self, span: Span, what: &str) -> Diagnostic {
        let message =
            format!("{what} `{}` needs Java, and cannot be checked", &self.snippet.text[span.clone()]);
        self.error(span, message, WITHOUT_JAVA)
    }
}

fn height(expression: &Expression) -> usize {
    match expression {
        Expression::Compound(_, parts) | Expression::Apply(_, parts) => {
            1 + parts.iter().map(height).max().unwrap_or(0)
        }
        _ => 0,
    }
}

/// A hexadecimal or octal one may fill the sign's bit too.
fn integer(Lexeme { text, .. }: Lexeme, is_negative: bool) -> Option<Token> {
    let long = text.strip_suffix(['L', 'l']);
    let (digits, radix) = match long.unwrap_or(text) {
        digits if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) => (hex, 16),
        digits if digits.starts_with('0') => (digits, 8),
        digits => (digits, 10),
    };
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if is_negative { -size } else { size };
    match (long, radix) {
        (Some(_), 10) => value.try_into().ok().map(Token::Long),
        (None, 10) => value.try_into().ok().map(Token::Int),
        (Some(_), _) => Some(Token::Long(value as i64)),
        (None, _) => u32::try_from(size).ok().map(|_| Token::Int(value as i32)),
    }
}
