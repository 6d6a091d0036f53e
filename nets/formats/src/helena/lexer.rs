//! Words, numbers, strings and symbols, with the comments and what the preprocessor hides left out.

use petrace_model::HashMap;

use crate::{Reader, Result, Source, Span};

pub const KEYWORDS: [&str; 52] = [
    "and",
    "assert",
    "capacity",
    "card",
    "case",
    "constant",
    "default",
    "description",
    "dom",
    "else",
    "empty",
    "enum",
    "epsilon",
    "exists",
    "for",
    "forall",
    "function",
    "guard",
    "if",
    "import",
    "in",
    "inhibit",
    "init",
    "let",
    "list",
    "max",
    "min",
    "mod",
    "mult",
    "not",
    "of",
    "or",
    "out",
    "pick",
    "place",
    "pred",
    "priority",
    "product",
    "proposition",
    "range",
    "return",
    "safe",
    "set",
    "struct",
    "subtype",
    "succ",
    "sum",
    "transition",
    "type",
    "vector",
    "while",
    "with",
];
const LONG_SYMBOLS: [&str; 11] = ["<=>", "::", ":=", "..", "->", "!=", "<=", ">=", "=>", "<>", "[]"];
const SHORT_SYMBOLS: &str = "(){}[]<>=+-*/%&|?:;,.'";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// With its quotes.
    String,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub start: usize,
}

impl Token<'_> {
    pub fn span(&self) -> Span {
        self.start..self.start + self.text.len()
    }
}

/// An `#ifdef` or `#ifndef` that is still open.
struct Conditional {
    span: Span,
    shows: bool,
    has_else: bool,
}

pub struct Lexer<'s> {
    source: &'s Source,
    position: usize,
    defined: HashMap<&'s str, bool>,
    open: Vec<Conditional>,
    /// How many of those that are open hide their text.
    hiding: usize,
    /// The symbols that the text asks about, which `-D` may define.
    pub tested: Vec<&'s str>,
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s Source, reader: &'s Reader) -> Self {
        let is_set = |value: &str| !["0", "false"].contains(&value);
        let defined = reader.parameters.iter().map(|(name, value)| (&**name, is_set(value))).collect();
        Self { source, position: 0, defined, open: Vec::new(), hiding: 0, tested: Vec::new() }
    }

    fn take(&mut self, length: usize) -> Span {
        self.position += length;
        self.position - length..self.position
    }

    /// `None` for what is no token.
    fn scan(&mut self, first: char) -> Result<Option<Token<'s>>> {
        let (source, rest) = (self.source, &self.source.text()[self.position..]);
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let line = || until(|each| matches!(each, '\n' | '\r'));
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, until(|each| !each.is_whitespace())),
            '/' if rest.starts_with("//") => (None, line()),
            '/' if rest.starts_with("/*") => (None, self.enclosed(rest, 2, "*/", "comment")?),
            '#' => return self.directive(&rest[..line()]).map(|()| None),
            '"' => (Some(Kind::String), self.enclosed(rest, 1, "\"", "string")?),
            '0'..='9' => (Some(Kind::Number), until(|each| !each.is_ascii_digit())),
            _ if first.is_ascii_alphabetic() => (Some(Kind::Word), until(|each| !is_in_word(each))),
            _ if let Some(symbol) = LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) => {
                (Some(Kind::Symbol), symbol.len())
            }
            _ if SHORT_SYMBOLS.contains(first) || self.hiding > 0 => (Some(Kind::Symbol), first.len_utf8()),
            _ => {
                let help = "names are made of ASCII letters, digits and `_`; the operators are `and`, `or` and `not`";
                return Err(source.error(
                    self.take(first.len_utf8()),
                    format!("`{first}` has no meaning here"),
                    help,
                ));
            }
        };
        let start = self.take(length).start;
        Ok(kind.filter(|_| self.hiding == 0).map(|kind| Token { kind, text: &rest[..length], start }))
    }

    /// The length up to and with `closer`.
    fn enclosed(&mut self, rest: &str, opener: usize, closer: &str, what: &str) -> Result<usize> {
        let is_escaped =
            |at: usize| closer == "\"" && (at - rest[..at].trim_end_matches('\\').len()) % 2 == 1;
        let mut closers = rest[opener..].match_indices(closer).map(|(at, _)| opener + at);
        closers.find(|&at| !is_escaped(at)).map(|at| at + closer.len()).ok_or_else(|| {
            let start = self.take(rest.len()).start;
            self.source.error(
                start..start + opener,
                format!("this {what} never ends"),
                format!("close it with `{closer}`"),
            )
        })
    }

    fn directive(&mut self, line: &'s str) -> Result<()> {
        let line =
            line.find("//").into_iter().chain(line.find("/*")).min().map_or(line, |comment| &line[..comment]);
        let (source, span) = (self.source, self.take(line.len()));
        let error = |message: &str, help: &str| Err(source.error(span.clone(), message, help));
        match line[1..].split_whitespace().collect::<Vec<_>>()[..] {
            [verb @ ("define" | "undef" | "undefine"), symbol] => {
                if self.hiding == 0 {
                    self.defined.insert(symbol, verb == "define");
                }
            }
            [verb @ ("ifdef" | "ifndef"), symbol] => {
                self.tested.push(symbol);
                let shows = (self.defined.get(symbol) == Some(&true)) == (verb == "ifdef");
                self.hiding += usize::from(!shows);
                self.open.push(Conditional { span, shows, has_else: false });
            }
            ["else"] if let Some(open) = self.open.last_mut().filter(|open| !open.has_else) => {
                self.hiding = if open.shows { self.hiding + 1 } else { self.hiding - 1 };
                (open.shows, open.has_else) = (!open.shows, true);
            }
            ["endif"] if let Some(closed) = self.open.pop() => self.hiding -= usize::from(!closed.shows),
            ["else" | "endif"] => {
                return error("this belongs to no `#ifdef`", "remove it, or add the `#ifdef`");
            }
            // It only tells Helena what to call the file and the line in its messages.
            ["set", "file" | "line", _] => {}
            ["define", _, ..] => return error("a symbol has no value", "declare a `constant` instead"),
            _ => {
                let help = "there are `#define`, `#undef`, `#ifdef` and `#ifndef`, each with a symbol, `#else` and `#endif`";
                return error("this is no directive of Helena's preprocessor", help);
            }
        }
        Ok(())
    }
}

impl<'s> Iterator for Lexer<'s> {
    type Item = Result<Token<'s>>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(first) = self.source.text()[self.position..].chars().next() {
            if let Some(scanned) = self.scan(first).transpose() {
                return Some(scanned);
            }
        }
        let unclosed = self.open.pop()?;
        Some(Err(self.source.error(unclosed.span, "this is never closed", "add `#endif`")))
    }
}

/// The word itself, if it can be a name.
pub fn spell(word: &str) -> Option<String> {
    let is_name = word.starts_with(|first: char| first.is_ascii_alphabetic()) && word.chars().all(is_in_word);
    (is_name && !KEYWORDS.contains(&word)).then(|| word.to_owned())
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
