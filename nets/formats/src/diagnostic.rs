//! What is wrong with a file, where, and what to do next.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::Span;
use crate::printable::printable;

/// How many bytes of a long line are shown on either side of the start of an error.
const CONTEXT: usize = 60;
const LONGEST_MESSAGE: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Report>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Report {
    file: String,
    message: String,
    help: String,
    location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Location {
    span: Span,
    line: usize,
    column: usize,
    excerpt: String,
    highlight: Span,
}

impl Diagnostic {
    /// An error about a file as a whole.
    pub(crate) fn new(file: &str, message: &str, help: &str) -> Self {
        let (message, help) = (harmless(message), harmless(help));
        Self(Box::new(Report { file: file.to_owned(), message, help, location: None }))
    }

    pub(crate) fn at(mut self, text: &str, span: Span) -> Self {
        self.0.location = Some(Location::new(text, span));
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The next step.
    pub fn help(&self) -> &str {
        &self.0.help
    }

    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// Counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.location.as_ref().map(|location| location.line)
    }

    /// Counted from 1, in characters.
    pub fn column(&self) -> Option<usize> {
        self.0.location.as_ref().map(|location| location.column)
    }

    /// The bytes at fault, in the decoded text.
    pub fn span(&self) -> Option<Span> {
        self.0.location.as_ref().map(|location| location.span.clone())
    }
}

impl Location {
    fn new(text: &str, span: Span) -> Self {
        let start = text.floor_char_boundary(span.start);
        let end = text.ceil_char_boundary(span.end).max(start);
        let (before, after) = text.split_at(start);
        let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let line_end = after.find(['\n', '\r']).map_or(text.len(), |at| start + at);

        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line_start);
        let to = text.ceil_char_boundary(start + CONTEXT).min(line_end);
        let lead = format!("{}{}", ellipsis(from > line_start), harmless(&text[from..start]));
        let marked = harmless(&text[start..end.min(to)]);
        let rest = harmless(&text[end.min(to)..to]);
        let count = |wanted| before.bytes().filter(|&byte| byte == wanted).count();
        Self {
            span: start..end,
            line: 1 + count(b'\n') + count(b'\r') - before.matches("\r\n").count(),
            column: 1 + before[line_start..].chars().count(),
            highlight: lead.len()..lead.len() + marked.len(),
            excerpt: format!("{lead}{marked}{rest}{}", ellipsis(to < line_end)),
        }
    }
}

/// Keeps the user's text from steering or flooding a terminal.
fn harmless(text: &str) -> String {
    let (shown, cut) = text.split_at(text.floor_char_boundary(LONGEST_MESSAGE));
    printable(shown) + ellipsis(!cut.is_empty())
}

fn ellipsis(cut: bool) -> &'static str {
    if cut { "..." } else { "" }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { file, message, help, location } = &*self.0;
        let title = Group::with_title(Level::ERROR.primary_title(message));
        let advice = (!help.is_empty()).then(|| Level::HELP.message(help));
        let render = |group: Group| Renderer::plain().render(&[group.elements(advice.clone())]);
        let file = harmless(file);
        let Some(Location { line, column, excerpt, highlight, .. }) = location else {
            return formatter.write_str(&render(title.element(Origin::path(file))));
        };
        let mark = AnnotationKind::Primary.span(highlight.clone());
        let snippet = Snippet::source(excerpt).path(&file).line_start(*line).annotation(mark);
        // The renderer counts columns in the excerpt, which may start in the middle of the line.
        let origin = |column: usize| format!(":{line}:{column}\n");
        let counted = 1 + excerpt[..highlight.start].chars().count();
        let rendered = render(title.element(snippet));
        let (headline, rest) = rendered.split_once('\n').unwrap_or_default();
        write!(formatter, "{headline}\n{}", rest.replacen(&origin(counted), &origin(*column), 1))
    }
}

impl std::error::Error for Diagnostic {}

/// Advice for a name that is not among `known`: the nearest of them if one is near, or else `otherwise`.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    /// Edit distance is quadratic, and nobody misspells anything longer.
    const LONGEST: usize = 80;
    let wanted = name.to_lowercase();
    let tolerance = name.len().div_ceil(3);
    let nearest = known
        .into_iter()
        .filter(|each| name.len() <= LONGEST && each.len().abs_diff(name.len()) <= tolerance)
        .map(|each| (strsim::osa_distance(&wanted, &each.to_lowercase()), each))
        .filter(|&(distance, _)| distance <= tolerance && distance < name.len())
        .min();
    nearest.map_or_else(|| otherwise.to_owned(), |(_, nearest)| format!("did you mean `{nearest}`?"))
}
