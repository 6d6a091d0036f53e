//! One self-contained page about a check.

use crate::Checked;

/// The page, for one net or several.
pub(crate) fn html(_checks: &[Checked]) -> String {
    String::new()
}
