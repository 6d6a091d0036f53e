//! Each property's verdict, after the property.

use gen_lsp_types::{InlayHint, Range};

use super::project::View;
use super::wording::grounds;
use crate::Verdict;

pub(super) fn within(view: View, wanted: Range) -> Vec<InlayHint> {
    let Some(check) = view.project.current_check() else { return Vec::new() };
    let hint = |(number, _, range): (usize, &str, Range)| {
        let outcome = check.of_property(number);
        let label = match outcome.map(|outcome| &outcome.verdict) {
            None => check.pass.map(|_| "checking…".to_owned())?,
            Some(Verdict::Number(bound)) => format!("= {bound}"),
            Some(verdict) => verdict.to_string(),
        };
        Some(InlayHint {
            position: range.end,
            label: label.into(),
            tooltip: outcome.map(|outcome| grounds(outcome).into()),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            data: None,
        })
    };
    view.properties()
        .filter(|(.., range)| (wanted.start..=wanted.end).contains(&range.end))
        .filter_map(hint)
        .collect()
}
