//! Readers of Petri nets and properties, with source positions.
