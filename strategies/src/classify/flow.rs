//! A P/T net as a directed graph, by its input and output arcs alone.

use index_vec::{IndexVec, index_vec};
use petrace_model::{PlaceId, PtNet, TransitionId};

type ByPlace = IndexVec<PlaceId, Vec<TransitionId>>;
type ByTransition = IndexVec<TransitionId, Vec<PlaceId>>;

pub struct Flow {
    pub(super) producers: ByPlace,
    pub(super) consumers: ByPlace,
    pub(super) inputs: ByTransition,
    pub(super) outputs: ByTransition,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Nodes {
    pub places: Vec<PlaceId>,
    pub transitions: Vec<TransitionId>,
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Forwards,
    Backwards,
}

impl Nodes {
    pub fn count(&self) -> usize {
        self.places.len() + self.transitions.len()
    }
}

impl Flow {
    pub fn of(net: &PtNet) -> Self {
        let by_place = index_vec![Vec::new(); net.places.len()];
        let by_transition = index_vec![Vec::new(); net.transitions.len()];
        let mut flow = Self {
            producers: by_place.clone(),
            consumers: by_place,
            inputs: by_transition.clone(),
            outputs: by_transition,
        };
        for (transition, connection) in net.connections() {
            if connection.take > 0 {
                flow.consumers[connection.place].push(transition);
                flow.inputs[transition].push(connection.place);
            }
            if connection.put > 0 {
                flow.producers[connection.place].push(transition);
                flow.outputs[transition].push(connection.place);
            }
        }
        flow
    }

    /// The nodes from which no arc goes on in this direction.
    pub(super) fn dead_ends(&self, direction: Direction) -> Nodes {
        let (of_places, of_transitions) = self.onward(direction);
        Nodes {
            places: of_places.indices().filter(|&each| of_places[each].is_empty()).collect(),
            transitions: of_transitions.indices().filter(|&each| of_transitions[each].is_empty()).collect(),
        }
    }

    /// The nodes that lie on no path from one of the `starts` to one of the `ends`.
    pub(super) fn off_every_path(&self, starts: &Nodes, ends: &Nodes) -> Nodes {
        let (after, before) =
            (self.reached(starts, Direction::Forwards), self.reached(ends, Direction::Backwards));
        Nodes {
            places: after.0.indices().filter(|&each| !(after.0[each] && before.0[each])).collect(),
            transitions: after.1.indices().filter(|&each| !(after.1[each] && before.1[each])).collect(),
        }
    }

    fn reached(
        &self,
        from: &Nodes,
        direction: Direction,
    ) -> (IndexVec<PlaceId, bool>, IndexVec<TransitionId, bool>) {
        let (of_places, of_transitions) = self.onward(direction);
        let (mut places, mut transitions) =
            (index_vec![false; of_places.len()], index_vec![false; of_transitions.len()]);
        let mut pending = from.clone();
        while pending.count() > 0 {
            for place in pending.places.drain(..).filter(|&each| !std::mem::replace(&mut places[each], true))
            {
                pending.transitions.extend(&of_places[place]);
            }
            for transition in
                pending.transitions.drain(..).filter(|&each| !std::mem::replace(&mut transitions[each], true))
            {
                pending.places.extend(&of_transitions[transition]);
            }
        }
        (places, transitions)
    }

    fn onward(&self, direction: Direction) -> (&ByPlace, &ByTransition) {
        match direction {
            Direction::Forwards => (&self.consumers, &self.outputs),
            Direction::Backwards => (&self.producers, &self.inputs),
        }
    }
}
