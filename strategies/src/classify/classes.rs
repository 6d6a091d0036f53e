//! The structural classes of P/T nets, each defined by the nodes that break it.

use petrace_config::NetClass;
use petrace_model::{Connection, PlaceId, PtNet, TransitionId};

use super::flow::{Flow, Nodes};

/// Nodes that keep a net out of a class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// What is the matter with them.
    pub fault: &'static str,
    /// Empty if the fault is that some node is missing.
    pub nodes: Nodes,
}

/// Each class, with what keeps the net out of it: nothing, if it belongs.
pub fn breaches(net: &PtNet) -> Vec<(NetClass, Vec<Breach>)> {
    let flow = Flow::of(net);
    let places = |fault, breaks: &dyn Fn(PlaceId) -> bool| {
        let places = net.places.indices().filter(|&each| breaks(each)).collect();
        Breach::by(fault, Nodes { places, transitions: Vec::new() })
    };
    let transitions = |fault, breaks: &dyn Fn(TransitionId, &[Connection]) -> bool| {
        let breaking = net.transitions.iter_enumerated().filter(|(id, each)| breaks(*id, each.connections()));
        Breach::by(fault, Nodes { places: Vec::new(), transitions: breaking.map(|(id, _)| id).collect() })
    };
    let is_plain = |arc: &Connection| {
        arc.take <= 1 && arc.put <= 1 && arc.read == 0 && arc.inhibit.is_none() && !arc.reset
    };
    let unusual = [
        transitions("weighted, read, inhibitor or reset arcs", &|_, arcs| !arcs.iter().all(is_plain)),
        places("a capacity", &|place| net.places[place].capacity.is_some()),
    ];
    let ordinary_and = |breach: Option<Breach>| unusual.iter().cloned().chain([breach]).flatten().collect();

    let not_one_each = transitions("not one input and one output", &|each, _| {
        flow.inputs[each].len() != 1 || flow.outputs[each].len() != 1
    });
    let shared = places("not one producer and one consumer", &|each| {
        flow.producers[each].len() != 1 || flow.consumers[each].len() != 1
    });
    let unfree = places("a choice between transitions that have other inputs too", &|each| {
        flow.consumers[each].len() > 1
            && flow.consumers[each].iter().any(|&rival| flow.inputs[rival].len() > 1)
    });
    let unbalanced = transitions("a change in the number of tokens", &|_, arcs| {
        arcs.iter().any(|arc| arc.reset) || arcs.iter().map(Connection::effect).sum::<i128>() != 0
    });
    vec![
        (NetClass::Ordinary, ordinary_and(None)),
        (NetClass::StateMachine, ordinary_and(not_one_each)),
        (NetClass::MarkedGraph, ordinary_and(shared)),
        (NetClass::FreeChoice, ordinary_and(unfree)),
        (NetClass::Conservative, unbalanced.into_iter().collect()),
        (NetClass::Workflow, flow.workflow(net).err().map(|misfit| misfit.breaches).unwrap_or_default()),
    ]
}

impl Breach {
    /// `None` if no node is at fault.
    pub(super) fn by(fault: &'static str, nodes: Nodes) -> Option<Self> {
        (nodes.count() > 0).then_some(Self { fault, nodes })
    }
}
