//! Writers of nets.

mod spelling;

pub use spelling::{Language, keywords, spell};
