//! Every engine that a profile can enter. Nothing else in the portfolio names a family.

use petrace_contract::Engine;

pub(crate) fn engines() -> Vec<Engine> {
    [
        petrace_simplify::engines(),
        petrace_explicit::engines(),
        petrace_symbolic::engines(),
        petrace_equation::engines(),
        petrace_sat::engines(),
        petrace_prefix::engines(),
    ]
    .concat()
}
