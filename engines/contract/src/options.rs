//! The options that a profile may give an engine.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug)]
pub struct OptionSpec {
    pub name: &'static str,
    pub summary: &'static str,
    pub kind: OptionKind,
}

#[derive(Clone, Copy, Debug)]
pub enum OptionKind {
    Flag {
        default: bool,
    },
    Number {
        default: u64,
    },
    /// One of these words; the first is the default.
    Choice(&'static [&'static str]),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OptionValue {
    Flag(bool),
    Number(u64),
    Choice(String),
}

/// The options that were set, by name. The others have their defaults.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options(pub BTreeMap<String, OptionValue>);

impl Options {
    pub fn with(mut self, name: &str, value: impl Into<OptionValue>) -> Self {
        self.0.insert(name.to_owned(), value.into());
        self
    }

    pub fn flag(&self, option: &OptionSpec) -> bool {
        match self.0.get(option.name) {
            Some(OptionValue::Flag(value)) => *value,
            _ => matches!(option.kind, OptionKind::Flag { default: true }),
        }
    }

    pub fn number(&self, option: &OptionSpec) -> u64 {
        match (self.0.get(option.name), option.kind) {
            (Some(&OptionValue::Number(value)), _) | (_, OptionKind::Number { default: value }) => value,
            _ => 0,
        }
    }

    pub fn choice(&self, option: &OptionSpec) -> &'static str {
        let OptionKind::Choice(words) = option.kind else { return "" };
        let chosen = |word: &&&str| self.0.get(option.name) == Some(&OptionValue::from(**word));
        words.iter().find(chosen).or(words.first()).copied().unwrap_or_default()
    }
}

impl From<bool> for OptionValue {
    fn from(value: bool) -> Self {
        Self::Flag(value)
    }
}

impl From<u64> for OptionValue {
    fn from(value: u64) -> Self {
        Self::Number(value)
    }
}

impl From<&str> for OptionValue {
    fn from(value: &str) -> Self {
        Self::Choice(value.to_owned())
    }
}

impl fmt::Display for OptionValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flag(value) => value.fmt(out),
            Self::Number(value) => value.fmt(out),
            Self::Choice(value) => value.fmt(out),
        }
    }
}
