//! Results as JUnit XML: a suite for each net, and a case for each outcome. What is undecided counts as skipped.

use itertools::Itertools;
use quick_xml::escape::escape;

use super::prose::{self, harmless};
use crate::{Checked, InputError, Outcome, Severity};

pub(super) fn suites(checks: &[Checked], errors: &[InputError]) -> String {
    let suites = checks.iter().map(suite).chain(errors.iter().map(refusal)).join("");
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"petrace\">\n{suites}</testsuites>"
    )
}

fn suite(Checked { problem, outcomes, .. }: &Checked) -> String {
    let count = |severity| outcomes.iter().filter(|outcome| outcome.severity == severity).count();
    let (failures, skipped) = (count(Severity::Failure), count(Severity::Undecided));
    let seconds = outcomes.iter().map(|outcome| outcome.seconds).fold(0.0, f64::max);
    format!(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\" time=\"{seconds:.3}\">\n{}  </testsuite>\n",
        text(problem.source.name()),
        outcomes.len(),
        outcomes.iter().map(case).join(""),
    )
}

fn case(outcome: &Outcome) -> String {
    let summary = text(&outcome.summary);
    let all = std::iter::once(summary.clone())
        .chain(prose::details(outcome).iter().map(|line| text(line)))
        .join("\n");
    let body = match outcome.severity {
        Severity::Failure => format!("<failure message=\"{summary}\">{all}</failure>"),
        Severity::Undecided => format!("<skipped message=\"{summary}\">{all}</skipped>"),
        Severity::Information | Severity::Fine => format!("<system-out>{all}</system-out>"),
    };
    let (name, file) = (text(&outcome.name), text(&outcome.file));
    format!(
        "    <testcase name=\"{name}\" classname=\"{file}\" time=\"{:.3}\">{body}</testcase>\n",
        outcome.seconds
    )
}

fn refusal(error: &InputError) -> String {
    let (file, message) = (text(error.file().unwrap_or("petrace")), text(error.message()));
    let all = error.to_string().lines().map(text).join("\n");
    format!(
        "  <testsuite name=\"{file}\" tests=\"1\" failures=\"0\" errors=\"1\" skipped=\"0\">\n    \
         <testcase name=\"input\" classname=\"{file}\"><error message=\"{message}\">{all}</error></testcase>\n  </testsuite>\n"
    )
}

/// XML has no way to write most control characters, so they are spelt out first.
fn text(plain: &str) -> String {
    escape(harmless(plain)).into_owned()
}
