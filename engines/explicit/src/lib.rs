//! Engines that visit markings one at a time.

mod temporal;

use petrace_contract::Engine;

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    temporal::ENGINES.to_vec()
}
