//! What the user must be told about a file: its faults, and what was left out in reading it.

use crate::{Diagnostic, Extension, Reader, Result, Source, Span};

/// Each error costs a pass over the text, and nobody reads more.
const MOST_ERRORS: usize = 50;

pub struct Notes<'s> {
    pub source: &'s Source,
    pub reader: &'s Reader,
    pub errors: Vec<Diagnostic>,
    pub assumptions: Vec<String>,
    /// The names that `-D` may set.
    pub parameters: Vec<String>,
    extensions: Vec<Extension>,
}

impl<'s> Notes<'s> {
    pub fn new(source: &'s Source, reader: &'s Reader) -> Self {
        let (errors, assumptions, parameters, extensions) = Default::default();
        Self { source, reader, errors, assumptions, parameters, extensions }
    }

    pub fn fault(&mut self, error: Diagnostic) {
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    /// The value, or else a note of the error.
    pub fn accept<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.fault(error)).ok()
    }

    /// Whether to stop looking for errors.
    pub fn is_full(&self) -> bool {
        self.errors.len() >= MOST_ERRORS
    }

    pub fn assume(&mut self, clause: &str) {
        if !self.assumptions.iter().any(|each| each == clause) {
            self.assumptions.push(clause.to_owned());
        }
    }

    /// See [`Reader::leave_out`]. Only the first use of an extension is reported.
    pub fn leave_out(&mut self, extension: Extension, what: &str, span: Span) {
        if !self.extensions.contains(&extension) {
            self.extensions.push(extension);
            match self.reader.leave_out(extension, what, self.source, span) {
                Ok(clause) => self.assume(&clause),
                Err(error) => self.fault(error),
            }
        }
    }
}
