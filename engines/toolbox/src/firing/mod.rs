//! Fast firing of P/T nets: a step costs about what its transition touches, whatever the size of the net.
//!
//! Compile the net once into a [`CompiledNet`], then play on it with a [`Game`], which keeps the enabled
//! transitions and the conditions of its [`Monitor`] up to date.

mod distance;
mod enabling;
mod game;
mod monitor;
mod net;
mod rows;

pub use game::Game;
pub use monitor::{ConditionId, CounterId, Gate, GateId, Monitor, Quantity};
pub use net::{CompiledNet, Effect, Guard};
pub use rows::Rows;
