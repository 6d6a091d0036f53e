//! Orders of variables, from the structure of the net. They decide how large a diagram gets, never what it
//! holds.

mod declared;
mod force;
mod hypergraph;
mod sloan;

use itertools::Itertools;
use petrace_contract::{OptionKind, OptionSpec, Session, Stop};
use petrace_model::{PlaceId, PtNet};

use self::force::force;
use self::hypergraph::{Hypergraph, Sequence};
use self::sloan::{Weights, sloan};
use crate::rules::Rules;

pub const ORDER: OptionSpec = OptionSpec {
    name: "order",
    summary: "Where the order of variables comes from; auto tries the best few of all",
    kind: OptionKind::Choice(&["auto", "force", "sloan", "units", "colours", "file"]),
};

const MOST_TRIED: usize = 4;

pub struct Order {
    pub name: String,
    /// The places of each variable, from the bottom level up.
    pub variables: Vec<Vec<PlaceId>>,
}

/// At least one order, the most promising first.
pub fn propose(net: &PtNet, rules: &Rules, session: &mut Session) -> Result<Vec<Order>, Stop> {
    let choice = session.settings.options.choice(&ORDER);
    let (constant, changing): (Vec<_>, Vec<_>) =
        net.places.indices().partition(|&place| rules.is_constant[place]);
    let graph = Hypergraph::new(rules, changing.iter().map(|&place| vec![place]).collect());

    let mut seeds: Vec<(&str, Sequence)> = vec![("file", graph.variables.indices().collect())];
    seeds.push(("units", declared::by_units(net, &graph)));
    seeds.extend(declared::by_colours(net, &graph).map(|sequence| ("colours", sequence)));
    for (distance, front) in [(1, 2), (1, 16)] {
        session.work(graph.size())?;
        seeds.push(("sloan", sloan(&graph, Weights { distance, front })));
    }
    let mut candidates = Vec::new();
    for (name, seed) in seeds {
        if matches!(choice, "auto" | "force") {
            candidates.push((format!("force after {name}"), force(&graph, seed.clone(), session)?));
        }
        if choice == "auto" || choice == name {
            candidates.push((name.to_owned(), seed));
        }
    }
    let ranked = candidates.into_iter().sorted_by_cached_key(|candidate| graph.total_span(&candidate.1));
    let order = |(name, sequence): (String, Sequence)| {
        let variables = sequence.into_iter().map(|variable| graph.variables[variable].clone());
        Order { name, variables: variables.chain((!constant.is_empty()).then(|| constant.clone())).collect() }
    };
    let directed = ranked.map(|(name, sequence)| (name, directed(&graph, sequence)));
    let distinct = directed.unique_by(|candidate| candidate.1.clone());
    Ok(distinct.take(if choice == "auto" { MOST_TRIED } else { 1 }).map(order).collect())
}

/// The way up that puts the tops of the transitions lowest, where saturation fires them most cheaply.
fn directed(graph: &Hypergraph, mut sequence: Sequence) -> Sequence {
    let middle_twice = graph.ties.len() as u64 * (sequence.len() as u64).saturating_sub(1);
    if graph.extents(&sequence).map(|(low, high)| low + high).sum::<u64>() > middle_twice {
        sequence.reverse();
    }
    sequence
}
