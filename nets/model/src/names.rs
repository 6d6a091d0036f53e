//! The user's words for the nodes of a net. They stay with the reporter: no engine ever sees a name.

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use crate::{PlaceId, TransitionId};

/// A byte offset into the decoded text of a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position(pub usize);

/// How the user's file refers to a node.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    pub id: String,
    pub name: Option<String>,
    pub position: Position,
}

impl Label {
    /// What to call the node when speaking to the user.
    pub fn shown(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.id)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    pub places: IndexVec<PlaceId, Label>,
    pub transitions: IndexVec<TransitionId, Label>,
}
