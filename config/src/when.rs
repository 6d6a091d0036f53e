//! What a rule may ask of a net.

use serde::{Deserialize, Serialize};

/// Every test that is given must pass.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct When {
    pub coloured: Option<bool>,
    /// Coloured, with more than a symmetric net can say.
    pub data: Option<bool>,
    /// A reference net.
    pub references: Option<bool>,
    /// Declared or proved to hold at most one token in each place.
    pub safe: Option<bool>,
    /// The net over-approximates the user's, so that only proofs carry back.
    pub abstraction: Option<bool>,
    pub concurrency: Option<Concurrency>,
    pub class: Option<NetClass>,
    pub places: Limits,
    pub transitions: Limits,
    pub arcs: Limits,
    /// In the initial marking.
    pub tokens: Limits,
    pub largest_weight: Limits,
    /// Places and transitions after unfolding, as estimated.
    pub unfolded_nodes: Limits,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Limits {
    pub at_least: Option<f64>,
    pub at_most: Option<f64>,
}

impl Limits {
    pub fn admit(self, value: f64) -> bool {
        self.at_least.is_none_or(|least| value >= least) && self.at_most.is_none_or(|most| value <= most)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Concurrency {
    Low,
    Medium,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NetClass {
    Ordinary,
    StateMachine,
    MarkedGraph,
    FreeChoice,
    Conservative,
    Workflow,
}
