//! Nets written as text: Tina's `.net` and LoLA's `.lola`.

mod draft;
mod lola;
pub mod lola_words;
mod tina;
pub mod tina_words;

pub use draft::{TOO_LARGE_HELP, unexpected};
pub use lola::read as read_lola;
pub use tina::read as read_tina;

use crate::{Source, Syntax};

/// Which net the text opens like, if any. A file of properties is none.
pub fn recognise(source: &Source) -> Option<Syntax> {
    if crate::helena::opens(source) {
        return Some(Syntax::Helena);
    } else if crate::reference::rnw::opens(source) {
        return Some(Syntax::Renew);
    } else if crate::reference::text::opens(source) {
        return Some(Syntax::Refnet);
    }
    lola::opens(source).then_some(Syntax::Lola).or_else(|| tina::opens(source).then_some(Syntax::Tina))
}
