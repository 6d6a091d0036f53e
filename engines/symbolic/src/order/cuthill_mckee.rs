//! Cuthill and McKee's bandwidth reduction: breadth first from the rim, and neighbours of low degree first.

use super::hypergraph::{Hypergraph, Sequence};
use super::incidence::Incidence;

pub fn cuthill_mckee(graph: &Hypergraph) -> Sequence {
    let mut incidence = Incidence::new(graph);
    let components = incidence.components();
    incidence.sequence(components.into_iter().flat_map(|view| view.vertices).map(|each| each.0))
}
