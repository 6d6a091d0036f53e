//! Nets written as text: Tina's `.net` and LoLA's `.lola`.

mod draft;
pub mod lola;
pub mod lola_words;
pub mod tina;
pub mod tina_words;
