//! The queries in a TAPAAL file: text in the attribute `query`, or a `<formula>` as the contest writes them.

use crate::properties::read_embedded_formula;
use crate::xml::{Cursor, Element};
use crate::{Logic, Model, Property, Result, Source, read_tapaal_query};

/// A query that waits for the names of the whole net.
pub struct Query<'s> {
    element: Element<'s>,
    content: Cursor<'s>,
    is_in_game: bool,
}

impl<'s> Query<'s> {
    /// Consumes the element.
    pub fn set_aside(cursor: &mut Cursor<'s>, element: Element<'s>, is_in_game: bool) -> Result<Self> {
        let content = cursor.clone();
        cursor.skip().map(|()| Self { element, content, is_in_game })
    }

    pub fn read(mut self, source: &Source, model: &Model) -> Result<Property> {
        let [name, kind, text] = self.element.attributes_among(["name", "type", "query"], |_| true)?;
        let name = name.as_deref().unwrap_or("query");
        let refuse = |what: &str| {
            let message = format!("the query `{name}` asks for {what}, which cannot be checked");
            Err(self.element.error(message, "ask in CTL or LTL with -q, or run `--health`"))
        };
        let logic = match kind.as_deref() {
            _ if self.is_in_game => return refuse("a strategy in a game"),
            Some("SMC") => return refuse("a probability"),
            Some("LTL") => Logic::Ltl,
            Some("CTL" | "Default") | None => Logic::Ctl,
            Some(other) => return refuse(&format!("an analysis of type `{other}`")),
        };
        match (self.content.find("formula")?, text) {
            (Some(_), _) if logic == Logic::Ltl && self.content.clone().find("exists-path")?.is_some() => {
                let message = format!("the query `{name}` asks for some run, and LTL here is about all runs");
                Err(self
                    .element
                    .error(message, "ask `A !(...)` in place of `E (...)`: a violation is such a run"))
            }
            (Some(formula), _) => read_embedded_formula(name, logic, (source, self.content, formula), model),
            (None, Some(text)) => read_tapaal_query(name, &text, logic, (source, text.span.clone()), model),
            (None, None) => Err(self.element.lacks("query")),
        }
    }
}
