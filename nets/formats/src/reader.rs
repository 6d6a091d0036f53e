//! The one way in for a net of any format.

use itertools::Itertools;

use crate::{Diagnostic, Model, Result, Source, Span, pnml, text_nets};

/// How to read a net.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reader {
    pub ignore: Vec<Extension>,
    /// Whether to fill in [`Model::mentions`].
    pub mentions: bool,
}

/// What a net may have that petrace cannot check. It is refused, unless the user asks for the plain net.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extension {
    /// Time intervals, invariants, urgency and stopwatches.
    Time,
    /// Priorities between transitions.
    Priorities,
    /// Variables, and the guards on them.
    Data,
}

/// The formats of nets, as far as their syntax differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Xml,
    Tina,
    Lola,
}

/// As much as could be read, and all that was wrong. With any error, the value is fit for editors only.
#[derive(Clone, Debug, Default)]
pub struct Recovered<T> {
    pub value: T,
    pub errors: Vec<Diagnostic>,
}

impl Reader {
    pub fn read(&self, source: &Source) -> Result<Model> {
        self.recover(source).into_result()
    }

    pub fn recover(&self, source: &Source) -> Recovered<Model> {
        match Syntax::of(source) {
            Some(syntax) => self.recover_as(source, syntax),
            None => {
                let message =
                    if source.is_blank() { "this file is empty" } else { "this is not a PNML file" };
                Err(source.error(0..0, message, "export the net from your editor as PNML")).into()
            }
        }
    }

    /// For an editor, which knows the syntax even of a text that is too short to tell.
    pub fn recover_as(&self, source: &Source, syntax: Syntax) -> Recovered<Model> {
        let mut recovered: Recovered<Model> = match syntax {
            Syntax::Xml => pnml::read(source).into(),
            Syntax::Tina => text_nets::read_tina(source, self),
            Syntax::Lola => text_nets::read_lola(source, self),
        };
        recovered.value.assumptions = recovered.value.assumptions.into_iter().unique().collect();
        recovered
    }

    /// Refuses `what` ("a time interval"), unless the user asked to ignore its extension: then gives the
    /// clause for [`Model::assumptions`], where a repeat does no harm.
    pub fn leave_out(&self, extension: Extension, what: &str, source: &Source, span: Span) -> Result<String> {
        let (word, clause) = match extension {
            Extension::Time => ("time", "time is ignored"),
            Extension::Priorities => ("priorities", "priorities are ignored"),
            Extension::Data => ("data", "data and guards are ignored"),
        };
        if self.ignore.contains(&extension) {
            return Ok(clause.to_owned());
        }
        let message = format!("this is {what}, and nets with {word} cannot be checked");
        let help = format!("`--ignore {word}` checks the plain net, which may do more than this one can");
        Err(source.error(span, message, help))
    }
}

pub fn read_net(source: &Source) -> Result<Model> {
    Reader::default().read(source)
}

impl Syntax {
    pub fn of(source: &Source) -> Option<Self> {
        if source.is_xml() { Some(Self::Xml) } else { text_nets::recognise(source) }
    }
}

impl<T> Recovered<T> {
    pub fn into_result(self) -> Result<T> {
        self.errors.into_iter().next().map_or(Ok(self.value), Err)
    }
}

impl<T: Default> From<Result<T>> for Recovered<T> {
    fn from(result: Result<T>) -> Self {
        match result {
            Ok(value) => Self { value, errors: Vec::new() },
            Err(error) => Self { value: T::default(), errors: vec![error] },
        }
    }
}
