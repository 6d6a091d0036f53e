//! Temporal questions on the graph of orbits (Emerson and Sistla; Clarke, Filkorn and Jha).
//!
//! A symmetry that keeps the net, its initial marking and the questions' atoms is a bisimulation, and maps each
//! binding to one of the same transition. So the graph of orbits has the same CTL, the same LTL under any
//! fairness, and the same terminal components. Its paths become real runs in [`super::run`].

use petrace_contract::{Session, Task, Technique};

use crate::Semantics;
use crate::search::SYMMETRY;

/// The semantics, with one code for each orbit if the options allow it.
pub fn exploited<S: Semantics>(mut semantics: S, task: &Task, session: &mut Session) -> S {
    if session.settings.options.flag(&SYMMETRY) && semantics.exploit_symmetry(&task.questions) {
        session.note_technique(Technique::Symmetries);
    }
    semantics
}
