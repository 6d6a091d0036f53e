//! How a word is written as a name in each language.

use crate::properties::{PROPERTY_KEYWORDS, spell_in_properties};
use crate::text_nets::{lola_words, tina_words};
use crate::{Syntax, helena, reference};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Net(Syntax),
    Properties,
    HelenaProperties,
}

/// The text that reads back as the name `word`, with any quotes or braces that it needs; in XML, what stands
/// between an attribute's quotes or an element's tags. `None` if the language has no way to write it.
pub fn spell(word: &str, language: Language) -> Option<String> {
    match language {
        Language::Net(Syntax::Xml) => {
            let is_allowed = |each: char| !each.is_control() && !matches!(each, '\u{fffe}' | '\u{ffff}');
            word.chars().all(is_allowed).then(|| quick_xml::escape::escape(word).into_owned())
        }
        Language::Net(Syntax::Tina) => tina_words::spell(word),
        Language::Net(Syntax::Lola) => lola_words::spell(word),
        Language::Net(Syntax::Helena) | Language::HelenaProperties => helena::spell(word),
        Language::Net(Syntax::Refnet) => reference::text::spell(word),
        Language::Net(Syntax::Renew) => None,
        Language::Properties => spell_in_properties(word),
    }
}

pub fn keywords(language: Language) -> &'static [&'static str] {
    match language {
        Language::Net(Syntax::Xml | Syntax::Renew) => &[],
        Language::Net(Syntax::Refnet) => reference::text::KEYWORDS,
        Language::Net(Syntax::Tina) => tina_words::KEYWORDS,
        Language::Net(Syntax::Lola) => lola_words::KEYWORDS,
        Language::Net(Syntax::Helena) => &helena::KEYWORDS,
        Language::Properties => PROPERTY_KEYWORDS,
        Language::HelenaProperties => &helena::PROPERTY_KEYWORDS,
    }
}
