//! Explicit procedures for what a single marking cannot settle: CTL, LTL, liveness and reversibility.

mod compass;
mod ctl;
mod graph;
mod groups;
mod homing;
mod label;
mod ltl;
mod manner;
mod orbits;
mod order;
mod propositions;
mod run;
mod shortest_path;
mod table;
mod terminal_components;
mod turns;

use petrace_contract::{Engine, Role, Technique};
use petrace_model::{NetFeature, QueryKind};

use crate::dispatch;
use crate::search::SYMMETRY;
use crate::store::{DEPTH, STORE};

const LABEL: Engine = Engine {
    name: "label",
    family: "explicit",
    summary: "stores the whole reachability graph, and labels it for every question",
    role: Role::Solver,
    questions: &[QueryKind::Ctl, QueryKind::Live, QueryKind::Reversible],
    accepts: &NetFeature::ALL,
    requires: &[],
    options: &[SYMMETRY, STORE, DEPTH],
    cores: 1,
    techniques: &[Technique::Explicit, Technique::StateCompression],
    run: dispatch::<label::Label>,
};

pub const ENGINES: &[Engine] = &[
    Engine {
        name: "ctl",
        summary: "checks CTL on the fly, visiting only the markings that the verdict depends on",
        questions: &[QueryKind::Ctl],
        options: &[ctl::ORDER, ctl::STUBBORN, ctl::FORESIGHT, SYMMETRY, STORE, DEPTH],
        run: dispatch::<ctl::OnTheFly>,
        ..LABEL
    },
    LABEL,
    Engine {
        name: "ltl",
        summary: "searches the product with an automaton for a fair run that violates an LTL formula",
        questions: &[QueryKind::Ltl, QueryKind::FairLtl],
        options: &[ltl::RESTARTS, ltl::STUBBORN, SYMMETRY, STORE, DEPTH],
        run: dispatch::<ltl::Emptiness>,
        ..LABEL
    },
    Engine {
        name: "lasso",
        summary: "refutes LTL formulas by random runs that an automaton guides",
        questions: &[QueryKind::Ltl],
        options: &[],
        techniques: &[Technique::Explicit, Technique::RandomWalk],
        run: dispatch::<ltl::RandomLassos>,
        ..LABEL
    },
    Engine {
        name: "components",
        summary: "decides liveness and reversibility on the fly, by terminal components",
        questions: &[QueryKind::Live, QueryKind::Reversible],
        options: &[terminal_components::SHUFFLE, SYMMETRY, STORE, DEPTH],
        run: dispatch::<terminal_components::OnTheFly>,
        ..LABEL
    },
];
