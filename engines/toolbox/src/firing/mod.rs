//! Fast firing.
