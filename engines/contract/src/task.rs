//! The unit of work.

use std::sync::Arc;

use petrace_model::{Net, PtNet, Question};
use serde::{Deserialize, Serialize};

use crate::{Fact, Stop};

/// A net with its open questions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub net: Arc<Net>,
    /// Only of the kinds that the engine declares.
    pub questions: Vec<Question>,
    /// What is known of the net so far. Engines read it through [`crate::Session::knowledge`].
    pub facts: Vec<Fact>,
}

impl Task {
    pub fn pt_net(&self) -> Result<&PtNet, Stop> {
        self.net.as_pt().ok_or_else(|| Stop::declined("it needs a P/T net"))
    }
}
