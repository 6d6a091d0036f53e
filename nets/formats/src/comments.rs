//! Comments as C writes them, which several languages here share.

/// What opens a comment that runs to the end of its line.
pub const SLASHES: &[&str] = &["//"];
pub const SLASHES_OR_HASH: &[&str] = &["//", "#"];

/// The text from its first token on. A `/*` that is never closed is a token.
pub fn skip<'text>(mut text: &'text str, line_openers: &[&str]) -> &'text str {
    loop {
        text = text.trim_start();
        if line_openers.iter().any(|opener| text.starts_with(opener)) {
            text = text.trim_start_matches(|each| !matches!(each, '\n' | '\r'));
        } else if let Some((_, after)) = text.strip_prefix("/*").and_then(|rest| rest.split_once("*/")) {
            text = after;
        } else {
            return text;
        }
    }
}
