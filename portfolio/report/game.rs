//! What the token game needs: every rule, and how to tell a proper end from a deadlock.

use itertools::Itertools;
use petrace_model::{Condition, Net, NetMarking, Sum, TokenGame};
use serde_json::{Value, json};

use super::vocabulary::Vocabulary;
use crate::graph::{Graph, StateId};
use crate::problem::Problem;

/// Nodes and arcs together. The rules of a larger net would make a page of many megabytes.
const LARGEST_NET_PLAYED: usize = 30_000;

/// To be asked first, so that the moves of a P/T net are its transitions, in their order.
pub(super) fn rules(problem: &Problem, vocabulary: &mut Vocabulary) -> Option<Value> {
    let net = &*problem.model.net;
    let arcs = match net {
        Net::Pt(net) => net.connections().count(),
        Net::Coloured(net) => net.flows().count(),
        Net::Reference(net) => net.arcs().count(),
    };
    if net.place_count() + net.transition_count() + arcs > LARGEST_NET_PLAYED {
        return None;
    }
    vocabulary.mention(problem.model.nodes());
    let moves = net.as_pt().map(|net| {
        net.transition_ids().for_each(|transition| _ = vocabulary.move_of(&transition.into()));
        net.transition_count()
    });
    let proper_end = problem.proper_end.as_ref().filter(|_| net.as_reference().is_none());
    let proper_end = proper_end.map(|condition| when_dead(condition, vocabulary));
    Some(json!({ "moves": moves, "properEnd": proper_end }))
}

/// The page can only count tokens. So an end that observes more is told to it as the list of those `markings`
/// that are such ends. `None` if that is not needed.
pub(super) fn listed_ends(
    problem: &Problem,
    markings: impl Iterator<Item = NetMarking>,
    vocabulary: &mut Vocabulary,
) -> Option<Value> {
    let observes = |atom: &Condition| matches!(atom, Condition::AtMost(sum, _) if !sum.observers.is_empty());
    let (net, end) =
        (&*problem.model.net, problem.proper_end.as_ref().filter(|end| end.atoms().any(observes))?);
    let exactly = |marking: NetMarking| {
        let holdings = net.holdings(&marking);
        let total = holdings.iter().map(|holding| i128::from(holding.tokens)).sum();
        let held = holdings.into_iter().map(|holding| {
            let sum = Sum { colours: vec![(holding.place, holding.colour, 1)], ..Sum::default() };
            Condition::at_least(sum, holding.tokens.into())
        });
        Condition::all(held.chain([Condition::at_most(Sum::of(problem.model.names.places.indices()), total)]))
    };
    let ends = markings.filter(|marking| end.holds(net, marking) && net.is_deadlock(marking));
    Some(when_dead(&Condition::any(ends.map(exactly).unique()), vocabulary))
}

/// The script cannot evaluate a condition on instances, so it is told which of the first states are proper ends.
pub(super) fn name_proper_ends(rules: &mut Value, problem: &Problem, graph: &Graph, states: usize) {
    let is_proper = |&state: &StateId| {
        let holds = |end: &Condition| end.holds(&*problem.model.net, graph.marking(state));
        graph.edges(state).is_some_and(<[_]>::is_empty) && problem.proper_end.as_ref().is_some_and(holds)
    };
    rules["properStates"] = graph.states().take(states).filter(is_proper).map(StateId::index).collect();
}

/// The condition, for a marking in which nothing is enabled.
fn when_dead(condition: &Condition, vocabulary: &mut Vocabulary) -> Value {
    let mut each =
        |operands: &[Condition]| operands.iter().map(|each| when_dead(each, vocabulary)).collect_vec();
    match condition {
        Condition::Constant(true) | Condition::Deadlock => json!({ "all": [] }),
        Condition::Constant(false) | Condition::Fireable(_) => json!({ "any": [] }),
        Condition::And(operands) => json!({ "all": each(operands) }),
        Condition::Or(operands) => json!({ "any": each(operands) }),
        Condition::Not(inner) => json!({ "not": when_dead(inner, vocabulary) }),
        Condition::AtMost(sum, limit) => {
            let places = sum.places.iter().map(|(place, factor)| (place.index(), factor));
            let cells = sum.colours.iter();
            let cells = cells
                .map(|(place, colour, factor)| (vocabulary.cell(*place, colour.clone()).index(), factor));
            json!({ "atMost": limit.to_string(), "places": places.collect_vec(), "cells": cells.collect_vec() })
        }
    }
}
