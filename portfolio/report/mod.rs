//! One self-contained page about a check.

use crate::Checked;

/// The page, for one net or several.
pub(crate) fn html(_checks: &[Checked]) -> String {
    String::new()
}

/// The same page in a narrow layout, for an editor's side panel.
pub(crate) fn panel(checked: &Checked) -> String {
    html(std::slice::from_ref(checked))
}
