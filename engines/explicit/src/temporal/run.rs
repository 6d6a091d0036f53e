//! Runs through a [`Graph`](super::graph::Graph), and the witnesses that they become.

use std::hash::Hash;

use petrace_contract::Stop;
use petrace_model::{HashSet, Trace, Witness};

use super::graph::Choice;
use crate::Semantics;

/// From the initial state. It is finite if its cycle is empty.
#[derive(Default)]
pub struct Run {
    pub stem: Vec<Choice>,
    pub cycle: Vec<Choice>,
}

impl Run {
    pub fn witness<S: Semantics>(&self, semantics: &mut S) -> Result<Witness, Stop> {
        semantics.restart();
        let stem = fire(semantics, &self.stem)?;
        Ok(match &self.cycle[..] {
            [] => Witness::Path(stem),
            cycle => Witness::Lasso { stem, cycle: fire(semantics, cycle)? },
        })
    }
}

/// Moves the semantics along the choices.
pub fn fire<S: Semantics>(semantics: &mut S, choices: &[Choice]) -> Result<Trace, Stop> {
    let mut labels = Vec::new();
    let firing = |choice: &Choice| {
        labels.clear();
        semantics.enabled(&mut labels)?;
        let label = &labels[choice.index()];
        semantics.fire(label)?;
        Ok(semantics.firing(label))
    };
    choices.iter().map(firing).collect()
}

/// The edges of a shortest path to a goal, and that goal. `leave` says whether a node is a goal, and if it
/// is not, appends the edges that may be taken from it.
pub fn shortest_path<Node: Copy + Eq + Hash, Edge: Copy>(
    start: Node,
    mut leave: impl FnMut(Node, &mut Vec<(Edge, Node)>) -> Result<bool, Stop>,
) -> Result<Option<(Vec<Edge>, Node)>, Stop> {
    let mut reached: Vec<(Node, Option<(Edge, usize)>)> = vec![(start, None)];
    let mut seen = HashSet::from_iter([start]);
    let mut edges = Vec::new();
    let mut position = 0;
    while let Some(&(node, arrival)) = reached.get(position) {
        if leave(node, &mut edges)? {
            let backwards = std::iter::successors(arrival, |&(_, parent)| reached[parent].1);
            let mut path: Vec<_> = backwards.map(|(edge, _)| edge).collect();
            path.reverse();
            return Ok(Some((path, node)));
        }
        let fresh = edges.drain(..).filter(|&(_, target)| seen.insert(target));
        reached.extend(fresh.map(|(edge, target)| (target, Some((edge, position)))));
        position += 1;
    }
    Ok(None)
}
