//! Properties, from the contest's XML files and from text.

mod contest;
mod formula;
mod linear;
mod text;

use petrace_model::{Fairness, Query};

pub use contest::read_contest_properties;

use crate::{Model, Result, Source};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    pub name: String,
    pub query: Query,
    pub logic: Logic,
}

/// What the user wrote. The query may be simpler: `AG p` is CTL, and becomes an invariant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    Ctl,
    Ltl,
    Bound,
    Global,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Properties {
    pub properties: Vec<Property>,
    /// Every assumption declared. They are already part of each LTL query, and apply to no other.
    pub fairness: Vec<Fairness>,
}

/// Reads contest files and text files alike, in order. They share their definitions and their fairness.
pub fn read_properties(sources: &[Source], model: &Model) -> Result<Properties> {
    let mut all = Properties::default();
    let mut vocabulary = None;
    for source in sources {
        if source.is_xml() {
            all.properties.extend(read_contest_properties(source, model, None)?);
        } else {
            text::read(source, vocabulary.get_or_insert_with(|| text::Vocabulary::new(model)), &mut all)?;
        }
    }
    for property in &mut all.properties {
        if let Query::Ltl(_, fairness) = &mut property.query {
            fairness.clone_from(&all.fairness);
        }
    }
    Ok(all)
}
