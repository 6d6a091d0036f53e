//! A state graph of either kind, explored within the user's limits.

use std::fmt;
use std::time::{Duration, Instant};

use petrace_model::{Net, PlaceId, TokenGame, Tokens, Value};

use crate::graph::coverability::Coverability;
use crate::graph::{Edge, Graph, StateId};

/// Rough sizes in memory, with the slack of growing tables.
const BYTES_OF_A_PLACE: u64 = 8;
const BYTES_OF_A_COLOUR: u64 = 120;
const BYTES_OF_AN_EDGE: u64 = 96;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub states: usize,
    pub time: Duration,
    pub memory: u64,
}

/// Why a graph is not complete.
#[derive(Clone, Copy)]
pub(super) enum Cut {
    States(usize),
    Time,
    Memory,
    Unexpandable,
}

impl fmt::Display for Cut {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::States(limit) => write!(out, "at the limit of {limit} states, which --limit raises"),
            Self::Time => write!(out, "at the time limit, which --time raises"),
            Self::Memory => write!(out, "at the memory limit, which --memory raises"),
            Self::Unexpandable => {
                write!(out, "at a marking with too many bindings, tokens or steps to go on from")
            }
        }
    }
}

pub(super) enum Explored<'a> {
    Reachability(&'a Net, Graph),
    Coverability(Coverability<'a>),
}

impl<'a> Explored<'a> {
    pub fn reachability(net: &'a Net) -> Self {
        Self::Reachability(net, Graph::new(net))
    }

    /// If the net has one. For a bounded net it comes out as the reachability graph.
    pub fn coverability(net: &'a Net) -> Option<Self> {
        Coverability::new(net.as_pt()?).map(Self::Coverability)
    }

    /// Expands states until none is left, a limit is met, or `is_enough` says so on seeing a state's edges.
    pub fn explore(&mut self, limits: Limits, mut is_enough: impl FnMut(&[Edge]) -> bool) -> Option<Cut> {
        let (started, mut bytes, mut next) = (Instant::now(), 0, Graph::INITIAL);
        while next.index() < self.state_count() {
            let known = self.state_count();
            if known > limits.states {
                return Some(Cut::States(limits.states));
            } else if started.elapsed() > limits.time {
                return Some(Cut::Time);
            } else if bytes > limits.memory {
                return Some(Cut::Memory);
            }
            match self {
                Self::Reachability(net, graph) => graph.expand(net),
                Self::Coverability(graph) => graph.expand(),
            };
            let Some(edges) = self.edges(next) else { return Some(Cut::Unexpandable) };
            if is_enough(edges) {
                break;
            }
            bytes += (self.state_count() - known) as u64 * self.bytes_of(next)
                + edges.len() as u64 * BYTES_OF_AN_EDGE;
            next += 1;
        }
        None
    }

    fn bytes_of(&self, state: StateId) -> u64 {
        let (places, colours) = match self {
            Self::Reachability(Net::Pt(net), _) => (net.places.len(), 0),
            Self::Reachability(net, _) => (0, 2 * net.place_count() + self.tokens(state).len()),
            Self::Coverability(graph) => (graph.place_count(), 0),
        };
        places as u64 * BYTES_OF_A_PLACE + colours as u64 * BYTES_OF_A_COLOUR
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Coverability(graph) if graph.has_omega() => "coverability",
            _ => "reachability",
        }
    }

    pub fn state_count(&self) -> usize {
        match self {
            Self::Reachability(_, graph) => graph.state_count(),
            Self::Coverability(graph) => graph.state_count(),
        }
    }

    pub fn states(&self) -> impl Iterator<Item = StateId> + use<> {
        (0..self.state_count()).map(StateId::new)
    }

    /// `None` if the state has not been expanded.
    pub fn edges(&self, state: StateId) -> Option<&[Edge]> {
        match self {
            Self::Reachability(_, graph) => graph.edges(state),
            Self::Coverability(graph) => graph.edges(state),
        }
    }

    /// Each with its source.
    pub fn all_edges(&self) -> impl Iterator<Item = (StateId, &Edge)> {
        self.states().flat_map(|state| self.edges(state).into_iter().flatten().map(move |edge| (state, edge)))
    }

    /// Each marked colour of each place, with its count, or `None` for ω.
    pub fn tokens(&self, state: StateId) -> Vec<(PlaceId, Value, Option<Tokens>)> {
        match self {
            Self::Reachability(net, graph) => {
                let holdings = net.holdings(graph.marking(state)).into_iter();
                holdings.map(|each| (each.place, each.colour, Some(each.tokens))).collect()
            }
            Self::Coverability(graph) => {
                graph.tokens(state).map(|(place, tokens)| (place, Value::DOT, tokens)).collect()
            }
        }
    }
}
