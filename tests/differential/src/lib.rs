//! Holds every engine against the reference checker.
