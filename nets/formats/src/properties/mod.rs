//! Properties, from the contest's XML files and from text.

mod contest;
mod formula;
mod linear;
mod text;

use itertools::Itertools;
use petrace_model::{Condition, Ctl, Fairness, Ltl, PlaceId, Query, TransitionId};

pub use contest::read_contest_properties;
pub(crate) use contest::read_embedded_formula;
pub(crate) use formula::Formula;
pub(crate) use text::{KEYWORDS as PROPERTY_KEYWORDS, is_infix_word, spell as spell_in_properties};

use crate::{Mention, Model, Recovered, Result, Source, Span, helena};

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
    /// The net's assumptions and those declared. They are already part of each LTL query, and of no other.
    pub fairness: Vec<Fairness>,
    /// The proper ends, one for each `final`.
    pub finals: Vec<Condition>,
    pub allowances: Vec<Allowance>,
    /// Each use of a node's id or name, with the name of its [`Source`].
    pub mentions: Vec<(String, Mention)>,
}

/// Reads contest files and text files alike, in order. They share their definitions and their fairness.
pub fn read_properties(sources: &[Source], model: &Model) -> Result<Properties> {
    recover_properties(sources, model).into_result()
}

/// As [`read_properties`], but goes on with the next statement after an error.
pub fn recover_properties(sources: &[Source], model: &Model) -> Recovered<Properties> {
    let mut all = Recovered::<Properties>::default();
    all.value.fairness.clone_from(&model.fairness);
    let mut vocabulary = None;
    for source in sources {
        if source.is_xml() {
            match read_contest_properties(source, model, None) {
                Ok(properties) => all.value.properties.extend(properties),
                Err(error) => all.errors.push(error),
            }
        } else {
            let read = match helena::opens_properties(source) {
                true => helena::read_properties(source, model),
                false => text::read(source, vocabulary.get_or_insert_with(|| text::Vocabulary::new(model))),
            };
            all.value.append(read.value);
            all.errors.extend(read.errors);
        }
    }
    all.value.apply_fairness();
    all
}

/// The text of one query in a TAPAAL file, read as TAPAAL reads it. Errors point at `span` in `source`.
/// A formula that is both CTL and LTL is read in the `preferred` logic.
pub fn read_tapaal_query(
    name: &str,
    text: &str,
    preferred: Logic,
    (source, span): (&Source, Span),
    model: &Model,
) -> Result<Property> {
    let site = Some(Site::new(source, span.clone()));
    match text::read_tapaal(&Source::from_text(source.name(), text), preferred, model) {
        Ok((query, logic)) => Ok(Property { name: name.to_owned(), query, logic, site }),
        Err(error) => {
            Err(source.error(span, format!("in the query `{name}`: {}", error.message()), error.help()))
        }
    }
}

/// The tasks that follow a net in its own `.lola` file, from the byte `start` on.
pub(crate) fn read_lola_tasks(source: &Source, start: usize, model: &Model) -> Recovered<Properties> {
    let mut read = text::read_lola(source, start, &mut text::Vocabulary::new(model));
    read.value.fairness.clone_from(&model.fairness);
    read.value.apply_fairness();
    // Only LoLA 1 kept formulas in the net's file, and it may have searched for a marking that meets one.
    let is_bare =
        |each: &mut Property| matches!(each.query, Query::Ctl(Ctl::State(_)) | Query::Ltl(Ltl::State(_), _));
    for site in read.value.properties.extract_if(.., is_bare).filter_map(|bare| bare.site) {
        let message = "this could be about the initial marking, or about any that can be reached";
        read.errors.push(source.error(
            site.span,
            message,
            "write `EF (...)` for the second, or ask the first with -q",
        ));
    }
    read
}

impl Properties {
    fn append(&mut self, later: Self) {
        self.properties.extend(later.properties);
        self.fairness.extend(later.fairness);
        self.finals.extend(later.finals);
        self.allowances.extend(later.allowances);
        self.mentions.extend(later.mentions);
    }

    fn apply_fairness(&mut self) {
        self.fairness = self.fairness.drain(..).unique().collect();
        for property in &mut self.properties {
            if let Query::Ltl(_, fairness) = &mut property.query {
                fairness.clone_from(&self.fairness);
            }
        }
    }
}

impl Site {
    pub fn new(source: &Source, span: Span) -> Self {
        Self { file: source.name().to_owned(), span }
    }
}
