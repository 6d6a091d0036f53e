//! Reference nets, as docs/formats/reference-nets.md describes them: Renew's drawings, and a text form.
//!
//! A drawing, whether from [`rnw`] or from PNML, becomes a [`Sheet`]. Its [`inscriptions`] and those of the [`text`]
//! form are one language, and both fill in a [`draft`].

mod draft;
mod expressions;
mod inscriptions;
mod numbers;
mod parser;
mod plain;
pub mod rnw;
mod sheet;
mod storables;
pub mod text;

pub use inscriptions::Kind;
pub use parser::Snippet;
pub use sheet::{DrawnArc, Figure, Sheet, read as read_sheets};

use petrace_model::reference::{Shape, Token};

use self::draft::Draft;
use self::parser::Parser;
use crate::{Reader, Result, Source};

/// The token in the square brackets that open at `start`, and where they end. Several stand for their tuple.
pub fn subscript(source: &Source, start: usize) -> Result<(Token, usize)> {
    let length = source.text()[start..].find(['\n', '\r']).unwrap_or(source.text().len() - start);
    let (reader, snippet) = (Reader::default(), Snippet::verbatim(source, start..start + length));
    let mut draft = Draft::new(&reader);
    let mut parser = Parser::new(&snippet, &mut draft);
    let tuple = parser.constant(Parser::primary)?;
    let token = match &tuple {
        Token::Compound(inner) if let (Shape::Tuple, [only]) = (inner.shape, &*inner.parts) => only.clone(),
        _ => tuple,
    };
    Ok((token, start + parser.end()))
}
