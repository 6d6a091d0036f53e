//! What a number in a place or on an arc means.
//!
//! A drawing does not say which of Renew's formalisms it was made for. In the Java one `3` is a token, and in the
//! P/T one it is three black tokens.

use petrace_model::Tokens;

use super::draft::Draft;
use super::inscriptions::Kind;
use super::parser::Snippet;
use super::sheet::{Sheet, written};
use crate::{Diagnostic, Result, Source};

/// `-D numbers=counts` or `-D numbers=values` chooses.
pub const PARAMETER: &str = "numbers";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbers {
    Counts,
    Values,
}

fn number(inscription: &Snippet) -> Option<Tokens> {
    inscription.text.trim().parse().ok()
}

impl Numbers {
    /// They are counts where places and arcs have nothing else, and no instance is created. Where that is a matter
    /// of choice, the verdicts repeat it.
    pub fn in_drawing(source: &Source, sheets: &[Sheet], draft: &mut Draft) -> Result<Self> {
        let on_places = sheets.iter().flat_map(|sheet| &sheet.places).map(|place| &place.inscriptions);
        let on_arcs = sheets.iter().flat_map(|sheet| &sheet.arcs).map(|arc| &arc.inscriptions);
        let all = on_places.chain(on_arcs).flat_map(|each| written(each)).map(number).collect::<Vec<_>>();
        let transitions = sheets.iter().flat_map(|sheet| &sheet.transitions);
        let creates = transitions.flat_map(|each| &each.inscriptions).any(|each| each.has_word("new"));
        let (numbers, assumption) = match draft.reader.parameter(PARAMETER) {
            Some("counts") => (Self::Counts, "numbers count black tokens"),
            Some("values") => (Self::Values, "numbers are integer tokens"),
            Some(other) => {
                let message = format!("cannot set {PARAMETER}={other}");
                return Err(Diagnostic::new(source.name(), &message, "it is `counts` or `values`"));
            }
            None if !creates && all.iter().all(Option::is_some) => (
                Self::Counts,
                "numbers count black tokens, as in Renew's P/T nets; -D numbers=values makes them integer tokens",
            ),
            None => return sheets.iter().try_for_each(refuse_stranded).map(|()| Self::Values),
        };
        draft.model.assumptions.extend(all.iter().any(Option::is_some).then(|| assumption.to_owned()));
        Ok(numbers)
    }

    /// How many black tokens the inscription stands for, if it is a count.
    pub fn count(self, inscription: &Snippet) -> Option<Tokens> {
        number(inscription).filter(|_| self == Self::Counts)
    }
}

/// A number in a place whose arcs all want black tokens was meant as a count, in a net that has values too.
fn refuse_stranded(sheet: &Sheet) -> Result<()> {
    let mut wants_values = vec![None; sheet.places.len()];
    for arc in sheet.arcs.iter().filter(|arc| matches!(arc.kind, Kind::Take | Kind::Reserve | Kind::Test)) {
        *wants_values[arc.place.index()].get_or_insert(false) |= written(&arc.inscriptions).next().is_some();
    }
    let places = sheet.places.iter().zip(wants_values).filter(|each| each.1 == Some(false));
    let mut stranded = places.filter(|each| written(&each.0.inscriptions).all(|each| number(each).is_some()));
    stranded.find_map(|each| written(&each.0.inscriptions).next()).map_or(Ok(()), |first| {
        let message = "this number seems to count black tokens, but other inscriptions are no counts; \
            variables as weights, as in Renew's P/T nets with channels, are not supported";
        let help = "write `[]` for each black token; or `-D numbers=values` reads it as an integer that no arc takes";
        Err(first.source.error(first.span.clone(), message, help))
    })
}
