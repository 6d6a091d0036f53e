//! petrace.
