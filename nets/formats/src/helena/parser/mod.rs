//! Recursive descent over the tokens. `<(` and `)>` are two tokens each, so that `f(x)>0` reads as meant.

mod declarations;
mod expressions;
mod nodes;
mod statements;

pub use self::declarations::DECLARATIONS;
use super::MAX_NESTING;
use super::lexer::{KEYWORDS, Kind, Lexer, Token};
use crate::{Diagnostic, MOST_ERRORS, Result, Source, Span};

pub struct Parser<'s> {
    pub source: &'s Source,
    tokens: Vec<Token<'s>>,
    /// The next token.
    pub at: usize,
    depth: usize,
    /// What the construct that is being read looks like: the help for a syntax error.
    pub example: &'static str,
    pub errors: Vec<Diagnostic>,
}

impl<'s> Parser<'s> {
    pub fn new(source: &'s Source, lexer: &mut Lexer<'s>) -> Self {
        let (mut tokens, mut errors) = (Vec::new(), Vec::new());
        while errors.len() < MOST_ERRORS
            && let Some(scanned) = lexer.next()
        {
            match scanned {
                Ok(token) => tokens.push(token),
                Err(error) => errors.push(error),
            }
        }
        Self { source, tokens, at: 0, depth: 0, example: "", errors }
    }

    pub fn ahead(&self, tokens: usize) -> Token<'s> {
        let end = self.tokens.last().map_or(0, |last| last.span().end);
        self.tokens.get(self.at + tokens).copied().unwrap_or(Token { kind: Kind::End, text: "", start: end })
    }

    pub fn peek(&self) -> Token<'s> {
        self.ahead(0)
    }

    pub fn has_more(&self) -> bool {
        self.peek().kind != Kind::End && self.errors.len() < MOST_ERRORS
    }

    pub fn take(&mut self) -> Token<'s> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        self.source.unexpected(self.peek().span(), expected, "the end of the file", self.example)
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: usize) -> Span {
        start..self.tokens[..self.at].last().map_or(start, |last| last.span().end).max(start)
    }

    pub fn name(&mut self) -> Result<Token<'s>> {
        match self.peek() {
            word if KEYWORDS.contains(&word.text) => {
                let message = format!("expected a name, found the reserved word `{}`", word.text);
                Err(self.source.error(word.span(), message, self.example))
            }
            Token { kind: Kind::Word, .. } => Ok(self.take()),
            _ => Err(self.unexpected("a name")),
        }
    }

    fn number(&mut self) -> Result<i64> {
        if self.peek().kind != Kind::Number {
            return Err(self.unexpected("a number"));
        }
        let digits = self.take();
        let too_large =
            |_| self.source.error(digits.span(), "this number is too large", "it must fit in 63 bits");
        digits.text.parse().map_err(too_large)
    }

    /// One item or more.
    fn separated<T>(&mut self, separator: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn between<T>(
        &mut self,
        open: &str,
        close: &str,
        inner: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(open)?;
        let read = inner(self)?;
        self.expect(close).map(|()| read)
    }

    /// Any number of items, in braces.
    fn braced<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("{")?;
        std::iter::from_fn(|| (!self.eat("}")).then(|| item(self))).collect()
    }

    /// Any number of items, in round brackets and with commas between.
    fn listed<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.between("(", ")", |this| {
            if this.peek().text == ")" { Ok(Vec::new()) } else { this.separated(",", item) }
        })
    }

    /// Counts a level, until the innermost [`Self::nested`] ends.
    pub fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(too_deep(self.source, self.peek().span())) } else { Ok(()) }
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let read = self.deepen().and_then(|()| inner(self));
        self.depth = depth;
        read
    }
}

pub fn too_deep(source: &Source, span: Span) -> Diagnostic {
    source.error(
        span,
        format!("this nests more than {MAX_NESTING} deep"),
        "move a part of it into a function",
    )
}
