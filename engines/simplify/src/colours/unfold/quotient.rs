//! Colour quotienting (Bilgram, Jensen, Pedersen, Srba and Taankvist): colours that no guard, arc or question
//! tells apart share a place of the unfolding.
//!
//! Each component of each place, and each slot of each transition, has its class divided into blocks. They
//! start whole, and are refined until:
//! - a slot's blocks decide every test on it, and the block of every output component that it fills;
//! - an input component's blocks decide the block of the slot that it binds, and single out its constants;
//! - a slot is discrete if its very value matters: it must match two tokens, or is compared with another.
//!
//! Markings with equally many tokens in each block are then bisimilar, transition by coloured transition. That
//! preserves every question but those on the identity of markings.

use index_vec::IndexVec;
use petrace_contract::{Blocks, Session, Stop};
use petrace_model::{HashMap, HashSet, PlaceId, Query, Question, TransitionId};

use super::FlatNet;
use super::flat::{FlatTransition, Form, Scalar, Test};

/// A larger class is either whole or discrete.
const LARGEST_LISTED: u64 = 1 << 20;
/// A successor on a cycle splits off one colour at a time. After this many splits, assume that it goes on.
const MOST_SPLITS: u32 = 64;

pub struct Quotient {
    pub places: IndexVec<PlaceId, Vec<Blocks>>,
    pub slots: IndexVec<TransitionId, Vec<Blocks>>,
}

impl Quotient {
    pub fn preserves(query: &Query) -> bool {
        !matches!(query, Query::Reversible | Query::Count(_))
    }

    /// Merges nothing.
    pub fn discrete(net: &FlatNet) -> Self {
        Self {
            places: net
                .layouts
                .iter()
                .map(|layout| vec![Blocks::Discrete; layout.components.len()])
                .collect(),
            slots: net.transitions.iter().map(|each| vec![Blocks::Discrete; each.sizes.len()]).collect(),
        }
    }

    pub fn coarsest(net: &FlatNet, questions: &[&Question], session: &mut Session) -> Result<Self, Stop> {
        let mut graph = Graph::default();
        let places: IndexVec<PlaceId, _> = net
            .layouts
            .iter()
            .map(|layout| graph.add_nodes(layout.components.iter().map(|each| each.size)))
            .collect();
        let slots: IndexVec<TransitionId, _> = net
            .transitions
            .iter()
            .map(|transition| graph.add_nodes(transition.sizes.iter().copied()))
            .collect();
        for (transition, slots) in net.transitions.iter().zip(&slots) {
            graph.constrain(transition, slots, &places);
        }
        for question in questions {
            for (place, colour, _) in crate::colours::sums(&question.query).flat_map(|sum| &sum.colours) {
                for (&node, position) in places[*place].iter().zip(net.positions(*place, colour)?) {
                    graph.nodes[node].singled_out.insert(position);
                }
            }
        }
        // Most nodes turn out discrete, and so need no lists.
        graph.propagate(session)?;
        for node in &mut graph.nodes {
            let singled_out = std::mem::take(&mut node.singled_out);
            if !singled_out.is_empty() {
                node.refine(session, |colour| Ok(singled_out.get(&colour).map_or(0, |colour| colour + 1)))?;
            }
        }
        for (transition, slots) in net.transitions.iter().zip(&slots) {
            transition.tests.iter().try_for_each(|test| graph.decide(transition, test, slots, session))?;
        }
        graph.propagate(session)?;
        let blocks =
            |nodes: &Vec<NodeId>| nodes.iter().map(|&node| graph.nodes[node].blocks.clone()).collect();
        Ok(Self { places: places.iter().map(blocks).collect(), slots: slots.iter().map(blocks).collect() })
    }

    pub fn merged_places(&self) -> Vec<(PlaceId, Vec<Blocks>)> {
        let places = self.places.iter_enumerated();
        let merged =
            places.filter(|(_, components)| components.iter().any(|blocks| *blocks != Blocks::Discrete));
        merged.map(|(place, components)| (place, components.clone())).collect()
    }
}

index_vec::define_index_type! {
    struct NodeId = u32;
}

/// A component of a place, or a slot.
struct Node {
    size: u64,
    blocks: Blocks,
    splits: u32,
    singled_out: HashSet<u64>,
}

/// The block of a colour at `finer` must decide the block, at `coarser`, of the colour `shift` places on.
struct Edge {
    finer: NodeId,
    coarser: NodeId,
    shift: u64,
    splits_seen: u32,
}

#[derive(Default)]
struct Graph {
    nodes: IndexVec<NodeId, Node>,
    edges: Vec<Edge>,
}

impl Graph {
    fn add_nodes(&mut self, sizes: impl Iterator<Item = u64>) -> Vec<NodeId> {
        let blocks = |size| if size == 1 { Blocks::Discrete } else { Blocks::Whole };
        let node = |size| Node { size, blocks: blocks(size), splits: 0, singled_out: HashSet::default() };
        sizes.map(|size| self.nodes.push(node(size))).collect()
    }

    fn constrain(
        &mut self,
        transition: &FlatTransition,
        slots: &[NodeId],
        places: &IndexVec<PlaceId, Vec<NodeId>>,
    ) {
        let mut matched = vec![false; slots.len()];
        for flow in &transition.flows {
            let components = &places[flow.place];
            for token in &flow.take.tokens {
                for (&component, &scalar) in components.iter().zip(&token.components) {
                    match scalar {
                        Scalar::Constant(position) => _ = self.nodes[component].singled_out.insert(position),
                        Scalar::Shifted { slot, shift, size } => {
                            if std::mem::replace(&mut matched[slot], true) || token.count > 1 {
                                self.nodes[slots[slot]].make_discrete();
                            }
                            self.add_edge(component, slots[slot], size - shift);
                        }
                    }
                }
            }
            for (&component, &scalar) in
                flow.put.tokens.iter().flat_map(|token| components.iter().zip(&token.components))
            {
                if let Scalar::Shifted { slot, shift, .. } = scalar {
                    self.add_edge(slots[slot], component, shift);
                }
            }
            if !flow.take.rest.is_empty() {
                components.iter().for_each(|&component| self.nodes[component].make_discrete());
            }
            for (_, multiset) in flow.take.rest.iter().chain(&flow.put.rest) {
                transition
                    .slots(multiset.variables())
                    .into_iter()
                    .for_each(|slot| self.nodes[slots[slot]].make_discrete());
            }
        }
    }

    fn add_edge(&mut self, finer: NodeId, coarser: NodeId, shift: u64) {
        self.edges.push(Edge { finer, coarser, shift, splits_seen: 0 });
    }

    /// Refines the test's slots until their blocks decide it.
    fn decide(
        &mut self,
        transition: &FlatTransition,
        test: &Test,
        slots: &[NodeId],
        session: &mut Session,
    ) -> Result<(), Stop> {
        match (&test.slots[..], &test.form) {
            (&[slot], _) => {
                let mut binding = vec![0; slots.len()];
                self.nodes[slots[slot]].refine(session, |colour| {
                    binding[slot] = colour;
                    transition.passes(test, &binding).map(u64::from)
                })
            }
            (_, Form::Not(inner)) => self.decide(transition, inner, slots, session),
            (_, Form::Junction(_, operands)) => {
                operands.iter().try_for_each(|operand| self.decide(transition, operand, slots, session))
            }
            (several, _) => {
                several.iter().for_each(|&slot| self.nodes[slots[slot]].make_discrete());
                Ok(())
            }
        }
    }

    fn propagate(&mut self, session: &mut Session) -> Result<(), Stop> {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            session.work(self.edges.len() as u64)?;
            for edge in &mut self.edges {
                let Node { size, splits, ref blocks, .. } = self.nodes[edge.coarser];
                if std::mem::replace(&mut edge.splits_seen, splits) == splits {
                    continue;
                }
                changed = true;
                let (blocks, finer) = (blocks.clone(), &mut self.nodes[edge.finer]);
                match blocks {
                    Blocks::Discrete => finer.make_discrete(),
                    _ => finer
                        .refine(session, |colour| Ok(blocks.representative((colour + edge.shift) % size)))?,
                }
            }
        }
        Ok(())
    }
}

impl Node {
    fn make_discrete(&mut self) {
        self.split_into(Blocks::Discrete);
    }

    fn split_into(&mut self, blocks: Blocks) {
        self.splits += u32::from(self.blocks != blocks);
        self.blocks = blocks;
    }

    /// Separates the colours that differ in `key`.
    fn refine(
        &mut self,
        session: &mut Session,
        mut key: impl FnMut(u64) -> Result<u64, Stop>,
    ) -> Result<(), Stop> {
        if self.blocks == Blocks::Discrete || self.size > LARGEST_LISTED || self.splits > MOST_SPLITS {
            self.make_discrete();
            return Ok(());
        }
        session.work(self.size)?;
        let mut firsts = HashMap::default();
        let mut listed = Vec::new();
        for colour in 0..self.size {
            listed.push(
                *firsts.entry((self.blocks.representative(colour), key(colour)?)).or_insert(colour as u32),
            );
        }
        self.split_into(match firsts.len() as u64 {
            1 => Blocks::Whole,
            blocks if blocks == self.size => Blocks::Discrete,
            _ => Blocks::Listed(listed),
        });
        Ok(())
    }
}
