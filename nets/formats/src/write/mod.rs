//! Writers of nets.
