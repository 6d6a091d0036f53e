//! Errors and findings, each on the text that it concerns.

use gen_lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location, Range,
};
use itertools::Itertools;
use petrace_formats::Node;

use super::check::Finding;
use super::document::Document;
use super::project::{Side, Texts, View};
use super::wording::{details, trace_lines};
use crate::health::{BOUNDED, NO_DEADLOCK, QUASI_LIVE, SOUND};
use crate::{InputError, Outcome, Severity, Verdict};

/// Of the errors in a text, and of the nodes of one finding.
const MOST_MARKED: usize = 100;

pub(super) fn of(View { project, document, side }: View) -> Vec<Diagnostic> {
    let texts = &project.texts;
    let check = project.current_check();
    let errors = texts.revision.errors.iter().take(MOST_MARKED).cloned().map(InputError::from);
    let errors = errors.chain(check.and_then(|check| check.refusal.clone()));
    let (own, siblings): (Vec<_>, Vec<_>) =
        errors.map(|each| error(texts, &each)).partition(|(location, _)| location.uri == document.uri);

    let mut all = own.into_iter().map(|(_, diagnostic)| diagnostic).collect_vec();
    if let Some((location, _)) = siblings.into_iter().next() {
        let other = if side == Side::Net { "its properties have" } else { "the net has" };
        let mut notice = notice(document, format!("Not checked while {other} errors."));
        notice.related_information = Some(vec![related(location, "the first error".to_owned())]);
        all.push(notice);
    }
    let findings = check.iter().flat_map(|check| check.findings()).flat_map(|each| finding(texts, each));
    all.extend(
        findings.filter(|(location, _)| location.uri == document.uri).map(|(_, diagnostic)| diagnostic),
    );
    all
}

pub(super) fn of_lone_properties(document: &Document) -> Vec<Diagnostic> {
    let message = "Not checked: there is no net of the same name beside this file.";
    vec![notice(document, message.to_owned())]
}

fn diagnostic(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    let source = Some("petrace".to_owned());
    Diagnostic { range, severity: Some(severity), source, message: message.into(), ..Diagnostic::default() }
}

fn notice(document: &Document, message: String) -> Diagnostic {
    diagnostic(document.range(&document.rest_of_line(0)), DiagnosticSeverity::Information, message)
}

fn related(location: Location, message: String) -> DiagnosticRelatedInformation {
    DiagnosticRelatedInformation { location, message }
}

fn error(texts: &Texts, error: &InputError) -> (Location, Diagnostic) {
    let document = texts.document_named(error.file().unwrap_or_default());
    let span = error.diagnostic().and_then(|diagnostic| diagnostic.span());
    let location = document.location(&span.unwrap_or_else(|| document.rest_of_line(0)));
    let message = [error.message(), error.help()].into_iter().filter(|part| !part.is_empty()).join("\n");
    let diagnostic = diagnostic(location.range, DiagnosticSeverity::Error, message);
    (location, diagnostic)
}

/// A fault of the net is a warning, which sets it apart from a text that cannot be read.
fn finding(texts: &Texts, Finding { outcome, property }: &Finding) -> Vec<(Location, Diagnostic)> {
    let is_among = |names: &[&str]| {
        outcome.is_finding && outcome.verdict == Verdict::False && names.contains(&&*outcome.name)
    };
    let severity = match outcome.severity {
        Severity::Failure => DiagnosticSeverity::Warning,
        Severity::Undecided => DiagnosticSeverity::Information,
        // A failure that the user has allowed.
        Severity::Information if is_among(&[NO_DEADLOCK, BOUNDED, QUASI_LIVE, SOUND]) => {
            DiagnosticSeverity::Information
        }
        Severity::Information | Severity::Fine => return Vec::new(),
    };
    let subjects =
        outcome.subjects.iter().take(MOST_MARKED).filter_map(|&node| texts.home(node)).collect_vec();
    // A query that cannot be read has no number. Its position is part of the meaning, and so still holds.
    let site =
        property.and_then(|number| Some(texts.revision.sites().nth(number)?.1)).or(outcome.site.as_ref());
    let marked = match site {
        Some(site) => vec![texts.locate(site)],
        None if subjects.is_empty() || outcome.verdict == Verdict::Unknown => vec![texts.top()],
        None if is_among(&[BOUNDED, QUASI_LIVE]) => subjects,
        // It is one fault, however many nodes have a part in it.
        None => subjects[..1].to_vec(),
    };

    let message = [outcome.summary.clone()].into_iter().chain(details(outcome)).join("\n");
    let mark = |location: Location| {
        let diagnostic = Diagnostic {
            code: Some(Code::String(outcome.name.clone())),
            tags: is_among(&[QUASI_LIVE]).then(|| vec![DiagnosticTag::Unnecessary]),
            related_information: steps(texts, outcome, &location),
            ..diagnostic(location.range, severity, message.clone())
        };
        (location, diagnostic)
    };
    marked.into_iter().map(mark).collect()
}

/// The trace, each step on its transition.
fn steps(
    texts: &Texts,
    outcome: &Outcome,
    otherwise: &Location,
) -> Option<Vec<DiagnosticRelatedInformation>> {
    let labels = &texts.revision.model.names.transitions;
    let home = |id: &str| texts.home(Node::Transition(labels.position(|label| label.id == id)?));
    let lines = trace_lines(outcome.trace.as_ref()?).into_iter();
    Some(
        lines
            .map(|line| {
                related(line.transition.and_then(home).unwrap_or_else(|| otherwise.clone()), line.text)
            })
            .collect(),
    )
}
