//! Coloured nets for tests.
