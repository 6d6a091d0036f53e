//! Writers of nets. Whatever a format has no room for is either expressed otherwise, or listed as a loss.

mod dot;
mod encoding;
mod identifiers;
mod instance;
mod lola;
mod losses;
mod pnml;
mod spelling;
mod symmetric;
mod tina;

pub use instance::{AnswerKey, Instance};
pub use losses::Loss;
pub use spelling::{Language, keywords, spell};

use petrace_model::NetFeature;

use self::losses::{Extra, Losses};
use crate::{Model, draw};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pnml,
    Tina,
    Lola,
    Dot,
    Svg,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    pub text: String,
    /// The gravest first.
    pub losses: Vec<Loss>,
}

/// `None` if the net is coloured, and the format is for P/T nets; or if it has data or references, and the format is no picture.
pub fn write(model: &Model, format: Format) -> Option<Written> {
    let mut losses = Losses::new(model);
    let (text, kept): (_, &[_]) = match format {
        Format::Pnml if model.net.has(NetFeature::Data) => return None,
        Format::Pnml => {
            let kept = &[Extra::Title, Extra::Positions, Extra::FinalMarkings, Extra::Units];
            (pnml::write(model, &mut losses)?, kept)
        }
        Format::Tina => (tina::write(model, model.net.as_pt()?, &mut losses), &[Extra::Title]),
        Format::Lola => (lola::write(model, model.net.as_pt()?, &mut losses), &[Extra::Fairness]),
        Format::Dot => (dot::write(model), &[Extra::Title, Extra::Positions]),
        Format::Svg => (draw::svg(model), &[Extra::Title, Extra::Positions]),
    };
    losses.note_extras_but(kept);
    Some(Written { text, losses: losses.finish() })
}
