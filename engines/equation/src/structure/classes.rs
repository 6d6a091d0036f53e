//! The classes of nets that the theorems speak of. A read arc counts as a self-loop.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::{HashSet, PlaceId, PtNet, TransitionId};

/// How transitions that share an input place may differ, from the strictest rule to none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice {
    /// Places that share a consumer have the same consumers (extended free choice).
    Free,
    /// Of two places that share a consumer, one has all the consumers of the other.
    Asymmetric,
    General,
}

/// The graph of a net in which every arc has weight one.
pub struct Ordinary {
    pub inputs: IndexVec<TransitionId, Vec<PlaceId>>,
    pub outputs: IndexVec<TransitionId, Vec<PlaceId>>,
    /// Sorted.
    consumers: IndexVec<PlaceId, Vec<TransitionId>>,
    producer_counts: IndexVec<PlaceId, usize>,
}

impl Ordinary {
    /// For a net without inhibitor arcs, reset arcs or capacities.
    pub fn of(net: &PtNet) -> Option<Self> {
        let mut graph = Self {
            inputs: index_vec![Vec::new(); net.transitions.len()],
            outputs: index_vec![Vec::new(); net.transitions.len()],
            consumers: index_vec![Vec::new(); net.places.len()],
            producer_counts: index_vec![0; net.places.len()],
        };
        for (transition, connection) in net.connections() {
            let (place, before) = (connection.place, connection.need());
            let after = connection.after(before).filter(|&after| before <= 1 && after <= 1)?;
            if before == 1 {
                graph.inputs[transition].push(place);
                graph.consumers[place].push(transition);
            }
            if after == 1 {
                graph.outputs[transition].push(place);
                graph.producer_counts[place] += 1;
            }
        }
        Some(graph)
    }

    pub fn is_state_machine(&self) -> bool {
        self.inputs.iter().chain(&self.outputs).all(|places| places.len() == 1)
    }

    pub fn is_marked_graph(&self) -> bool {
        self.consumers.iter().all(|each| each.len() == 1)
            && self.producer_counts.iter().all(|&count| count == 1)
    }

    pub fn choice(&self, session: &mut Session) -> Result<Choice, Stop> {
        let (mut choice, mut compared) = (Choice::Free, HashSet::default());
        for inputs in &self.inputs {
            let mut inputs = inputs.clone();
            inputs.sort_by_key(|&place| self.consumers[place].len());
            for pair in inputs.windows(2).filter(|pair| compared.insert((pair[0], pair[1]))) {
                let (fewer, more) = (&self.consumers[pair[0]], &self.consumers[pair[1]]);
                session.work(fewer.len() as u64)?;
                if fewer.iter().any(|consumer| more.binary_search(consumer).is_err()) {
                    return Ok(Choice::General);
                } else if fewer.len() < more.len() {
                    choice = Choice::Asymmetric;
                }
            }
        }
        Ok(choice)
    }
}
