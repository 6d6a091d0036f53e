//! Engines that visit markings one at a time.
//!
//! They are made of three exchangeable parts. A [`Semantics`] moves from state to state. A store numbers
//! the states seen, and a [`StateSpace`] joins the two into a graph. A [`Procedure`] is written once against
//! those, and [`dispatch`] runs it on the semantics that the net needs.

mod agenda;
mod coloured;
mod coverability;
mod data;
mod dispatch;
mod pt;
mod reference;
mod search;
mod semantics;
mod space;
mod store;
mod stubborn;
mod temporal;
mod tours;
mod walk;
mod word_parallel;

use petrace_contract::Engine;

pub use dispatch::{Procedure, dispatch};
pub use semantics::{ConditionId, CounterId, Part, Semantics, Undo, Unfiring};
pub use space::{Edge, StateSpace};
pub use store::{StateId, Word};
pub use stubborn::{Purpose, StubbornSet};

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    [
        &[walk::ENGINE, search::ENGINE, pt::symmetric::ENGINE, word_parallel::ENGINE, coverability::ENGINE],
        temporal::ENGINES,
    ]
    .concat()
}
