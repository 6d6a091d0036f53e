//! What profiles and the command line spell alike.

use bytesize::ByteSize;
use petrace_contract::Engine;

/// Whether the word is the engine's name or its family's.
pub fn selects(word: &str, engine: &Engine) -> bool {
    word == engine.name || word == engine.family
}

/// Every word that selects something: the families, and then the engines.
pub fn selectors(catalogue: &[Engine]) -> Vec<&'static str> {
    let mut words: Vec<_> = catalogue.iter().map(|engine| engine.family).collect();
    words.dedup();
    words.extend(catalogue.iter().map(|engine| engine.name));
    words
}

/// The bytes of a size such as `4G`. Under a megabyte, the unit was most likely forgotten.
pub fn parse_memory(text: &str) -> Option<u64> {
    text.parse::<ByteSize>().ok().filter(|&size| size >= ByteSize::mb(1)).map(|size| size.as_u64())
}
