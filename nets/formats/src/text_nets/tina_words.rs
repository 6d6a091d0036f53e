//! The tokens of Tina's `.net` format.

use std::borrow::Cow;

use petrace_model::Tokens;

use crate::{Diagnostic, Result, Source, Span, TOO_LARGE_HELP};

pub const KEYWORDS: &[&str] = &["net", "pl", "tr", "pr", "lb", "nt"];

const HELP: &str = "declarations look like `tr t p q*2 -> r` and `pl p (1)`; put an unusual name in braces";

pub type Name<'s> = (Cow<'s, str>, Span);

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'s> {
    /// A name, a keyword or a number.
    Word(&'s str),
    Braced(String),
    /// `->`, `?-`, `!-`, or one character.
    Mark(&'s str),
    End,
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || "_'".contains(character)
}

/// The name bare if it can be, or else in braces. None may hold a control character.
pub fn spell(name: &str) -> Option<String> {
    let is_bare = !name.is_empty() && name.is_ascii() && name.chars().all(is_word_character);
    let braced = || format!("{{{}}}", name.replace('\\', "\\\\").replace('{', "\\{").replace('}', "\\}"));
    let spelt = || if is_bare && !KEYWORDS.contains(&name) { name.to_owned() } else { braced() };
    (!name.contains(char::is_control)).then(spelt)
}

/// The next token from `position` on, after white space and comments.
pub fn token(text: &str, position: usize) -> (Token<'_>, Span) {
    let mut rest = text[position..].trim_start();
    while rest.starts_with('#') {
        rest = rest.trim_start_matches(|character| !matches!(character, '\n' | '\r')).trim_start();
    }
    let start = text.len() - rest.len();
    let (token, length) = match rest.chars().next() {
        None => (Token::End, 0),
        Some(first) if is_word_character(first) => {
            let length = rest.len() - rest.trim_start_matches(is_word_character).len();
            (Token::Word(&rest[..length]), length)
        }
        Some('{') if let Some(braced) = braced(rest) => braced,
        Some(first) => {
            let is_pair = ["->", "?-", "!-"].iter().any(|pair| rest.starts_with(pair));
            let length = if is_pair { 2 } else { first.len_utf8() };
            (Token::Mark(&rest[..length]), length)
        }
    };
    (token, start..start + length)
}

/// `None` if the brace is not closed before another opens.
fn braced(text: &str) -> Option<(Token<'_>, usize)> {
    let mut name = String::new();
    let mut characters = text.char_indices().skip(1).peekable();
    while let Some((at, character)) = characters.next() {
        match character {
            '}' => return Some((Token::Braced(name), at + 1)),
            '{' => return None,
            '\\' => {
                name.push(characters.next_if(|(_, next)| "{}\\".contains(*next)).map_or('\\', |next| next.1))
            }
            _ => name.push(character),
        }
    }
    None
}

/// Reads the tokens of one declaration after another.
pub struct Cursor<'s> {
    pub source: &'s Source,
    /// The end of the last token taken.
    pub position: usize,
}

impl<'s> Cursor<'s> {
    /// A declaration ends with its line, unless the next is indented and opens with no keyword.
    pub fn peek(&self) -> (Token<'s>, Span) {
        let text = self.source.text();
        let (token, span) = token(text, self.position);
        let gap = &text[self.position..span.start];
        let is_keyword = matches!(token, Token::Word(word) if KEYWORDS.contains(&word));
        if token == Token::End || gap.ends_with(['\n', '\r']) || is_keyword && gap.contains(['\n', '\r']) {
            return (Token::End, self.position..self.position);
        }
        (token, span)
    }

    pub fn take(&mut self) -> (Token<'s>, Span) {
        let (token, span) = self.peek();
        self.position = span.end;
        (token, span)
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        let found = self.peek().0 == Token::Mark(mark);
        if found {
            self.take();
        }
        found
    }

    pub fn expect(&mut self, mark: &str) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.unexpected(self.peek().1, &format!("`{mark}`"))) }
    }

    pub fn try_name(&mut self) -> Option<Name<'s>> {
        let name = match self.peek() {
            (Token::Word(word), span) => (word.into(), span),
            (Token::Braced(text), span) => (text.into(), span),
            _ => return None,
        };
        self.position = name.1.end;
        Some(name)
    }

    pub fn name(&mut self) -> Result<Name<'s>> {
        self.try_name().ok_or_else(|| self.unexpected(self.peek().1, "a name"))
    }

    /// Digits, and perhaps a letter for a power of 1000.
    pub fn number(&mut self) -> Result<Tokens> {
        let span = self.take().1;
        let word = &self.source.text()[span.clone()];
        let (digits, suffix) =
            word.split_at(word.find(|each: char| !each.is_ascii_digit()).unwrap_or(word.len()));
        let mut scales = ["", "K", "M", "G", "T", "P", "E"].into_iter().zip(0..);
        let Some((_, power)) = scales.find(|&(letter, _)| letter == suffix && !digits.is_empty()) else {
            return Err(self.unexpected(span, "a number"));
        };
        let number =
            digits.parse::<Tokens>().ok().and_then(|number| number.checked_mul(Tokens::pow(1000, power)));
        number.ok_or_else(|| self.source.error(span, "this number is too large", TOO_LARGE_HELP))
    }

    pub fn unexpected(&self, span: Span, expected: &str) -> Diagnostic {
        let source = self.source;
        if &source.text()[span.clone()] == "{" {
            return source.error(span, "this brace is never closed", "inside a name, write `\\{` and `\\}`");
        }
        source.unexpected(span, expected, "the end of the line", HELP)
    }
}
