//! What the reference checkers know about a net.

use std::rc::Rc;
use std::sync::Arc;

use petrace_contract::{Fact, Finding, Task};
use petrace_kit::coloured::{ColouredReference, NaiveUnfolding};
use petrace_kit::data::DataReference;
use petrace_kit::instances::{Garbage, InstanceGraph};
use petrace_kit::{KarpMiller, Reference};
use petrace_model::{ColouredNet, Net, NetFeature, Query, Verdict};

use super::audit::audit;

const MOST_STATES: usize = 300;
const MOST_COVERING_NODES: usize = 100;

type Judge = Box<dyn Fn(&Query) -> Option<Verdict>>;

/// The default one knows nothing.
#[derive(Default)]
pub struct Oracle {
    /// That of a P/T net, if it is small.
    pub graph: Option<Rc<Reference>>,
    judge: Option<Judge>,
}

/// The first that takes the net counts.
const ORACLES: &[fn(&Net) -> Option<Oracle>] = &[
    |net| {
        let graph = Rc::new(Reference::explore(net.as_pt()?, MOST_STATES)?);
        Some(Oracle { graph: Some(graph.clone()), ..Oracle::by(move |query| Some(graph.verdict(query))) })
    },
    |net| {
        let tree = KarpMiller::build(net.as_pt()?, MOST_COVERING_NODES)?;
        Some(Oracle::by(move |query| tree.verdict(query)))
    },
    |net| {
        let graph = InstanceGraph::explore(net.as_reference()?, MOST_STATES, Garbage::Dropped)?;
        Some(Oracle::by(move |query| Some(graph.verdict(query))))
    },
    |net| {
        let reference = DataReference::explore(net.with_data()?, MOST_STATES)?;
        Some(Oracle::by(move |query| Some(reference.verdict(query))))
    },
    |net| {
        let reference = ColouredReference::explore(symmetric(net)?, MOST_STATES)?;
        Some(Oracle::by(move |query| Some(reference.verdict(query))))
    },
    |net| {
        let unfolding = NaiveUnfolding::of(symmetric(net)?);
        let tree = KarpMiller::build(&unfolding.net, MOST_COVERING_NODES)?;
        Some(Oracle::by(move |query| tree.verdict(&unfolding.query(query))))
    },
];

fn symmetric(net: &Net) -> Option<&ColouredNet> {
    net.as_coloured().filter(|_| !net.has(NetFeature::Data))
}

impl Oracle {
    pub fn of(net: &Net) -> Self {
        ORACLES.iter().find_map(|consult| consult(net)).unwrap_or_default()
    }

    fn by(judge: impl Fn(&Query) -> Option<Verdict> + 'static) -> Self {
        Self { graph: None, judge: Some(Box::new(judge)) }
    }

    pub fn verdict(&self, query: &Query) -> Option<Verdict> {
        self.judge.as_ref()?(query)
    }

    /// Fails if the fact is known to be false.
    pub fn check(&self, net: &Arc<Net>, fact: &Fact) -> Result<(), String> {
        let task = Task { net: net.clone(), questions: Vec::new(), facts: Vec::new() };
        audit(&task, &[Finding::Fact(fact.clone())], self.graph.as_deref(), &|_| None).map(drop)
    }
}
