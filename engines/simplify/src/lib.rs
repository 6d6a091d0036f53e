//! Engines that derive an easier task: by unfolding, reducing, or rewriting formulas.

mod colours;
mod reduce;
mod rewrite;

use petrace_contract::Engine;

pub use colours::{Export, unfold_for_export};
pub use reduce::{Class, Firings, RULES, Rule, reduce_by};

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    [colours::ENGINES, &[rewrite::ENGINE, rewrite::ask::ENGINE, reduce::ENGINE]].concat()
}
