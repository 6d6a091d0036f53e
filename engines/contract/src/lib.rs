//! What an engine is given, and what it sends back.
//!
//! An [`Engine`] describes itself as data, and is run on one [`Task`] within a [`Session`], through which
//! it reports [`Finding`]s and hears [`News`]. It knows nothing of processes or of other engines.

mod derivation;
mod engine;
mod finding;
mod knowledge;
mod lift;
mod options;
mod session;
mod task;

pub use derivation::{Carry, Derivation, DerivedQuestion};
pub use engine::{Engine, Role, Stop, Technique};
pub use finding::{Answer, Evidence, Finding, Hint, News, Proof};
pub use knowledge::{Fact, Knowledge};
pub use lift::{
    Agglomeration, Bindings, Blocks, Epilogue, Instance, Lift, Recipe, RecipeId, Reduction, Substitution,
    Unfolding,
};
pub use options::{OptionKind, OptionSpec, OptionValue, Options};
pub use session::{Link, Session, Settings, Solo};
pub use task::Task;
