//! Readers of nets and properties. They never skip what they do not understand: whatever might change the
//! meaning of a file is either read, or refused with a [`Diagnostic`] that points at it.

mod diagnostic;
mod pnml;
mod properties;
mod source;
mod xml;

use petrace_model::{Names, Net};

pub use diagnostic::Diagnostic;
pub use properties::{Logic, Properties, Property, read_contest_properties, read_properties};
pub use source::{Content, Source};

/// How deep elements and formulas may nest, so that everything downstream may recurse on them.
const MAX_DEPTH: usize = 256;

type Result<T, E = Diagnostic> = std::result::Result<T, E>;
/// A range of bytes in the text of a [`Source`].
type Span = std::ops::Range<usize>;

/// A net, with the user's words for its nodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub net: Net,
    pub names: Names,
}

pub fn read_net(source: &Source) -> Result<Model> {
    if !source.is_xml() {
        let message = if source.is_blank() { "this file is empty" } else { "this is not a PNML file" };
        return Err(source.error(0..0, message, "export the net from your editor as PNML"));
    }
    pnml::read(source)
}
