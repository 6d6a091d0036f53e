//! Cuts text into tokens. Where a name ends depends on which names are declared: `p-1` may be one.

use std::borrow::Cow;

use super::dialect::{Dialect, lola_token};
use super::tokens::{LONGEST_SYMBOL, Name, Token, is_word_character, keyword, symbol};
use super::vocabulary::Vocabulary;
use crate::text_nets::lola_words;
use crate::{Diagnostic, Mention, Node, Result, Source, Span, Spelling, comments};

/// What no bare name contains, besides white space.
const NEVER_IN_A_NAME: &str = "()\",;#<>=!&";

pub struct Scanner<'s, 'v, 'm> {
    pub source: &'s Source,
    pub dialect: Dialect,
    pub vocabulary: &'v mut Vocabulary<'m>,
    /// The end of the last token taken.
    pub position: usize,
    /// The latest keyword in this statement that the user may have meant as a name.
    pub shadowed: Option<&'s str>,
    pub mentions: Vec<Mention>,
}

impl<'s, 'v, 'm> Scanner<'s, 'v, 'm> {
    pub fn new(source: &'s Source, dialect: Dialect, vocabulary: &'v mut Vocabulary<'m>) -> Self {
        Self { source, dialect, vocabulary, position: 0, shadowed: None, mentions: Vec::new() }
    }

    pub fn text(&self, span: Span) -> &'s str {
        &self.source.text()[span]
    }

    pub fn rest_at(&self, start: usize) -> &'s str {
        &self.source.text()[start..]
    }

    /// Where the next token starts, after white space and comments.
    pub fn start(&self) -> usize {
        if self.dialect.is_lola() {
            return lola_words::skip_blanks(self.source.text(), self.position);
        }
        self.source.text().len()
            - comments::skip(self.rest_at(self.position), comments::SLASHES_OR_HASH).len()
    }

    pub fn at_new_line(&self) -> bool {
        self.dialect == Dialect::Own && self.text(self.position..self.start()).contains(['\n', '\r'])
    }

    pub fn at_end(&self) -> bool {
        self.start() == self.source.text().len()
    }

    /// Notes that `name`, written at `span`, stands for the node.
    pub fn mention(&mut self, node: Node, name: &Name, span: &Span) {
        let is_id = self.vocabulary.model.label(node).id == name.text;
        let spelling = if is_id { Spelling::Id } else { Spelling::Name };
        let span = span.start + usize::from(name.id_only)..span.end;
        self.mentions.push(Mention { node, span, spelling, declares: false });
    }

    /// The next token. A labelled line starts a new statement, so it ends the one before.
    pub fn peek(&mut self) -> Result<(Token<'s>, Span)> {
        let start = self.start();
        let rest = self.rest_at(start);
        let Some(first) = rest.chars().next().filter(|_| !(self.at_new_line() && self.label().is_some()))
        else {
            return Ok((Token::End, self.position..self.position));
        };
        let (token, length) = if self.dialect.is_lola() {
            lola_token(rest, self.dialect, self.vocabulary)
        } else if first == '"' || first == '@' {
            self.name_at(start)?
        } else if first == '!' && self.opens_quantifier(start + 1) {
            (Token::Punctuation(first), 1)
        } else if is_word_character(first) {
            self.word(rest)
        } else {
            let ends = rest.char_indices().take(LONGEST_SYMBOL).map(|(at, each)| at + each.len_utf8());
            let longest = ends.filter_map(|end| Some((symbol(&rest[..end])?, end))).last();
            longest.unwrap_or((Token::Punctuation(first), first.len_utf8()))
        };
        Ok((token, start..start + length))
    }

    /// Whether `(Name,` comes at `start`. After a `!`, that is MoMoC's quantifier and no negation.
    fn opens_quantifier(&self, start: usize) -> bool {
        let Some(inner) = self.rest_at(start).trim_start().strip_prefix('(') else { return false };
        let start = self.source.text().len() - inner.trim_start().len();
        self.name_at(start)
            .is_ok_and(|(_, length)| self.rest_at(start + length).trim_start().starts_with(','))
    }

    pub fn take(&mut self) -> Result<(Token<'s>, Span)> {
        self.peek().inspect(|(_, span)| self.position = span.end)
    }

    /// Takes the next token if it is `wanted`.
    pub fn eat(&mut self, wanted: &Token) -> Result<bool> {
        let (token, span) = self.peek()?;
        if token == *wanted {
            self.position = span.end;
        }
        Ok(token == *wanted)
    }

    pub fn expect(&mut self, punctuation: char) -> Result<()> {
        if self.eat(&Token::Punctuation(punctuation))? {
            return Ok(());
        }
        let (_, span) = self.peek()?;
        Err(self.unexpected(span, &format!("`{punctuation}`"), "check the brackets and commas"))
    }

    /// Takes the next word, whether or not it is a keyword or declared.
    pub fn take_word(&mut self) -> (&'s str, Span) {
        let start = self.start();
        self.position = start + word_length(self.rest_at(start));
        (self.text(start..self.position), start..self.position)
    }

    /// Takes these words, each in lower or upper case, if they come next.
    pub fn eat_words(&mut self, words: &[&str]) -> bool {
        let before = self.position;
        let found = words.iter().all(|&wanted| {
            let (word, _) = self.take_word();
            word == wanted || word == wanted.to_uppercase()
        });
        if !found {
            self.position = before;
        }
        found
    }

    /// Takes a name where nothing else can stand, so that it may look like a keyword or a number.
    pub fn take_name(&mut self) -> Result<(Name<'s>, Span)> {
        let start = self.start();
        if let (Token::Name(name), length @ 1..) = self.name_at(start)? {
            self.position = start + length;
            return Ok((name, start..self.position));
        }
        let (_, span) = self.peek()?;
        Err(self.unexpected(span, "a name", "put a name with unusual characters in double quotes"))
    }

    /// Takes the words of `[a, 2]`, if that comes next with no space before it.
    pub fn take_subscript(&mut self) -> Result<Option<Vec<Cow<'s, str>>>> {
        if !self.rest_at(self.position).starts_with('[') {
            return Ok(None);
        }
        self.position += 1;
        let mut words = Vec::new();
        while words.is_empty() || self.eat(&Token::Punctuation(','))? {
            let start = self.start();
            let rest = self.rest_at(start);
            let bare = rest.split([',', ']', '\n', '\r']).next().unwrap_or_default().trim_end();
            let (word, length) =
                if rest.starts_with('"') { self.quoted(start)? } else { (bare.into(), bare.len()) };
            words.push(word);
            self.position = start + length;
        }
        self.expect(']').map(|()| Some(words))
    }

    /// The `name:` that comes next, if one does, and where it ends.
    pub fn label(&self) -> Option<(Cow<'s, str>, usize)> {
        let start = self.start();
        let rest = self.rest_at(start);
        let bare = &rest[..hyphenated_length(rest)];
        let (name, length) =
            if rest.starts_with('"') { self.quoted(start).ok()? } else { (bare.into(), bare.len()) };
        let after = rest[length..].trim_start_matches([' ', '\t']).strip_prefix(':')?;
        (length > 0).then_some((name, self.source.text().len() - after.len()))
    }

    fn word(&mut self, rest: &'s str) -> (Token<'s>, usize) {
        let declared = self.declared_length(rest);
        for length in
            [hyphenated_length(rest), word_length(rest)].into_iter().filter(|&length| length >= declared)
        {
            let word = &rest[..length];
            if let Some(keyword) = keyword(word) {
                self.shadowed = (length == declared).then_some(word).or(self.shadowed);
                return (keyword, length);
            }
            if word.bytes().all(|byte| byte.is_ascii_digit()) {
                return (Token::Number(word), length);
            }
        }
        let text = self.bare_name(rest);
        (Token::Name(Name { text: text.into(), id_only: false }), text.len())
    }

    fn name_at(&self, start: usize) -> Result<(Token<'s>, usize)> {
        if self.dialect.is_lola() {
            let text = lola_words::word(self.rest_at(start));
            return Ok((Token::Name(Name { text: text.into(), id_only: false }), text.len()));
        }
        let id_only = self.rest_at(start).starts_with('@');
        let sigil = usize::from(id_only);
        let rest = self.rest_at(start + sigil);
        let bare = self.bare_name(rest);
        let (text, length) =
            if rest.starts_with('"') { self.quoted(start + sigil)? } else { (bare.into(), bare.len()) };
        Ok((Token::Name(Name { text, id_only }), sigil + length))
    }

    /// The longest declared name that `rest` starts with, or else what looks like a name.
    fn bare_name(&self, rest: &'s str) -> &'s str {
        match self.declared_length(rest) {
            0 => &rest[..hyphenated_length(rest)],
            length => &rest[..length],
        }
    }

    fn declared_length(&self, rest: &str) -> usize {
        let window = &rest[..rest.floor_char_boundary(self.vocabulary.longest_name())];
        let run = window.split(|each: char| each.is_whitespace() || NEVER_IN_A_NAME.contains(each)).next();
        let ends =
            run.unwrap_or_default().char_indices().rev().map(|(at, last)| (at + last.len_utf8(), last));
        ends.filter(|&(end, last)| !(is_word_character(last) && rest[end..].starts_with(is_word_character)))
            .map(|(end, _)| end)
            .find(|&end| self.vocabulary.declares(&rest[..end]))
            .unwrap_or(0)
    }

    /// The text between the quotes that open at `start`, and the length with them.
    fn quoted(&self, start: usize) -> Result<(Cow<'s, str>, usize)> {
        let mut text = String::new();
        let mut characters = self.rest_at(start).char_indices().skip(1).peekable();
        while let Some((at, character)) = characters.next() {
            match character {
                '"' => return Ok((text.into(), at + 1)),
                '\n' | '\r' => break,
                '\\' => text
                    .push(characters.next_if(|(_, next)| "\"\\".contains(*next)).map_or('\\', |next| next.1)),
                _ => text.push(character),
            }
        }
        Err(self.source.error(start..start + 1, "this quote is never closed", "close it on the same line"))
    }

    pub fn error(&self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        self.source.error(span, message, help)
    }

    /// An error in the grammar, which a name taken for a keyword would explain.
    pub fn unexpected(&self, span: Span, expected: &str, help: &str) -> Diagnostic {
        let hint = |word| format!("`{word}` is a keyword: to mean the node of that name, write \"{word}\"");
        self.source.unexpected(
            span,
            expected,
            "the end of the statement",
            &self.shadowed.map_or(help.into(), hint),
        )
    }
}

fn word_length(text: &str) -> usize {
    text.len() - text.trim_start_matches(is_word_character).len()
}

/// The length of the words that `text` starts with, joined by hyphens.
fn hyphenated_length(text: &str) -> usize {
    let mut length = word_length(text);
    while let Some(next @ 1..) = text[length..].strip_prefix('-').filter(|_| length > 0).map(word_length) {
        length += 1 + next;
    }
    length
}
