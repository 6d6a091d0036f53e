//! From the graph to a place/transition net.

use index_vec::{IndexVec, index_vec};
use petrace_model::{Connection, PtNet, Transition, TransitionId};

use super::graph::Graph;
use crate::Result;

pub fn build(graph: &Graph) -> Result<PtNet> {
    let mut arcs: IndexVec<TransitionId, _> = index_vec![Vec::new(); graph.names.transitions.len()];
    for arc in &graph.arcs {
        let (place, transition, kind) = graph.ends(arc)?;
        arcs[transition].push(Connection::arc(kind, place, arc.weight.unwrap_or(1)));
    }
    let transitions = arcs.into_iter().zip(&graph.names.transitions).map(|(arcs, label)| {
        Transition::new(arcs).map_err(|_| {
            let message = format!("the weights of the parallel arcs of `{}` are too large", label.id);
            graph.error_at(label, message, "their sum must fit in 64 bits")
        })
    });
    Ok(PtNet {
        places: graph.places.clone(),
        transitions: transitions.collect::<Result<_>>()?,
        units: graph.units.as_ref().map_or(Ok(None), |units| units.resolve(graph))?,
        origins: None,
    })
}
