//! Which refinements are used.

use petrace_contract::{OptionKind, OptionSpec, Options};

const fn refinement(name: &'static str, summary: &'static str) -> OptionSpec {
    OptionSpec { name, summary, kind: OptionKind::Flag { default: true } }
}

const TRAPS: OptionSpec = refinement("traps", "require that marked traps stay marked");
const CAUSALITY: OptionSpec = refinement("causality", "require a cause for each firing, read arcs included");
const INTEGERS: OptionSpec = refinement("integers", "branch and cut until solutions are whole");
const INDUCTION: OptionSpec = refinement("induction", "require a last step that makes the goal true");
const DETOURS: OptionSpec = refinement("detours", "try other solutions when one does not fire");

#[derive(Clone, Copy)]
pub struct Refinements {
    pub traps: bool,
    pub causality: bool,
    pub integers: bool,
    pub induction: bool,
    pub detours: bool,
}

impl Refinements {
    pub const OPTIONS: &[OptionSpec] = &[TRAPS, CAUSALITY, INTEGERS, INDUCTION, DETOURS];
    pub const FOR_PROOFS: Self =
        Self { traps: true, causality: true, integers: true, induction: true, detours: false };

    pub fn chosen_by(options: &Options) -> Self {
        Self {
            traps: options.flag(&TRAPS),
            causality: options.flag(&CAUSALITY),
            integers: options.flag(&INTEGERS),
            induction: options.flag(&INDUCTION),
            detours: options.flag(&DETOURS),
        }
    }
}
