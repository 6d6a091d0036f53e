//! A net of any kind.

use serde::{Deserialize, Serialize};

use crate::{Firing, PlaceId, PtNet, Query, Rejection, Replayed, Value, Witness, evidence};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Net {
    Pt(PtNet),
}

/// What a net may have beyond weighted arcs. Each technique declares those that it is sound for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NetFeature {
    Colours,
    ReadArcs,
    InhibitorArcs,
    ResetArcs,
    Capacities,
}

impl NetFeature {
    pub const ALL: [Self; 5] =
        [Self::Colours, Self::ReadArcs, Self::InhibitorArcs, Self::ResetArcs, Self::Capacities];
    /// Everything that a P/T net can have.
    pub const EVERY_ARC: &[Self] = &[Self::ReadArcs, Self::InhibitorArcs, Self::ResetArcs, Self::Capacities];
}

impl Net {
    pub fn as_pt(&self) -> Option<&PtNet> {
        match self {
            Self::Pt(net) => Some(net),
        }
    }

    pub fn place_count(&self) -> usize {
        match self {
            Self::Pt(net) => net.places.len(),
        }
    }

    pub fn transition_count(&self) -> usize {
        match self {
            Self::Pt(net) => net.transitions.len(),
        }
    }

    pub fn has(&self, feature: NetFeature) -> bool {
        match self {
            Self::Pt(net) => net.has(feature),
        }
    }

    /// Replays `witness` from the initial marking, and finds what it shows about `query`.
    pub fn replay(&self, query: &Query, witness: &Witness) -> Result<Replayed, Rejection> {
        match self {
            Self::Pt(net) => evidence::replay(net, query, witness),
        }
    }

    /// Each variable of the firing with its value, in the user's words.
    pub fn show_binding(&self, _firing: &Firing) -> Vec<(String, String)> {
        match self {
            Self::Pt(_) => Vec::new(),
        }
    }

    /// A colour of the place in the user's words; `None` where the place has plain tokens.
    pub fn show_colour(&self, _place: PlaceId, _colour: &Value) -> Option<String> {
        match self {
            Self::Pt(_) => None,
        }
    }
}
