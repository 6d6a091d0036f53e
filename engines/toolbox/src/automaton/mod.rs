//! LTL formulas as automata.
