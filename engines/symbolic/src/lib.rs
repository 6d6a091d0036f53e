//! Engines that hold sets of markings in decision diagrams.

use petrace_contract::Engine;

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    Vec::new()
}
