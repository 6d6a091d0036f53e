//! One self-contained page about a check.
//!
//! The page is a fixed script and style sheet, from `page/`, and the data that they show, as JSON;
//! `page/types.d.ts` describes that. All that takes knowledge of nets is done here: the script only adds and
//! compares token counts.

mod colourings;
mod data;
mod document;
mod findings;
mod formulas;
mod game;
mod pictures;
mod race;
mod runs;
mod vocabulary;

use crate::Checked;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Full,
    /// One narrow column, without the state graph and the race.
    Compact,
}

/// The page, for one net or several.
pub(crate) fn html(checks: &[Checked]) -> String {
    document::page(checks, Layout::Full)
}

/// The same page in a narrow layout, for an editor's side panel.
pub(crate) fn panel(checked: &Checked) -> String {
    document::page(std::slice::from_ref(checked), Layout::Compact)
}
