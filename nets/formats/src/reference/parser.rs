//! The words of an inscription or of the text form, and a cursor on them.

use std::borrow::Cow;

use super::draft::Draft;
use crate::{Diagnostic, Result, Source, Span, comments};

/// Those of more than one character, the longest first.
const SYMBOLS: [&str; 12] = [">>>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "..", "++", "--"];

/// A piece of a file, with its escapes resolved.
#[derive(Clone)]
pub struct Snippet<'s> {
    pub source: &'s Source,
    pub text: Cow<'s, str>,
    pub span: Span,
}

impl<'s> Snippet<'s> {
    pub fn verbatim(source: &'s Source, span: Span) -> Self {
        Self { source, text: source.text()[span.clone()].into(), span }
    }

    pub fn has_word(&self, word: &str) -> bool {
        lexemes(&self.text, false).any(|each| each.text == word)
    }

    /// Where a part of the text is in the file. After an escape, only the whole can be pointed at.
    pub fn locate(&self, part: Span) -> Span {
        let written = &self.source.text().as_bytes()[self.span.clone()];
        match written.get(..part.end) == self.text.as_bytes().get(..part.end) {
            true => self.span.start + part.start..self.span.start + part.end,
            false => self.span.clone(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    Quoted,
    Symbol,
    End,
}

#[derive(Clone, Copy)]
pub struct Lexeme<'t> {
    pub class: Class,
    pub text: &'t str,
    pub start: usize,
    pub opens_line: bool,
}

impl Lexeme<'_> {
    pub fn span(self) -> Span {
        self.start..self.start + self.text.len()
    }
}

pub fn is_word_character(each: char) -> bool {
    each.is_alphanumeric() || matches!(each, '_' | '$')
}

/// It never fails: what is no word of the language comes as a symbol that nothing expects.
pub fn lexemes(text: &str, has_hash_comments: bool) -> impl Iterator<Item = Lexeme<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let line_openers = if has_hash_comments { comments::SLASHES_OR_HASH } else { comments::SLASHES };
        let rest = comments::skip(&text[end..], line_openers);
        let first = rest.chars().next()?;
        let run = |from: usize| rest.len() - rest[from..].trim_start_matches(is_word_character).len();
        let (class, length) = match first {
            '0'..='9' => match rest.as_bytes()[run(0)..] {
                [b'.', b'0'..=b'9', ..] => (Class::Number, run(run(0) + 1)),
                _ => (Class::Number, run(0)),
            },
            '"' if let Some(length) = quoted_length(rest) => (Class::Quoted, length),
            _ if is_word_character(first) => (Class::Word, run(0)),
            _ => {
                let long = SYMBOLS.iter().find(|&&symbol| rest.starts_with(symbol));
                (Class::Symbol, long.map_or(first.len_utf8(), |symbol| symbol.len()))
            }
        };
        let start = text.len() - rest.len();
        let opens_line = text[end..start].contains(['\n', '\r']);
        end = start + length;
        Some(Lexeme { class, text: &rest[..length], start, opens_line })
    })
}

/// Of the string that the text opens with, if it is closed on its line.
pub fn quoted_length(text: &str) -> Option<usize> {
    let mut is_escaped = true;
    let is_last = |byte: u8| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && byte == b'\\';
        !was_escaped && byte == b'"'
    };
    text.bytes().take_while(|byte| !b"\n\r".contains(byte)).position(is_last).map(|last| last + 1)
}

/// Resolves the escapes of Java. `None` if one is malformed.
pub fn unescaped(text: &str) -> Option<Cow<'_, str>> {
    if !text.contains('\\') {
        return Some(text.into());
    }
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (unit, length) = match *escape.as_bytes().first()? {
            b'u' => (u16::from_str_radix(escape.get(1..5)?, 16).ok()?, 5),
            first @ b'0'..=b'7' => {
                let digits = escape.bytes().take(if first < b'4' { 3 } else { 2 });
                let length = digits.take_while(|digit| (b'0'..=b'7').contains(digit)).count();
                (u16::from_str_radix(&escape[..length], 8).ok()?, length)
            }
            letter => {
                (b"\x08\t\n\x0c\r\"'\\"[b"btnfr\"'\\".iter().position(|&each| each == letter)?].into(), 1)
            }
        };
        units.push(unit);
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16(&units).ok().map(Cow::Owned)
}

pub struct Parser<'t, 'd, 'r> {
    pub snippet: &'t Snippet<'t>,
    pub draft: &'d mut Draft<'r>,
    lexemes: Vec<Lexeme<'t>>,
    /// The position of the next among them.
    pub at: usize,
    /// In the text form a line end closes a statement, outside brackets.
    pub is_text_form: bool,
    /// How many brackets and prefix operators are open.
    pub depth: usize,
}

impl<'t, 'd, 'r> Parser<'t, 'd, 'r> {
    pub fn new(snippet: &'t Snippet<'t>, draft: &'d mut Draft<'r>) -> Self {
        let lexemes = lexemes(&snippet.text, false).collect();
        Self { snippet, draft, lexemes, at: 0, is_text_form: false, depth: 0 }
    }

    pub fn of_text_form(snippet: &'t Snippet<'t>, draft: &'d mut Draft<'r>) -> Self {
        let lexemes = lexemes(&snippet.text, true).collect();
        Self { snippet, draft, lexemes, at: 0, is_text_form: true, depth: 0 }
    }

    /// Where the last one taken ends.
    pub fn end(&self) -> usize {
        self.lexemes[..self.at].last().map_or(0, |last| last.span().end)
    }

    /// Those taken from this position on.
    pub fn since(&self, start: usize) -> &[Lexeme<'t>] {
        &self.lexemes[start..self.at]
    }

    pub fn ahead(&self, distance: usize) -> Lexeme<'t> {
        let end = || {
            let start = self.lexemes.last().map_or(0, |last| last.span().end);
            Lexeme { class: Class::End, text: "", start, opens_line: true }
        };
        self.lexemes.get(self.at + distance).copied().unwrap_or_else(end)
    }

    pub fn peek(&self) -> Lexeme<'t> {
        self.ahead(0)
    }

    /// The next text, or nothing if it belongs to another statement.
    pub fn following(&self) -> &'t str {
        if self.is_text_form && self.depth == 0 && self.peek().opens_line { "" } else { self.peek().text }
    }

    pub fn take(&mut self) -> Lexeme<'t> {
        let next = self.peek();
        self.at += usize::from(next.class != Class::End);
        next
    }

    /// Takes this text, if the statement goes on with it.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.following() == text;
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str, help: &str) -> Result<()> {
        if self.peek().text != text {
            return Err(self.unexpected(&format!("`{text}`"), help));
        }
        self.at += 1;
        Ok(())
    }

    pub fn word(&mut self, expected: &str, help: &str) -> Result<Lexeme<'t>> {
        if self.peek().class == Class::Word && !self.following().is_empty() {
            Ok(self.take())
        } else {
            Err(self.unexpected(expected, help))
        }
    }

    pub fn error(&self, part: Span, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        self.snippet.source.error(self.snippet.locate(part), message, help)
    }

    pub fn unexpected(&self, expected: &str, help: &str) -> Diagnostic {
        let (span, end) = match self.peek() {
            next if self.is_text_form && next.opens_line && self.at > 0 => {
                (self.end()..self.end(), "the end of the line")
            }
            next => (next.span(), "the end of the inscription"),
        };
        self.snippet.source.unexpected(self.snippet.locate(span), expected, end, help)
    }
}
