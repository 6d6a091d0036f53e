//! From the graph to a place/transition net.

use index_vec::IndexVec;
use petrace_model::{Connection, PtNet, Transition};

use super::graph::Graph;

/// What is at fault is noted, and left out.
pub fn build(graph: &mut Graph) -> PtNet {
    let mut transitions = IndexVec::with_capacity(graph.transitions.len());
    for node in &graph.transitions {
        let arcs = node.arcs.iter().map(|arc| Connection::arc(arc.kind, arc.place, arc.weight.unwrap_or(1)));
        let transition = Transition::new(arcs.collect());
        if transition.is_err() && !graph.notes.is_full() {
            let label = &node.face.label;
            let message = format!("the weights of the parallel arcs of `{}` are too large", label.id);
            graph.notes.fault(graph.error_at(label, message, "their sum must fit in 64 bits"));
        }
        transitions.push(transition.unwrap_or_default());
    }
    let units = graph.units.take().map_or(Ok(None), |units| units.resolve(graph));
    PtNet {
        places: graph.places.iter().map(|place| place.plain).collect(),
        transitions,
        units: graph.notes.accept(units).flatten(),
        origins: None,
    }
}
