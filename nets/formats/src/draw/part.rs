//! The part of a large net that lies around some of its nodes.

use itertools::Itertools;
use petrace_model::{HashMap, HashSet, Net};

use crate::Node;

/// For each node, those that an arc joins it to.
pub struct Neighbours(HashMap<Node, Vec<Node>>);

impl Neighbours {
    pub fn new(net: &Net) -> Self {
        let pairs = match net {
            Net::Pt(net) => {
                net.connections().map(|(transition, each)| (transition, each.place)).collect_vec()
            }
            Net::Reference(net) => {
                net.arcs().map(|(transition, arc)| (transition, arc.place)).unique().collect()
            }
            Net::Coloured(net) => net.flows().map(|(transition, each)| (transition, each.place)).collect(),
        };
        let mut neighbours = HashMap::<Node, Vec<Node>>::default();
        for (transition, place) in pairs {
            let (transition, place) = (Node::Transition(transition), Node::Place(place));
            neighbours.entry(transition).or_default().push(place);
            neighbours.entry(place).or_default().push(transition);
        }
        Self(neighbours)
    }

    pub fn of(&self, node: Node) -> &[Node] {
        self.0.get(&node).map_or(&[], Vec::as_slice)
    }

    /// How many pairs of nodes are joined.
    pub fn pair_count(&self) -> usize {
        self.0.values().map(Vec::len).sum::<usize>() / 2
    }

    /// At most `most` nodes, sorted: the seeds, the first ones first, and then whatever is nearest to them.
    /// The seeds take at most a fifth of the room, so that they are seen with what they are joined to.
    pub fn around(&self, seeds: impl IntoIterator<Item = Node>, most: usize) -> Vec<Node> {
        let mut part = seeds.into_iter().unique().take(most.div_ceil(5)).collect_vec();
        let mut seen: HashSet<_> = part.iter().copied().collect();
        // A node with many neighbours must not crowd out those of the others.
        let share = most / (part.len() + 1);
        let mut visited = 0;
        while visited < part.len() && part.len() < most {
            let fresh = self.of(part[visited]).iter().filter(|&&next| seen.insert(next));
            part.extend(fresh.take((most - part.len()).min(share)));
            visited += 1;
        }
        part.sort_unstable();
        part
    }
}
