//! Nets written as text: Tina's `.net` and LoLA's `.lola`.

mod draft;
mod lola;
pub mod lola_words;
mod tina;
pub mod tina_words;

pub use lola::read as read_lola;
pub use tina::read as read_tina;

use crate::{Source, Syntax};

/// Which of the two the text opens like, if either. A file of properties is neither.
pub fn recognise(source: &Source) -> Option<Syntax> {
    lola::opens(source).then_some(Syntax::Lola).or_else(|| tina::opens(source).then_some(Syntax::Tina))
}
