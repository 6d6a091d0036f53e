//! Nodes that stand for others, usually on another page.

use petrace_model::HashMap;

use super::graph::{Graph, repeated};
use crate::Node;
use crate::xml::Text;

pub struct Reference<'s> {
    pub id: Text<'s>,
    pub target: Text<'s>,
    pub is_place: bool,
}

/// Makes the id of each reference another id of the node at the end of its chain.
pub fn resolve(graph: &mut Graph) {
    let references = std::mem::take(&mut graph.references);
    let mut unresolved = HashMap::default();
    graph.each_of(&references, |graph, reference| {
        let id = &reference.id;
        if graph.ids.contains_key(&id.value) || unresolved.insert(&**id, reference).is_some() {
            return Err(repeated(id));
        }
        Ok(())
    });
    graph.each_of(&references, |graph, reference| {
        let mut chain = Vec::new();
        let mut end = &reference.id;
        while let Some(link) = unresolved.remove(&**end) {
            chain.push(link);
            end = &link.target;
        }
        if chain.is_empty() {
            return Ok(());
        }
        if chain.iter().any(|link| link.id.value == end.value) {
            return Err(end.error("these references form a cycle", "make one of them refer to a real node"));
        }
        let node = graph.node(end)?;
        for link in chain {
            if link.is_place != matches!(node, Node::Place(_)) {
                return Err(link.target.error(
                    format!("`{}` is the wrong kind of node for this reference", &*link.target),
                    "a referencePlace stands for a place, and a referenceTransition for a transition",
                ));
            }
            graph.declare(&link.id, node, false);
        }
        Ok(())
    });
}
