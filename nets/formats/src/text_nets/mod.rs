//! Nets written as text: Tina's `.net` and LoLA's `.lola`.

mod draft;
mod lola;
pub mod lola_words;
mod tina;
pub mod tina_words;

pub use draft::{TOO_LARGE_HELP, unexpected};
pub use lola::read as read_lola;
pub use tina::read as read_tina;

use crate::{Source, Syntax, helena};

/// Which net the text opens like, if any. A file of properties is none.
pub fn recognise(source: &Source) -> Option<Syntax> {
    if helena::opens(source) {
        return Some(Syntax::Helena);
    } else if crate::reference::rnw::opens(source) {
        return Some(Syntax::Renew);
    } else if crate::reference::text::opens(source) {
        return Some(Syntax::Refnet);
    }
    let by_text =
        lola::opens(source).then_some(Syntax::Lola).or_else(|| tina::opens(source).then_some(Syntax::Tina));
    // A net with a slip in its heading still deserves the right error.
    by_text.or_else(|| {
        let is_meant = helena::is_named_as_net(source.name()) && !source.is_blank();
        (is_meant && !helena::opens_properties(source)).then_some(Syntax::Helena)
    })
}
