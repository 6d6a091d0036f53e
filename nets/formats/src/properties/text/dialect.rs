//! Whose formulas a text holds. The tools share most of their syntax, but not how far an operator reaches.

use std::path::Path;

use super::tokens::{Infix, Name, Token, is_infix_word, keyword, symbol};
use super::vocabulary::Vocabulary;
use crate::Source;
use crate::properties::linear::Comparison;
use crate::text_nets::lola_words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Own,
    Lola,
    /// LoLA's syntax, in a text that does not say so: what tools disagree on is still refused.
    LikeLola,
    Tapaal,
}

impl Dialect {
    /// The two ways to read a text, the likelier first. Its name matters only where both fit.
    pub fn candidates(source: &Source) -> [Self; 2] {
        let text = source.text();
        let first_word = lola_words::word(&text[lola_words::skip_blanks(text, 0)..]);
        let extension = Path::new(source.name()).extension().unwrap_or_default();
        let is_lola = opens_task(first_word)
            || text.trim_start().starts_with('{')
            || ["formula", "task"].iter().any(|usual| extension.eq_ignore_ascii_case(usual));
        if is_lola { [Self::Lola, Self::Own] } else { [Self::Own, Self::LikeLola] }
    }

    pub fn is_lola(self) -> bool {
        matches!(self, Self::Lola | Self::LikeLola)
    }

    /// Whether the writer of `AG a or b` may have meant either bracketing.
    pub fn is_open_to_doubt(self) -> bool {
        matches!(self, Self::Own | Self::LikeLola)
    }

    /// Whether this prefix operator reaches over the Boolean operators that follow.
    pub fn covers_all(self, operator: &str) -> bool {
        matches!(operator, "REACHABLE" | "INVARIANT" | "IMPOSSIBLE")
            || self == Self::Tapaal
                && keyword(operator).or_else(|| symbol(operator)) != Some(Token::Prefix("!"))
    }
}

pub fn opens_task(word: &str) -> bool {
    matches!(word, "FORMULA" | "ANALYSE")
}

/// The token that `rest` starts with, and its length. For LoLA only spaces and a few marks end a word, so
/// `p>0` is a name.
pub fn lola_token<'s>(rest: &'s str, dialect: Dialect, vocabulary: &Vocabulary) -> (Token<'s>, usize) {
    let mut word = lola_words::word(rest);
    // The first LoLA wrote `EXPATH [a UNTIL b]`.
    if !vocabulary.declares(word) {
        word = if word.starts_with('[') { "" } else { word.trim_end_matches(']') };
    }
    let is_number = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let name = Token::Name(Name { text: word.into(), id_only: false });
    let token = match word {
        "" => {
            return rest
                .chars()
                .next()
                .map_or((Token::End, 0), |mark| (Token::Punctuation(mark), mark.len_utf8()));
        }
        "#" | "<>" => Token::Infix(Infix::Compare(Comparison::Unequal)),
        "<->" | "->" | "=" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" => symbol(word).unwrap_or(name),
        "MAX" => Token::Bound,
        _ if is_number(word) => Token::Number(word),
        _ if word.strip_prefix('-').is_some_and(is_number) => return (Token::Infix(Infix::Minus), 1),
        _ if word.contains(char::is_lowercase) => name,
        _ if dialect == Dialect::Lola && vocabulary.is_place(word) && !opens_operand(&rest[word.len()..]) => {
            name
        }
        _ => keyword(word).unwrap_or(name),
    };
    (token, word.len())
}

/// Tells the operator in `A p > 0` from the place in `A > 0`.
fn opens_operand(text: &str) -> bool {
    let next = &text[lola_words::skip_blanks(text, 0)..];
    let word = lola_words::word(next);
    next.starts_with('(') || !(word.is_empty() || word == "#" || word == "<>" || is_infix_word(word))
}
