//! Pictures of nets.
