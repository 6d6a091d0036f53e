//! A text as the client has it, and the way between its positions and the readers' byte offsets.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{Location, Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use petrace_formats::{Source, Span};

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What a position's column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16].into_iter().find(|encoding| encoding.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
        }
    }
}

/// Offsets and spans are those of `source`, which has no byte order mark.
pub(super) struct Document {
    pub uri: Uri,
    /// `None` for a file that is only on disk.
    pub version: Option<i32>,
    pub source: Arc<Source>,
    /// The columns of the byte order mark, if the client's text has one.
    mark_width: usize,
    encoding: Encoding,
    line_starts: Vec<usize>,
    /// The end of each character that has more bytes than columns, with the sum of that surplus so far. A
    /// column is thus found by bisection, even in a file that is one line.
    surpluses: Vec<(usize, usize)>,
}

impl Document {
    pub fn new(uri: Uri, version: Option<i32>, text: &str, encoding: Encoding) -> Self {
        let source = Source::from_text(path_of(&uri).file_name().unwrap_or_default().to_string_lossy(), text);
        let (mark, text) = text.split_at(text.len() - source.text().len());
        let (mut line_starts, mut surpluses, mut surplus) = (vec![0], Vec::new(), 0);
        for (at, character) in text.char_indices() {
            let end = at + character.len_utf8();
            if character == '\n' || (character == '\r' && !text[end..].starts_with('\n')) {
                line_starts.push(end);
            } else if character.len_utf8() > encoding.width(character) {
                surplus += character.len_utf8() - encoding.width(character);
                surpluses.push((end, surplus));
            }
        }
        let mark_width = mark.chars().map(|character| encoding.width(character)).sum();
        Self { uri, version, source: source.into(), mark_width, encoding, line_starts, surpluses }
    }

    /// The next version, with `range`, or else everything, replaced.
    pub fn edited(&self, version: Option<i32>, range: Option<Range>, replacement: &str) -> Self {
        let text = range.map_or_else(
            || replacement.to_owned(),
            |Range { start, end }| {
                let (start, end) = (start.min(end), start.max(end));
                let mark = "\u{feff}".repeat(self.mark_width / self.encoding.width('\u{feff}'));
                let (before, after) = (&self.text()[..self.offset(start)], &self.text()[self.offset(end)..]);
                let mark_if = |stays| if stays { mark.as_str() } else { "" };
                let origin = Position::default();
                [mark_if(start > origin), before, replacement, mark_if(end == origin), after].concat()
            },
        );
        Self::new(self.uri.clone(), version, &text, self.encoding)
    }

    pub fn name(&self) -> &str {
        self.source.name()
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    /// A position past the end of a line or of the text stands for that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.line_starts.get(line as usize) else { return self.text().len() };
        let wanted = (character as usize).saturating_sub(if line == 0 { self.mark_width } else { 0 });
        let mut column = 0;
        let is_there = |character| {
            column += self.encoding.width(character);
            column > wanted || matches!(character, '\r' | '\n')
        };
        self.text()[start..].find(is_there).map_or(self.text().len(), |within| start + within)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text().floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let columns_before = |offset: usize| {
            let earlier = &self.surpluses[..self.surpluses.partition_point(|&(end, _)| end <= offset)];
            offset - earlier.last().map_or(0, |&(_, surplus)| surplus)
        };
        let mark = if line == 0 { self.mark_width } else { 0 };
        let column = mark + columns_before(offset) - columns_before(self.line_starts[line]);
        let narrow = |number| u32::try_from(number).unwrap_or(u32::MAX);
        Position { line: narrow(line), character: narrow(column) }
    }

    pub fn range(&self, span: &Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    pub fn location(&self, span: &Span) -> Location {
        Location { uri: self.uri.clone(), range: self.range(span) }
    }

    /// From the offset to the end of its line.
    pub fn rest_of_line(&self, offset: usize) -> Span {
        let start = self.text().floor_char_boundary(offset);
        start..self.text()[start..].find(['\r', '\n']).map_or(self.text().len(), |length| start + length)
    }
}

/// What tells documents apart, however their URIs are escaped. It is absolute only for a file on this machine.
pub(super) fn path_of(uri: &Uri) -> PathBuf {
    let local = ["file://localhost", "file://", "file:"].iter().find_map(|prefix| uri.0.strip_prefix(prefix));
    OsString::from_vec(percent_decode_str(local.unwrap_or(&uri.0)).collect()).into()
}

pub(super) fn uri_of(path: &Path) -> Uri {
    Uri(format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED_IN_PATHS)))
}
