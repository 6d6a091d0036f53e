//! A naive reference checker, and generators of nets and formulas.

pub mod coloured;
