//! Readers and writers of nets and properties. The readers never skip what they do not understand: whatever
//! might change the meaning of a file is either read, or refused with a [`Diagnostic`] that points at it.

mod comments;
mod container;
mod diagnostic;
pub mod draw;
mod examination;
mod foreign;
mod helena;
mod listing;
mod model;
mod pnml;
mod printable;
mod properties;
mod reader;
mod reference;
mod source;
mod text_nets;
pub mod write;
mod xml;

pub use diagnostic::{Diagnostic, suggest};
pub use examination::Examination;
pub use helena::is_named_as_properties as is_helena_property_file;
pub use listing::*;
pub use model::*;
pub use properties::*;
pub use reader::*;
pub use source::{Content, Source};

/// How deep elements and formulas may nest, so that everything downstream may recurse on them.
const MAX_DEPTH: usize = 256;
/// Nobody reads more errors than this, and each takes time to locate.
const MOST_ERRORS: usize = 100;
const TOO_LARGE_HELP: &str = "weights and token counts must fit in 64 bits";

type Result<T, E = Diagnostic> = std::result::Result<T, E>;
/// A range of bytes in the text of a [`Source`].
pub type Span = std::ops::Range<usize>;
