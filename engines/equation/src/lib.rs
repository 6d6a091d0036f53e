//! Engines that reason about the state equation.

use petrace_contract::Engine;

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    Vec::new()
}
