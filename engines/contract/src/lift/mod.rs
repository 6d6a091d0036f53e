//! Turning a run of a derived net into a run of its parent.
//!
//! A lift need not be trusted: the referee replays whatever comes out of it.

mod agglomeration;
mod merged;
mod reduction;
mod substitution;
mod unfolding;

use petrace_model::{Net, Rejection, Witness};
use serde::{Deserialize, Serialize};

pub use agglomeration::{Agglomeration, Epilogue};
pub use merged::Blocks;
pub use reduction::{Recipe, RecipeId, Reduction};
pub use substitution::{Instance, Substitution};
pub use unfolding::{Bindings, Unfolding};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Lift {
    /// The two nets have the same transitions.
    Identity,
    /// The derived net has runs that the parent lacks, so no witness carries back.
    Impossible,
    /// The derived net is the unfolding of its coloured parent.
    Unfolding(Unfolding),
    /// The derived net is a structural reduction of its coloured parent, or the unfolding of one with data.
    Substitution(Substitution),
    /// Likewise, but both nets have data.
    Agglomeration(Agglomeration),
    /// The derived net is a structural reduction of the parent.
    Reduction(Box<Reduction>),
}

impl Lift {
    /// The parent's witness, or `None` if this run does not carry back.
    pub fn apply(&self, parent: &Net, witness: Witness) -> Result<Option<Witness>, Rejection> {
        match self {
            Self::Identity => Ok(Some(witness)),
            Self::Impossible => Ok(None),
            Self::Unfolding(unfolding) => unfolding.lift(parent, witness),
            Self::Substitution(substitution) => substitution.lift(parent, witness),
            Self::Agglomeration(agglomeration) => agglomeration.lift(parent, witness),
            Self::Reduction(reduction) => reduction.lift(parent, witness),
        }
    }
}
