//! A cursor over streamed XML, made for recursive descent. Whoever is handed an [`Element`] must consume it:
//! by calling [`Cursor::child`] until it gives `None`, or by one call of [`Cursor::text`] or [`Cursor::skip`].
//!
//! Only character references and the five predefined entities are resolved; a document's own never are.

mod element;
mod text;

use std::borrow::Cow;
use std::error::Error;

use quick_xml::Reader;
use quick_xml::escape::{EscapeError, resolve_xml_entity};
use quick_xml::events::{BytesRef, BytesStart, Event};

pub use self::element::Element;
pub use self::text::Text;
use crate::{Diagnostic, MAX_DEPTH, Result, Source, Span};

const REPAIR: &str = "repair the XML here, or export the file again";

/// A clone reads on from the same spot, to look ahead or to come back later.
#[derive(Clone)]
pub struct Cursor<'s> {
    source: &'s Source,
    reader: Reader<&'s [u8]>,
    depth: usize,
    /// The current element was written `<so/>`, and its end has not been reported yet.
    in_empty_element: bool,
    is_broken: bool,
}

impl<'s> Cursor<'s> {
    pub fn new(source: &'s Source) -> Self {
        let reader = Reader::from_str(source.text());
        Self { source, reader, depth: 0, in_empty_element: false, is_broken: false }
    }

    pub fn root(&mut self) -> Result<Element<'s>> {
        self.child()?.ok_or_else(|| self.source.error(0..0, "the file has no XML element", REPAIR))
    }

    /// Checks that nothing follows the root element.
    pub fn finish(&mut self) -> Result<()> {
        match self.child()? {
            Some(extra) => Err(extra.error("the file goes on after its root element has ended", REPAIR)),
            None => Ok(()),
        }
    }

    /// Enters the next child of the current element, or leaves the current element.
    pub fn child(&mut self) -> Result<Option<Element<'s>>> {
        let source = self.source;
        self.advance(true, |text, span| {
            let (end, length) = (span.end, text.len());
            let span = end.saturating_sub(length).max(span.start)..end;
            Err(source.error(span, "text is not expected here", "a label's value belongs in <text>"))
        })
    }

    /// Like [`Self::child`], for where text can mean nothing: generators leave stray characters there.
    pub fn child_among_text(&mut self) -> Result<Option<Element<'s>>> {
        self.advance(true, |_, _| Ok(()))
    }

    /// Leaves the current element, which must hold text alone.
    pub fn text(&mut self) -> Result<Text<'s>> {
        let mut value = Cow::Borrowed("");
        let mut span = self.position()..self.position();
        let child = self.advance(false, |piece, at| {
            if value.is_empty() {
                value = piece;
            } else {
                value.to_mut().push_str(&piece);
            }
            span.end = at.end;
            Ok(())
        })?;
        match child {
            Some(child) => Err(child.error(format!("expected text, found <{}>", child.name), REPAIR)),
            None => Ok(Text::new(self.source, value, span)),
        }
    }

    /// Leaves the current element, showing each of its descendants to `inspect`.
    pub fn skim(&mut self, mut inspect: impl FnMut(Element<'s>) -> Result<()>) -> Result<()> {
        let depth = self.depth;
        while self.depth >= depth {
            self.child_among_text()?.map_or(Ok(()), &mut inspect)?;
        }
        Ok(())
    }

    /// Leaves the current element, whatever it holds.
    pub fn skip(&mut self) -> Result<()> {
        self.skim(|_| Ok(()))
    }

    /// Leaves the current element, which must be empty.
    pub fn end(&mut self, element: Element<'s>) -> Result<()> {
        self.child()?.map_or(Ok(()), |child| Err(child.unexpected_in(element)))
    }

    /// Enters the next child with this name, or leaves the current element.
    pub fn find(&mut self, name: &str) -> Result<Option<Element<'s>>> {
        while let Some(child) = self.child_among_text()? {
            if child.name == name {
                return Ok(Some(child));
            }
            self.skip()?;
        }
        Ok(None)
    }

    /// How many elements are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Leaves elements, whatever they hold, until no more than `depth` are open.
    pub fn return_to(&mut self, depth: usize) -> Result<()> {
        while self.depth > depth {
            self.child_among_text()?;
        }
        Ok(())
    }

    /// Whether the XML itself was at fault, so that there is no reading on.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// To be called by whoever recurses into the current element.
    pub fn limit_depth(&self, element: Element) -> Result<()> {
        if self.depth > MAX_DEPTH { Err(too_deep(element)) } else { Ok(()) }
    }

    fn position(&self) -> usize {
        self.reader.buffer_position() as usize
    }

    /// Reads on to the next tag, handing over the text before it.
    fn advance(
        &mut self,
        trim: bool,
        mut on_text: impl FnMut(Cow<'s, str>, Span) -> Result<()>,
    ) -> Result<Option<Element<'s>>> {
        if std::mem::take(&mut self.in_empty_element) {
            self.depth -= 1;
            return Ok(None);
        }
        self.reader.config_mut().trim_text_start = trim;
        loop {
            let start = self.position();
            let event = self.reader.read_event().map_err(|error| {
                self.is_broken = true;
                let at = self.reader.error_position() as usize;
                refusal(self.source, at..at + 1, &error)
            })?;
            let span = start..self.position();
            match event {
                Event::Start(tag) => return Ok(Some(self.enter(&tag, ">"))),
                Event::Empty(tag) => {
                    self.in_empty_element = true;
                    return Ok(Some(self.enter(&tag, "/>")));
                }
                Event::End(_) => {
                    self.depth = self.depth.saturating_sub(1);
                    return Ok(None);
                }
                Event::Text(text) => on_text(text.into_inner(), span)?,
                Event::CData(text) => on_text(text.into_inner(), span)?,
                Event::GeneralRef(reference) => on_text(self.resolve(&reference, &span)?, span)?,
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => {}
                Event::Eof if self.depth == 0 => return Ok(None),
                Event::Eof => {
                    self.is_broken = true;
                    let end = self.source.text().trim_end().len();
                    let help = "it seems to have been cut short: save or copy it again";
                    return Err(self.source.error(end..end, "the file ends inside an element", help));
                }
            }
        }
    }

    fn enter(&mut self, tag: &BytesStart, closer: &str) -> Element<'s> {
        // The tag is found again in the source, so that it outlives the event and knows its position.
        let end = self.position() - closer.len();
        let (name, attributes) = self.source.text()[end - tag.len()..end].split_at(tag.name().0.len());
        let name = &name[name.len() - tag.local_name().into_inner().len()..];
        self.depth += 1;
        Element { source: self.source, name, attributes }
    }

    fn resolve(&self, reference: &BytesRef, span: &Span) -> Result<Cow<'s, str>> {
        let character = reference.resolve_char_ref().ok().flatten().map(|each| each.to_string().into());
        character
            .or_else(|| resolve_xml_entity(reference).map(Cow::Borrowed))
            .ok_or_else(|| unexpanded(self.source, span.clone(), reference))
    }
}

/// The library's error names only its kind. What is wrong is in its cause.
fn refusal(source: &Source, span: Span, error: &quick_xml::Error) -> Diagnostic {
    match error {
        quick_xml::Error::Escape(EscapeError::UnrecognizedEntity(_, name)) => unexpanded(source, span, name),
        _ => source.error(span, format!("malformed XML: {}", error.source().unwrap_or(error)), REPAIR),
    }
}

fn unexpanded(source: &Source, span: Span, entity: &str) -> Diagnostic {
    source.error(
        span,
        format!("the entity `&{entity};` is not expanded"),
        "write out the text that it stands for",
    )
}

pub fn too_deep(element: Element) -> Diagnostic {
    element.error(format!("elements nest more than {MAX_DEPTH} deep"), "flatten them")
}

/// Where a slice of the source's text lies in it.
fn span_of(source: &Source, slice: &str) -> Span {
    let start = slice.as_ptr().addr().saturating_sub(source.text().as_ptr().addr());
    start..start + slice.len()
}
