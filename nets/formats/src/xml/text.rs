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
            other => {
                let span = span_of(source, source.text()[span].trim());
                Self { source, value: other.trim().to_owned().into(), span }
            }
        }
    }

    fn verbatim(source: &'s Source, slice: &'s str) -> Self {
        Self { source, value: slice.into(), span: span_of(source, slice) }
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        self.source.error(self.span.clone(), message, help)
    }

    /// With each line end as a line feed.
    pub fn normalised(&self) -> String {
        if self.contains('\r') { self.replace("\r\n", "\n").replace('\r', "\n") } else { self.to_string() }
    }

    /// The words of a list separated by white space.
    pub fn words(&self) -> Vec<Self> {
        self.split_whitespace().map(|word| self.part(word)).collect()
    }

    pub fn fields(&self, separator: char) -> Vec<Self> {
        self.split(separator).map(|field| self.part(field.trim())).collect()
    }

    /// `slice` is a slice of the value.
    fn part(&self, slice: &str) -> Self {
        match self.value {
            Cow::Borrowed(_) => Self::verbatim(self.source, &self.source.text()[span_of(self.source, slice)]),
            Cow::Owned(_) => {
                Self { source: self.source, value: slice.to_owned().into(), span: self.span.clone() }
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
