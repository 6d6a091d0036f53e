//! Nets written as text: Tina's `.net` and LoLA's `.lola`.

use crate::{Model, Reader, Recovered, Source, Syntax};

/// Which of the two the text opens like, if either. A file of properties is neither.
pub fn recognise(_source: &Source) -> Option<Syntax> {
    None
}

pub fn read_tina(source: &Source, _reader: &Reader) -> Recovered<Model> {
    Err(source.error(0..0, "Tina's nets are not read yet", "export the net as PNML")).into()
}

pub fn read_lola(source: &Source, _reader: &Reader) -> Recovered<Model> {
    Err(source.error(0..0, "LoLA's nets are not read yet", "export the net as PNML")).into()
}
