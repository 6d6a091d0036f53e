//! Every engine against the reference checker, a module for each technique.

mod automaton;
mod coloured_reductions;
mod colours;
mod coverability;
mod ctl;
mod data;
mod direct;
mod equation;
mod explicit_temporal;
mod harness;
mod instances;
mod linear;
mod ltl;
mod polyhedral;
mod prefix;
mod reduce;
mod reference;
mod rewrite;
mod sat;
mod search;
mod structure;
mod subquestions;
mod symbolic;
mod symmetries;
mod walk;
mod word_parallel;
