//! Numbers that a marking has besides its counts of tokens.

use serde::{Deserialize, Serialize};

use crate::{Condition, PropositionId, TemplateId};

/// A number of a marking that is no sum of token counts. It is never negative, fits in [`crate::Tokens`], and
/// may fall as tokens are added. Only a net with [`crate::NetFeature::Data`] or
/// [`crate::NetFeature::References`] is asked about one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Observer {
    /// One where this proposition of the net holds, and zero elsewhere.
    Proposition(PropositionId),
    /// One where some binding or proposition errs, and zero elsewhere.
    RunTimeError,
    /// How many instances of the template satisfy the condition, each read on its own places and transitions.
    Instances(TemplateId, Condition),
}
