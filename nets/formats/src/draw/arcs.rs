//! The arcs of a net of any kind, one by one, as they are drawn.

use itertools::Itertools;
use petrace_model::{ArcKind, Net, PlaceId, TransitionId};

use super::inscriptions::Inscriptions;
use crate::{Model, Node};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetArc {
    pub kind: ArcKind,
    pub place: PlaceId,
    pub transition: TransitionId,
    /// The weight or the colours. Empty for one plain token.
    pub inscription: String,
}

impl NetArc {
    /// Its source and its target. Only an output arc leaves a transition.
    pub fn ends(&self) -> (Node, Node) {
        let (place, transition) = (Node::Place(self.place), Node::Transition(self.transition));
        if self.kind == ArcKind::Output { (transition, place) } else { (place, transition) }
    }
}

/// Sorted by transition, then by place.
pub fn arcs(model: &Model) -> Vec<NetArc> {
    model.names.transitions.indices().flat_map(|transition| arcs_of(model, transition)).collect()
}

pub(super) fn arcs_of(model: &Model, transition: TransitionId) -> Vec<NetArc> {
    if let Some(listing) = &model.listing {
        let from = listing.arcs.partition_point(|arc| arc.transition < transition);
        return listing.arcs[from..].iter().take_while(|arc| arc.transition == transition).cloned().collect();
    }
    let mut arcs = Vec::new();
    let mut add = |kind, place, inscription| arcs.push(NetArc { kind, place, transition, inscription });
    match &*model.net {
        Net::Pt(net) => {
            for connection in net.transitions[transition].connections() {
                for (kind, weight) in connection.arcs() {
                    add(kind, connection.place, if weight == 1 { String::new() } else { weight.to_string() });
                }
            }
        }
        Net::Reference(net) => {
            let all = net.transitions[transition].arcs.iter();
            let all = all.sorted_by_key(|arc| (arc.place, arc.kind as u8)).collect_vec();
            for parallel in all.chunk_by(|one, next| (one.place, one.kind) == (next.place, next.kind)) {
                let inscriptions = parallel.iter().map(|arc| net.arc_inscription(transition, arc));
                let spelt =
                    |text: String| if text.is_empty() && parallel.len() > 1 { "[]".to_owned() } else { text };
                add(parallel[0].kind, parallel[0].place, inscriptions.map(spelt).join("; "));
            }
        }
        Net::Coloured(net) => {
            let words = Inscriptions::of_transition(net, transition);
            for flow in net.transitions[transition].flows() {
                if flow.takes() {
                    add(ArcKind::Input, flow.place, words.arc(&flow.take, flow.place));
                }
                if flow.puts() {
                    add(ArcKind::Output, flow.place, words.arc(&flow.put, flow.place));
                }
            }
        }
    }
    arcs
}
