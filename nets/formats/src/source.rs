//! A file's name and its decoded text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::encoding::{DetectedEncoding, detect_encoding};
use quick_xml::events::Event;

use crate::container::LARGEST_FILE;
use crate::xml::Cursor;
use crate::{Diagnostic, Result, Span, Syntax, container, foreign};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    name: String,
    text: String,
}

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Or something that is neither, which the reader of nets names.
    Net,
    Properties,
}

impl Source {
    /// Reads a file, the model in a contest instance's folder, or for `-` the standard input.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_member(path, container::MODEL)
    }

    /// Reads one of the files in a contest instance's folder or archive.
    pub fn read_member(path: &Path, member: &str) -> Result<Self> {
        let (name, bytes) = if path == Path::new("-") {
            ("<stdin>".to_owned(), read_at_most(io::stdin(), 0))
        } else if path.is_dir() {
            let file = path.join(member);
            if member != container::MODEL {
                return Self::read(&file);
            } else if !file.exists() {
                let message = format!("this is a folder, and has no {member}");
                return Err(Diagnostic::new(&path.display().to_string(), &message, "name the net's file"));
            }
            (file.display().to_string(), read_file(&file))
        } else {
            (path.display().to_string(), read_file(path))
        };
        match bytes {
            Ok(bytes) => Self::decode(container::unpack(name, bytes, member)?),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(Diagnostic::new(
                &name,
                &format!("this is larger than {} GiB", LARGEST_FILE >> 30),
                "check that it is the net; if so, Tina's text format or a coloured net is far more compact",
            )),
            Err(error) => Err(Diagnostic::new(
                &name,
                &format!("cannot read {name}: {error}"),
                "check the path, and that it names a file which you may read",
            )),
        }
    }

    /// Unpacks gzip and tar. Then decodes by the byte order mark, or else the XML declaration, or else as UTF-8.
    pub fn from_bytes(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self> {
        Self::decode(container::unpack(name.into(), bytes, container::MODEL)?)
    }

    fn decode((name, bytes): (String, Vec<u8>)) -> Result<Self> {
        if let Some(other_kind) = foreign::in_bytes(&name, &bytes) {
            return Err(other_kind);
        }
        let advice = "save the file as UTF-8";
        let encoding = encoding_of(&bytes)
            .ok_or_else(|| Diagnostic::new(&name, "the file declares an unknown encoding", advice))?;
        // The usual case needs no copy.
        let bytes = match String::from_utf8(bytes) {
            Ok(text) if encoding == UTF_8 => return Ok(Self::from_text(name, text)),
            Ok(text) => text.into_bytes(),
            Err(error) => error.into_bytes(),
        };
        let (text, encoding, malformed) = encoding.decode(&bytes);
        let source = Self::from_text(name, Cow::into_owned(text));
        if malformed {
            let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return Err(source.error(at..at + 1, format!("this is not {} text", encoding.name()), advice));
        }
        Ok(source)
    }

    pub fn from_text(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
        Self { name: name.into(), text }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// An error at these bytes of the text. `help` is the next step.
    pub fn error(&self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        Diagnostic::new(&self.name, &message.into(), &help.into()).at(&self.text, span)
    }

    /// An error in the grammar. An empty `span` stands for `end`: "the end of the line".
    pub(crate) fn unexpected(&self, span: Span, expected: &str, end: &str, help: &str) -> Diagnostic {
        let found = if span.is_empty() { end.to_owned() } else { format!("`{}`", &self.text[span.clone()]) };
        self.error(span, format!("expected {expected}, found {found}"), help)
    }

    pub fn content(&self) -> Content {
        let has_properties = if self.is_xml() {
            Cursor::new(self).root().is_ok_and(|root| root.name == "property-set")
        } else {
            // A failed export leaves a blank file, which must not pass for one with no properties.
            !self.is_blank() && Syntax::of(self).is_none() && foreign::in_text(self).is_none()
        };
        if has_properties { Content::Properties } else { Content::Net }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    pub(crate) fn is_xml(&self) -> bool {
        let text = self.text.trim_start();
        // `<>` opens a formula.
        text.starts_with('<') && !text.starts_with("<>")
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_at_most(&file, file.metadata()?.len())
}

/// The `expected` length of a pipe or a device is zero.
fn read_at_most(stream: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= LARGEST_FILE {
        bytes.try_reserve_exact(expected as usize)?;
        if stream.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 <= LARGEST_FILE {
            return Ok(bytes);
        }
    }
    Err(io::ErrorKind::FileTooLarge.into())
}

/// `None` if the declared encoding is unknown.
fn encoding_of(bytes: &[u8]) -> Option<&'static Encoding> {
    match detect_encoding(bytes) {
        Some(DetectedEncoding::AsciiCompatible) | None => {}
        Some(detected) => return Some(detected.encoding()),
    }
    match quick_xml::Reader::from_reader(bytes.trim_ascii_start()).read_event() {
        // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        Ok(Event::Decl(declaration)) if declaration.encoding().is_some() => {
            declaration.encoder().map(Encoding::output_encoding)
        }
        _ => Some(UTF_8),
    }
}
