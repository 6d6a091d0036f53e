//! The user's files, and what can be wrong with them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use petrace_formats::{Content, Diagnostic, Source};

/// A net, a file of properties or a profile, not yet parsed.
#[derive(Clone)]
pub struct Input(pub(crate) Arc<Source>);

impl Input {
    /// Reads and decodes a file, which may be in gzip. A contest instance's folder or archive stands for its
    /// `model.pnml`, and `-` for the standard input.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, InputError> {
        Ok(Self(Source::read(path.as_ref())?.into()))
    }

    /// Text that is in no file. `name` stands for the file in messages.
    pub fn text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self(Source::from_text(name, text).into())
    }

    pub(crate) fn name(&self) -> &str {
        self.0.name()
    }

    pub(crate) fn is_net(&self) -> bool {
        matches!(self.0.content(), Content::Net)
    }
}

/// Bad input or bad usage. It displays with the source line and the next step.
#[derive(Clone, Debug)]
pub struct InputError(Cause);

#[derive(Clone, Debug)]
enum Cause {
    InFile(Diagnostic),
    Usage { message: String, help: String },
}

impl InputError {
    pub(crate) fn usage(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self(Cause::Usage { message: message.into(), help: help.into() })
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        match &self.0 {
            Cause::InFile(diagnostic) => diagnostic.message(),
            Cause::Usage { message, .. } => message,
        }
    }

    /// The next step.
    pub fn help(&self) -> &str {
        match &self.0 {
            Cause::InFile(diagnostic) => diagnostic.help(),
            Cause::Usage { help, .. } => help,
        }
    }

    /// The file at fault, if one is.
    pub fn file(&self) -> Option<&str> {
        self.diagnostic().map(Diagnostic::file)
    }

    /// Counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.diagnostic()?.line()
    }

    /// Counted from 1, in characters.
    pub fn column(&self) -> Option<usize> {
        self.diagnostic()?.column()
    }

    pub(crate) fn diagnostic(&self) -> Option<&Diagnostic> {
        match &self.0 {
            Cause::InFile(diagnostic) => Some(diagnostic),
            Cause::Usage { .. } => None,
        }
    }
}

#[doc(hidden)]
impl From<Diagnostic> for InputError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Cause::InFile(diagnostic))
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Cause::InFile(diagnostic) => diagnostic.fmt(out),
            Cause::Usage { message, help } => write!(out, "error: {message}\n  help: {help}"),
        }
    }
}

impl std::error::Error for InputError {}
