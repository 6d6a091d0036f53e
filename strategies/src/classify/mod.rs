//! The features of a net, in about linear time.

mod classes;
mod concurrency;
mod flow;
mod safety;
mod workflow;

pub use classes::{Breach, breaches};
pub use concurrency::ConcurrencySample;
pub use flow::{Flow, Nodes};
use petrace_config::{NetClass, When};
use petrace_contract::Fact;
use petrace_model::{ColouredNet, Connection, Net, NetFeature, PtNet, ReferenceNet, Tokens};
pub use safety::Safety;
pub use workflow::{Misfit, Workflow};

#[derive(Clone, Debug)]
pub struct Features {
    pub has: Vec<NetFeature>,
    pub safety: Safety,
    pub size: Size,
    /// Places and transitions after unfolding; an upper estimate for a coloured net.
    pub unfolded_nodes: f64,
    /// A coloured net is not sampled; its unfolding is.
    pub concurrency: Option<ConcurrencySample>,
    pub classes: Vec<NetClass>,
    /// Whether the net over-approximates the user's. The race knows this, and sets it.
    pub abstraction: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub places: usize,
    pub transitions: usize,
    pub arcs: usize,
    pub tokens: u128,
    /// Of the P/T arcs; 1 where there are none.
    pub largest_weight: Tokens,
}

pub fn classify(net: &Net) -> Features {
    let has = NetFeature::ALL.into_iter().filter(|&feature| net.has(feature)).collect();
    match net {
        Net::Pt(net) => classify_pt(net, has),
        Net::Coloured(net) => classify_coloured(net, has),
        Net::Reference(net) => classify_reference(net, has),
    }
}

fn classify_pt(net: &PtNet, has: Vec<NetFeature>) -> Features {
    let weights = || net.connections().flat_map(|(_, connection)| arc_weights(connection));
    let size = Size {
        places: net.places.len(),
        transitions: net.transitions.len(),
        arcs: weights().count(),
        tokens: net.places.iter().map(|place| u128::from(place.initial)).sum(),
        largest_weight: weights().max().unwrap_or(1),
    };
    let sample = concurrency::sample(net, size.arcs);
    Features {
        safety: safety::assess(net, sample.most_tokens),
        classes: breaches(net).into_iter().filter(|each| each.1.is_empty()).map(|each| each.0).collect(),
        unfolded_nodes: (size.places + size.transitions) as f64,
        concurrency: Some(sample),
        abstraction: false,
        has,
        size,
    }
}

fn classify_coloured(net: &ColouredNet, has: Vec<NetFeature>) -> Features {
    let unfolded = net.unfolded_size();
    Features {
        has,
        safety: Safety::Unknown,
        size: Size {
            places: net.places.len(),
            transitions: net.transitions.len(),
            arcs: net.arc_count(),
            tokens: net.initial_tokens(),
            largest_weight: 1,
        },
        unfolded_nodes: unfolded.places + unfolded.transitions,
        concurrency: None,
        classes: Vec::new(),
        abstraction: false,
    }
}

fn classify_reference(net: &ReferenceNet, has: Vec<NetFeature>) -> Features {
    let size = Size {
        places: net.places.len(),
        transitions: net.transitions.len(),
        arcs: net.arcs().count(),
        tokens: net.initial_tokens().map(|held| u128::from(held.count)).sum(),
        largest_weight: net.arcs().map(|each| each.1.weight).max().unwrap_or(1),
    };
    Features {
        has,
        safety: Safety::Unknown,
        size,
        unfolded_nodes: f64::INFINITY,
        concurrency: None,
        classes: Vec::new(),
        abstraction: false,
    }
}

fn arc_weights(connection: &Connection) -> impl Iterator<Item = Tokens> {
    let weighted =
        [connection.take, connection.put, connection.read].into_iter().filter(|&weight| weight > 0);
    weighted.chain(connection.inhibit).chain(connection.reset.then_some(1))
}

impl Features {
    /// Takes in what was too costly to find here, and tells whether a plan might change.
    pub fn learn(&mut self, fact: &Fact) -> bool {
        let was_safe = self.safety.is_safe();
        match fact {
            Fact::Safe(true) => self.safety = Safety::Proved,
            Fact::Safe(false) => self.safety = Safety::Refuted,
            _ => {}
        }
        was_safe != self.safety.is_safe()
    }

    pub fn meet(&self, when: &When) -> bool {
        let agrees = |wanted: Option<bool>, found: bool| wanted.is_none_or(|wanted| wanted == found);
        agrees(when.coloured, self.has.contains(&NetFeature::Colours))
            && agrees(when.data, self.has.contains(&NetFeature::Data))
            && agrees(when.references, self.has.contains(&NetFeature::References))
            && agrees(when.safe, self.safety.is_safe())
            && agrees(when.abstraction, self.abstraction)
            && when
                .concurrency
                .is_none_or(|level| self.concurrency.is_some_and(|sample| sample.level() == level))
            && when.class.is_none_or(|class| self.classes.contains(&class))
            && when.places.admit(self.size.places as f64)
            && when.transitions.admit(self.size.transitions as f64)
            && when.arcs.admit(self.size.arcs as f64)
            && when.tokens.admit(self.size.tokens as f64)
            && when.largest_weight.admit(self.size.largest_weight as f64)
            && when.unfolded_nodes.admit(self.unfolded_nodes)
    }
}
