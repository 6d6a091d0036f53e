//! Properties, from the contest's XML files and from text.

mod contest;
mod formula;
mod linear;
mod text;

use petrace_model::{Condition, Fairness, PlaceId, Query, TransitionId};

pub use contest::read_contest_properties;

use crate::{Mention, Model, Recovered, Result, Source, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    pub name: String,
    pub query: Query,
    pub logic: Logic,
    /// Where it is written, if it is.
    pub site: Option<Site>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The name of the [`Source`].
    pub file: String,
    pub span: Span,
}

/// A finding of the health check that the user knows of: `allow dead t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allowance {
    /// The transition may never fire.
    Dead(TransitionId),
    /// The place may grow without limit.
    Unbounded(PlaceId),
    /// The net may get stuck with a token in this place.
    Deadlock(PlaceId),
    /// A workflow may end with tokens left in this place.
    Leftover(PlaceId),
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
    /// The proper ends, one for each `final`.
    pub finals: Vec<Condition>,
    pub allowances: Vec<Allowance>,
    /// Each use of a node's id or name, with the name of its [`Source`].
    pub mentions: Vec<(String, Mention)>,
}

/// As [`read_properties`], but goes on with the next statement after an error.
pub fn recover_properties(sources: &[Source], model: &Model) -> Recovered<Properties> {
    read_properties(sources, model).into()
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
