//! The tokens of the property language, in all their spellings.

use std::borrow::Cow;

use super::dialect::Dialect;
use crate::properties::linear::Comparison;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'s> {
    /// Bare or quoted, and not necessarily declared.
    Name(Name<'s>),
    Number(&'s str),
    /// Temporal operators and path quantifiers, outermost first: some of `AEXFG!`.
    Prefix(&'s str),
    Infix(Infix),
    Truth(bool),
    Deadlock,
    Fireable,
    TokensCount,
    Bound,
    Punctuation(char),
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name<'s> {
    pub text: Cow<'s, str>,
    /// Written `@text`.
    pub id_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Infix {
    Iff,
    Implies,
    Or,
    Xor,
    And,
    Until,
    Release,
    Compare(Comparison),
    Plus,
    Minus,
    Times,
}

/// Loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Precedence {
    /// All that a pair of brackets holds.
    Whole,
    Iff,
    Implies,
    Or,
    Xor,
    And,
    Until,
    Comparison,
    Sum,
    Product,
    Operand,
}

impl Infix {
    /// The operator's own precedence, and the loosest that its right operand may have.
    pub fn precedence(self, dialect: Dialect) -> (Precedence, Precedence) {
        match self {
            Self::Until | Self::Release if dialect != Dialect::Own => (Precedence::Whole, Precedence::Whole),
            Self::Implies if dialect.is_lola() => (Precedence::Implies, Precedence::Or),
            Self::Or | Self::Xor if dialect.is_lola() => (Precedence::Or, Precedence::And),
            Self::Iff => (Precedence::Iff, Precedence::Implies),
            Self::Implies => (Precedence::Implies, Precedence::Implies),
            Self::Or => (Precedence::Or, Precedence::Xor),
            Self::Xor => (Precedence::Xor, Precedence::And),
            Self::And => (Precedence::And, Precedence::Until),
            Self::Until | Self::Release => (Precedence::Until, Precedence::Until),
            Self::Compare(_) => (Precedence::Comparison, Precedence::Sum),
            Self::Plus | Self::Minus => (Precedence::Sum, Precedence::Product),
            Self::Times => (Precedence::Product, Precedence::Operand),
        }
    }

    /// The most levels that the operator adds to a formula, once it is written with the basic ones.
    pub fn levels(self) -> usize {
        match self {
            Self::Plus | Self::Minus | Self::Times => 0,
            Self::And | Self::Or | Self::Until => 1,
            Self::Implies => 2,
            Self::Iff | Self::Release | Self::Compare(_) => 3,
            Self::Xor => 4,
        }
    }
}

/// The words worth offering in an editor. [`keyword`] knows their other spellings.
pub const KEYWORDS: &[&str] = &[
    "let",
    "final",
    "allow",
    "dead",
    "unbounded",
    "leftover",
    "weak",
    "strong",
    "fair",
    "version",
    "AG",
    "AF",
    "AX",
    "EG",
    "EF",
    "EX",
    "A",
    "E",
    "G",
    "F",
    "X",
    "U",
    "R",
    "not",
    "and",
    "or",
    "xor",
    "true",
    "false",
    "deadlock",
    "fireable",
    "marking",
    "initial",
    "bound",
    "all",
    "some",
    "instances",
    "one_safe",
    "stable_marking",
    "quasi_live",
    "live",
    "reversible",
    "bounded",
];

/// The most characters in a symbol.
pub const LONGEST_SYMBOL: usize = 3;

pub fn symbol(text: &str) -> Option<Token<'static>> {
    let compare = |comparison| Token::Infix(Infix::Compare(comparison));
    Some(match text {
        "<->" | "<=>" | "↔" => Token::Infix(Infix::Iff),
        "->" | "=>" | "→" => Token::Infix(Infix::Implies),
        "||" | "|" | "\\/" | "∨" => Token::Infix(Infix::Or),
        "&&" | "&" | "/\\" | "∧" => Token::Infix(Infix::And),
        "!" | "~" | "¬" => Token::Prefix("!"),
        "[]" | "□" => Token::Prefix("G"),
        "<>" | "◇" => Token::Prefix("F"),
        "<" => compare(Comparison::Less),
        "<=" | "≤" => compare(Comparison::AtMost),
        "=" | "==" => compare(Comparison::Equal),
        "!=" | "≠" => compare(Comparison::Unequal),
        ">=" | "≥" => compare(Comparison::AtLeast),
        ">" => compare(Comparison::Greater),
        "+" => Token::Infix(Infix::Plus),
        "-" => Token::Infix(Infix::Minus),
        "*" => Token::Infix(Infix::Times),
        _ => return None,
    })
}

pub fn keyword(word: &str) -> Option<Token<'_>> {
    Some(match word {
        "or" | "OR" => Token::Infix(Infix::Or),
        "xor" | "XOR" => Token::Infix(Infix::Xor),
        "and" | "AND" => Token::Infix(Infix::And),
        "U" | "UNTIL" => Token::Infix(Infix::Until),
        "RELEASE" => Token::Infix(Infix::Release),
        "not" | "NOT" => Token::Prefix("!"),
        "ALLPATH" => Token::Prefix("A"),
        "EXPATH" => Token::Prefix("E"),
        "NEXTSTATE" => Token::Prefix("X"),
        "EVENTUALLY" => Token::Prefix("F"),
        "ALWAYS" | "GLOBALLY" => Token::Prefix("G"),
        "REACHABLE" => Token::Prefix("EF"),
        "INVARIANT" => Token::Prefix("AG"),
        "IMPOSSIBLE" => Token::Prefix("AG!"),
        "true" | "TRUE" => Token::Truth(true),
        "false" | "FALSE" => Token::Truth(false),
        "deadlock" | "DEADLOCK" => Token::Deadlock,
        "fireable" | "FIREABLE" | "is-fireable" => Token::Fireable,
        "tokens-count" => Token::TokensCount,
        "bound" | "BOUND" => Token::Bound,
        _ if !word.is_empty() && word.chars().all(|letter| "AEXFG".contains(letter)) => Token::Prefix(word),
        _ => return None,
    })
}

/// Whether the word joins two formulas.
pub fn is_infix_word(word: &str) -> bool {
    word == "R" || matches!(keyword(word).or_else(|| symbol(word)), Some(Token::Infix(_)))
}

/// The word as a name: bare if it can be nothing else, or in quotes. No name runs over a line end.
pub fn spell(word: &str) -> Option<String> {
    let is_bare = word.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && word.chars().all(is_word_character)
        && keyword(word).is_none()
        && !KEYWORDS.iter().chain(&["formula", "max"]).any(|keyword| keyword.eq_ignore_ascii_case(word));
    let quoted = || format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""));
    (!word.contains(['\n', '\r'])).then(|| if is_bare { word.to_owned() } else { quoted() })
}

pub fn is_word_character(character: char) -> bool {
    if character.is_ascii() {
        character.is_ascii_alphanumeric() || "_.'".contains(character)
    } else {
        !character.is_whitespace() && symbol(character.encode_utf8(&mut [0; 4])).is_none()
    }
}
