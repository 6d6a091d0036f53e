//! Breadth-first search of a graph that is given by its edges, to keep witnesses short.

use std::hash::Hash;

use petrace_contract::Stop;
use petrace_model::HashSet;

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
