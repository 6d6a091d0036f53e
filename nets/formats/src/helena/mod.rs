//! Helena's high-level nets (`.lna`) and their properties (`.prop.lna`), as docs/formats/helena.md has them.
//!
//! The [`lexer`] runs the preprocessor too, the [`parser`] gives a [`syntax`] tree, and the [`checker`] types it
//! and builds the net. The last two go on with the next declaration after an error.

mod checker;
mod lexer;
mod parser;
mod properties;
mod syntax;

use itertools::Itertools;
pub use lexer::{KEYWORDS, spell};
pub use properties::{KEYWORDS as PROPERTY_KEYWORDS, opens as opens_properties, read as read_properties};

use self::lexer::{Kind, Lexer};
use crate::{Model, Reader, Recovered, Source};

/// How deep expressions and statements may nest. Each level may become several of a term.
const MAX_NESTING: usize = crate::MAX_DEPTH / 2;

/// Whether the text opens with a name, perhaps parameters, a brace, and a declaration.
pub fn opens(source: &Source) -> bool {
    let reader = Reader::default();
    let mut tokens = Lexer::new(source, &reader).map_while(Result::ok);
    let is_named = tokens.next().is_some_and(|name| name.kind == Kind::Word);
    let mut texts = tokens.map(|token| token.text);
    is_named
        && match texts.next() {
            Some("(") => texts.nth(1) == Some(":="),
            Some("{") => texts.next().is_some_and(|word| parser::DECLARATIONS.contains(&word)),
            _ => false,
        }
}

/// Whether the file is named as Helena's nets are. That decides only where its text does not.
pub fn is_named_as_net(name: &str) -> bool {
    name.ends_with(".lna") && !is_named_as_properties(name)
}

pub fn is_named_as_properties(name: &str) -> bool {
    name.ends_with(".prop.lna")
}

pub fn read(source: &Source, reader: &Reader) -> Recovered<Model> {
    let mut lexer = Lexer::new(source, reader);
    let mut parser = parser::Parser::new(source, &mut lexer);
    let net = parser.net();
    let mut read = checker::check(source, reader, &net);
    let parameters = net.parameters.iter().map(|(name, _)| name.text);
    let known = parameters.chain(lexer.tested).unique().map(str::to_owned).collect_vec();
    read.errors.extend(parser.errors);
    read.errors.sort_by_key(|error| error.span().map(|span| span.start));
    read.errors.dedup();
    if let Some(refusal) = checker::imported(source, &net) {
        read.errors.insert(0, refusal);
    }
    read.errors.extend(reader.unknown_parameter(source, &known));
    read
}
