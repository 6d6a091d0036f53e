//! A piece of text that knows where it came from.

use std::borrow::Cow;
use std::num::{IntErrorKind, ParseIntError};
use std::ops::Deref;
use std::str::FromStr;

use super::span_of;
use crate::{Diagnostic, Result, Source, Span};

/// An attribute's value or an element's text, trimmed.
#[derive(Clone)]
pub struct Text<'s> {
    source: &'s Source,
    pub value: Cow<'s, str>,
    pub span: Span,
}

impl<'s> Text<'s> {
    pub(super) fn new(source: &'s Source, value: Cow<'s, str>, span: Span) -> Self {
        match value {
            Cow::Borrowed(value) if span_of(source, value) == span => Self::verbatim(source, value.trim()),
            other => Self { source, value: other.trim().to_owned().into(), span },
        }
    }

    fn verbatim(source: &'s Source, slice: &'s str) -> Self {
        Self { source, value: slice.into(), span: span_of(source, slice) }
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        self.source.error(self.span.clone(), message, help)
    }

    /// The words of a list separated by white space.
    pub fn words(&self) -> Vec<Self> {
        match &self.value {
            Cow::Borrowed(list) => {
                list.split_whitespace().map(|word| Self::verbatim(self.source, word)).collect()
            }
            Cow::Owned(list) => {
                let word = |word: &str| Self::new(self.source, word.to_owned().into(), self.span.clone());
                list.split_whitespace().map(word).collect()
            }
        }
    }

    pub fn number<T: FromStr<Err = ParseIntError>>(&self) -> Result<T> {
        self.value.parse().map_err(|error: ParseIntError| match error.kind() {
            IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
                self.error("this number is too large", "numbers must fit in 64 bits")
            }
            _ => self.error(
                format!("expected a whole number, found `{}`", self.value),
                "write it in plain digits; counts cannot be negative",
            ),
        })
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}
