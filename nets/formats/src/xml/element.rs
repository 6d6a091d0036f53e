//! A start tag and its attributes.

use quick_xml::XmlVersion;
use quick_xml::events::attributes::Attributes;

use super::{REPAIR, Text, refusal, span_of};
use crate::{Diagnostic, Result, Source, Span};

#[derive(Clone, Copy)]
pub struct Element<'s> {
    pub(super) source: &'s Source,
    /// Without its namespace prefix.
    pub name: &'s str,
    pub(super) attributes: &'s str,
}

impl<'s> Element<'s> {
    pub fn span(&self) -> Span {
        span_of(self.source, self.name)
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        self.source.error(self.span(), message, help)
    }

    pub fn unexpected_in(&self, parent: Element) -> Diagnostic {
        self.error(
            format!("<{}> is not understood in <{}>", self.name, parent.name),
            "it might change the meaning, so it cannot be skipped: remove it if it does not",
        )
    }

    pub fn wrong_arity(&self, found: usize, expected: usize) -> Diagnostic {
        let message = format!("<{}> has the wrong number of operands", self.name);
        self.error(message, format!("it takes {expected}, and has {found}"))
    }

    /// Fills a slot that only one element may fill.
    pub fn once<T>(&self, slot: &mut Option<T>, value: T) -> Result<()> {
        match slot.replace(value) {
            Some(_) => Err(self.error(format!("<{}> is given twice", self.name), "keep one of the two")),
            None => Ok(()),
        }
    }

    /// The values of the attributes `wanted`. Any other attribute is refused, save those of XML itself.
    pub fn attributes<const N: usize>(&self, wanted: [&str; N]) -> Result<[Option<Text<'s>>; N]> {
        self.attributes_among(wanted, |_| false)
    }

    /// Like [`Self::attributes`], but passes over those that are `harmless`.
    pub fn attributes_among<const N: usize>(
        &self,
        wanted: [&str; N],
        harmless: impl Fn(&str) -> bool,
    ) -> Result<[Option<Text<'s>>; N]> {
        self.pick(wanted, |key| {
            if harmless(key) || ["xmlns", "xml:", "xsi:"].iter().any(|prefix| key.starts_with(prefix)) {
                return Ok(());
            }
            Err(self.source.error(
                span_of(self.source, key),
                format!("the attribute `{key}` of <{}> is not understood", self.name),
                "it might change the meaning, so it cannot be skipped: export as standard PNML, or remove it",
            ))
        })
    }

    /// The value of one attribute, whatever others there are.
    pub fn optional(&self, key: &str) -> Result<Option<Text<'s>>> {
        self.pick([key], |_| Ok(())).map(|[value]| value)
    }

    pub fn required(&self, key: &str) -> Result<Text<'s>> {
        self.optional(key)?.ok_or_else(|| self.lacks(key))
    }

    pub fn lacks(&self, key: &str) -> Diagnostic {
        self.error(format!("<{}> has no `{key}`", self.name), format!("add the attribute {key}=\"...\""))
    }

    fn pick<const N: usize>(
        &self,
        wanted: [&str; N],
        other: impl Fn(&'s str) -> Result<()>,
    ) -> Result<[Option<Text<'s>>; N]> {
        let malformed = |error: &dyn std::fmt::Display| self.error(format!("malformed XML: {error}"), REPAIR);
        let mut values = [const { None }; N];
        if self.attributes.is_empty() {
            return Ok(values);
        }
        // Repeats are caught below, without the list of keys that the library would allocate.
        for attribute in Attributes::new(self.attributes, 0).with_checks(false) {
            let attribute = attribute.map_err(|error| malformed(&error))?;
            let key = attribute.key.into_inner();
            let Some(index) = wanted.iter().position(|&each| each == key) else {
                other(key)?;
                continue;
            };
            let span = span_of(self.source, &attribute.value);
            let value = attribute.normalized_value(XmlVersion::default());
            let text = Text::new(
                self.source,
                value.map_err(|error| refusal(self.source, span.clone(), &error))?,
                span,
            );
            if values[index].replace(text).is_some() {
                return Err(malformed(&format_args!("the attribute `{key}` is given twice")));
            }
        }
        Ok(values)
    }
}
