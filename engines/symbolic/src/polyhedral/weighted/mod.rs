//! Counting the original markings on the diagram of the reduced net.
//!
//! Each place of the reduced net is the root of a tree in the [`FlowGraph`]. Given its tokens, the tree's places
//! can be marked in a number of ways that depends on nothing else. So that number is a weight on the diagram's
//! edges, and the original markings are its weighted paths.

mod adapter;
mod deadlocks;
mod edges;
mod flow_graph;
mod maxima;
mod series;

use index_vec::{IndexVec, index_vec};
use num_bigint::BigUint;
use petrace_contract::{Session, Stop, Technique};
use petrace_model::{Measure, PlaceId, PtNet, Tokens, Window};

use self::adapter::Layer;
use self::flow_graph::FlowGraph;
use super::Census;
use super::reduction::{Equation, Reduction};

/// What a transition asks of the original places that are not implicit, which is all that decides.
type Guard = Vec<(PlaceId, Window)>;

pub struct Weighted {
    equations: Vec<Equation>,
    graph: FlowGraph,
    /// Their places are named as in the equations. An isolated place has a layer with one edge.
    layers: Vec<Layer>,
    /// By layer and value, in how many ways the original places can be marked.
    weights: Vec<Vec<BigUint>>,
    /// The most tokens in each place of the layers.
    limits: IndexVec<PlaceId, Tokens>,
    guards: Vec<Guard>,
    states: BigUint,
}

impl Weighted {
    pub fn new(net: &PtNet, reduction: Reduction, session: &mut Session) -> Result<Self, Stop> {
        let Reduction { equations, net: small, remaining } = reduction;
        let mut layers = Vec::new();
        if !remaining.is_empty() {
            session.note_technique(Technique::DecisionDiagrams);
            layers = adapter::reachable_markings(small, session)?;
        }
        layers
            .iter_mut()
            .flat_map(|layer| &mut layer.places)
            .for_each(|place| *place = remaining[place.index()]);
        for equation in &equations {
            if let Equation::Isolated { gone, tokens, .. } = *equation {
                layers.push(Layer {
                    places: vec![gone],
                    values: vec![vec![tokens]],
                    nodes: vec![[(0, 0)].into()],
                });
            }
        }

        let mut graph = FlowGraph::new(net.places.len(), &equations);
        let (mut limits, mut weights) = (index_vec![0; net.places.len()], Vec::new());
        for layer in &layers {
            let mut by_value = vec![BigUint::from(1u8); layer.values.len()];
            for (slot, &place) in layer.places.iter().enumerate() {
                let root = graph.roots[place];
                limits[place] = layer.values.iter().map(|tokens| tokens[slot]).max().unwrap_or(0);
                graph.prepare(root, limits[place], session)?;
                if graph.pools[root].only_place().is_none() {
                    session.work(by_value.len() as u64)?;
                    for (weight, tokens) in by_value.iter_mut().zip(&layer.values) {
                        *weight *= graph.ways_at(root, tokens[slot]);
                    }
                }
            }
            weights.push(by_value);
        }

        let can_fail = |&(place, window): &(PlaceId, Window)| {
            graph.homes[place].is_some() && (window.least > 0 || window.most < Tokens::MAX)
        };
        let guards = net.transitions.iter().map(|transition| {
            transition.connections().iter().map(|arc| (arc.place, net.window(arc))).filter(can_fail).collect()
        });
        let guards = guards.collect();
        let mut weighted = Self { equations, graph, layers, weights, limits, guards, states: BigUint::ZERO };
        weighted.states = weighted.count_states(session)?;
        Ok(weighted)
    }

    fn count_states(&self, session: &mut Session) -> Result<BigUint, Stop> {
        let top = vec![BigUint::from(1u8)];
        let bottom =
            (0..self.layers.len()).try_fold(top, |ways, level| self.descend(level, &ways, session))?;
        Ok(bottom.into_iter().sum())
    }

    /// From the ways to come to each node of a layer, those for the next.
    fn descend(&self, level: usize, ways: &[BigUint], session: &mut Session) -> Result<Vec<BigUint>, Stop> {
        let mut below = vec![BigUint::ZERO; self.layers.get(level + 1).map_or(1, |next| next.nodes.len())];
        for (edges, ways) in self.layers[level].nodes.iter().zip(ways) {
            session.work(edges.len() as u64 * (1 + ways.bits() / 2048))?;
            for &(value, child) in edges {
                add_product(&mut below[child as usize], ways, &self.weights[level][value as usize]);
            }
        }
        Ok(below)
    }
}

impl Census for Weighted {
    fn measure(&mut self, measure: Measure, session: &mut Session) -> Result<BigUint, Stop> {
        match measure {
            Measure::States => Ok(self.states.clone()),
            Measure::Edges => edges::count(self, session),
            Measure::Deadlocks => deadlocks::count(self, session),
            Measure::MaxTokensInPlace => Ok(maxima::in_a_place(self, session)?.unsigned_abs().into()),
            Measure::MaxTokensPerMarking => Ok(maxima::in_a_marking(self, session)?.unsigned_abs().into()),
        }
    }
}

/// Most weights are one, and then nothing need be allocated.
fn add_product(sum: &mut BigUint, ways: &BigUint, weight: &BigUint) {
    if weight.bits() == 1 {
        *sum += ways;
    } else {
        *sum += ways * weight;
    }
}

/// Fails unless a table with this many numbers like `sample` fits in half the memory.
fn check_room(entries: usize, sample: &BigUint, session: &Session) -> Result<(), Stop> {
    let bytes = entries.saturating_mul(96 + sample.bits() as usize / 8);
    if bytes > session.settings.memory / 2 { Err(Stop::OutOfMemory) } else { Ok(()) }
}
