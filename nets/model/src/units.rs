//! Nested units (Garavel's NUPN): a tree of sequential components, as declared by the net's author.

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use crate::{PlaceId, UnitId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    pub places: Vec<PlaceId>,
    pub subunits: Vec<UnitId>,
}

/// A tree of units, in which no place occurs twice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Units {
    pub units: IndexVec<UnitId, Unit>,
    pub root: UnitId,
    /// The author's claim that each chain from the root to a leaf holds at most one token. Only a hint.
    pub declared_safe: bool,
}
