//! The words and comments that LoLA's nets and formulas share.

pub const KEYWORDS: &[&str] =
    &["PLACE", "SAFE", "MARKING", "TRANSITION", "WEAK", "STRONG", "FAIR", "CONSUME", "PRODUCE"];

pub fn ends_word(character: char) -> bool {
    character.is_whitespace() || ",;:(){}".contains(character)
}

/// The word that `text` starts with; empty at a mark.
pub fn word(text: &str) -> &str {
    &text[..text.find(ends_word).unwrap_or(text.len())]
}

/// The name as it is, if LoLA allows it: there is no way to quote one.
pub fn spell(name: &str) -> Option<String> {
    let is_word = !name.is_empty() && !name.contains(|each: char| ends_word(each) || each.is_control());
    (is_word && !name.starts_with("/*") && !KEYWORDS.contains(&name)).then(|| name.to_owned())
}

/// Where the next word or mark starts, from `position` on. A comment that is never closed counts as one.
pub fn skip_blanks(text: &str, position: usize) -> usize {
    let mut rest = &text[position..];
    loop {
        rest = rest.trim_start();
        let length = match rest.strip_prefix("/*") {
            Some(inside) => inside.find("*/").map(|end| end + "/**/".len()),
            None if rest.starts_with('{') => braced_length(rest),
            None => None,
        };
        match length {
            Some(length) => rest = &rest[length..],
            None => return text.len() - rest.len(),
        }
    }
}

/// A comment ends at its matching brace. Within one line, as in LoLA, the braces need not match.
fn braced_length(text: &str) -> Option<usize> {
    let (mut depth, mut end) = (0_usize, None);
    for (at, mark) in text.match_indices(['{', '}', '\n', '\r']) {
        match mark {
            "}" => (depth, end) = (depth.saturating_sub(1), Some(at + 1)),
            "{" if depth > 0 || end.is_none() => depth += 1,
            _ if end.is_some() => break,
            _ => {}
        }
    }
    end
}
