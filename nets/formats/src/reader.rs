//! The one way in for a net of any format.

use itertools::Itertools;

use crate::text_nets::{lola, tina};
use crate::{Diagnostic, Model, Result, Source, Span, foreign, helena, pnml, reference, suggest};

pub(crate) const NO_PRIORITY_OF_IMMEDIATES: &str = "immediate transitions have no priority over timed ones";

/// How to read a net.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reader {
    pub ignore: Vec<Extension>,
    /// Whether to fill in [`Model::mentions`].
    pub mentions: bool,
    /// Names and values for the model's parameters. The last for a name counts.
    pub parameters: Vec<(String, String)>,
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
    Helena,
    /// Renew's drawings.
    Renew,
    /// The text form of reference nets.
    Refnet,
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
                let message = if source.is_blank() {
                    "this file is empty"
                } else {
                    "this is not a net in PNML, nor in Tina's, LoLA's, Helena's or Renew's format"
                };
                let unknown = || source.error(0..0, message, "export the net from your editor as PNML");
                Err(foreign::in_text(source).unwrap_or_else(unknown)).into()
            }
        }
    }

    /// For an editor, which knows the syntax even of a text that is too short to tell.
    pub fn recover_as(&self, source: &Source, syntax: Syntax) -> Recovered<Model> {
        let mut recovered = match syntax {
            Syntax::Xml if pnml::refnet::opens(source) => {
                reference::read_sheets(source, pnml::refnet::sheets(source), self)
            }
            Syntax::Renew => reference::read_sheets(source, reference::rnw::sheets(source), self),
            Syntax::Refnet => reference::text::read(source, self),
            Syntax::Xml => pnml::read(source, self),
            Syntax::Tina => tina::read(source, self),
            Syntax::Helena => helena::read(source, self),
            Syntax::Lola => lola::read(source, self),
        };
        if matches!(syntax, Syntax::Tina | Syntax::Lola) {
            recovered.errors.extend(self.unknown_parameter(source, &[]));
        }
        recovered.value.assumptions = recovered.value.assumptions.into_iter().unique().collect();
        recovered
    }

    /// Refuses `what` ("a time interval"), unless the user asked to ignore its extension: then gives the
    /// clause for [`Model::assumptions`], where a repeat does no harm.
    pub fn leave_out(&self, extension: Extension, what: &str, source: &Source, span: Span) -> Result<String> {
        if self.ignore.contains(&extension) {
            return Ok(extension.clause().to_owned());
        }
        let word = extension.word();
        let message = format!("this is {what}, and nets with {word} cannot be checked");
        let help = format!("`--ignore {word}` checks the plain net, which may do more than this one can");
        Err(source.error(span, message, help))
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().rev().find(|(each, _)| each == name).map(|(_, value)| value.as_str())
    }

    /// The error for a parameter that is set, but not among those `known` to the net.
    pub(crate) fn unknown_parameter(&self, source: &Source, known: &[String]) -> Option<Diagnostic> {
        let (name, value) = self.parameters.iter().find(|(name, _)| !known.contains(name))?;
        let otherwise = match known {
            [] => "it has no parameters at all: leave out -D, and change the value in the net".to_owned(),
            _ => format!("it has `{}`", known.join("`, `")),
        };
        let help = suggest(name, known.iter().map(String::as_str), &otherwise);
        let message = format!("cannot set {name}={value}: the net has no parameter `{name}`");
        Some(Diagnostic::new(source.name(), &message, &help))
    }
}

impl Extension {
    /// What follows `--ignore`.
    fn word(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Priorities => "priorities",
            Self::Data => "data",
        }
    }

    pub(crate) fn clause(self) -> &'static str {
        match self {
            Self::Time => "time is ignored",
            Self::Priorities => "priorities are ignored",
            Self::Data => "data and guards are ignored",
        }
    }
}

pub fn read_net(source: &Source) -> Result<Model> {
    Reader::default().read(source)
}

impl Syntax {
    /// Which net the text opens like, if any. Properties that are not XML are none.
    pub fn of(source: &Source) -> Option<Self> {
        type Opens = fn(&Source) -> bool;
        let openings: [(Self, Opens); _] = [
            (Self::Xml, Source::is_xml),
            (Self::Helena, helena::opens),
            (Self::Renew, reference::rnw::opens),
            (Self::Refnet, reference::text::opens),
            (Self::Lola, lola::opens),
            (Self::Tina, tina::opens),
        ];
        let by_text = openings.into_iter().find_map(|(syntax, opens)| opens(source).then_some(syntax));
        // A net with a slip in its heading still deserves the right error.
        by_text.or_else(|| {
            let is_meant = helena::is_named_as_net(source.name()) && !source.is_blank();
            (is_meant && !helena::opens_properties(source)).then_some(Self::Helena)
        })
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
