//! The skeleton: a coloured net with its colours erased (Vautherin; Wallner and Wolf).
//!
//! Every firing of the coloured net is a firing of the skeleton, with the same totals. An arc that subtracts
//! may move more tokens under one binding than under another, so a transition becomes one *variant* for each
//! combination of weights that it may have.

mod conditions;
mod fullness;

use std::collections::BTreeSet;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{
    ColouredNet, ColouredTransition, Connection, Multiset, Overflow, Place, PtNet, Term, Tokens, Transition,
    TransitionId, Undefined,
};

pub use conditions::Side;
pub use fullness::Fullness;

/// The most colours to list in finding the weights of one transition, or the tokens of one place.
const MOST_LISTED: u128 = 1 << 21;
const MOST_VARIANTS: u128 = 64;

pub struct Skeleton {
    /// It has the coloured net's places.
    pub net: PtNet,
    variants: IndexVec<TransitionId, Vec<TransitionId>>,
}

impl Skeleton {
    pub fn of(coloured: &ColouredNet, session: &mut Session) -> Result<Self, Stop> {
        let mut net = PtNet::default();
        for place in &coloured.places {
            let initial = match coloured.token_range(&place.initial) {
                (least, most) if least == most => tokens(most)?,
                _ if coloured.most_colours(&place.initial) > MOST_LISTED => return Err(too_varied()),
                _ => coloured.closed_bag(&place.initial).map_err(undefined)?.total(),
            };
            net.places.push(Place { initial, capacity: None });
        }
        let mut variants = IndexVec::new();
        for transition in &coloured.transitions {
            let mut ids = Vec::new();
            for weights in weights(coloured, transition, session)? {
                let flows = transition.flows().iter().zip(weights.into_iter().tuples());
                let arcs =
                    flows.map(|(flow, (take, put))| Connection { take, put, ..Connection::to(flow.place) });
                ids.push(net.transitions.push(Transition::new(arcs.collect())?));
            }
            variants.push(ids);
        }
        Ok(Self { net, variants })
    }

    /// All that these coloured transitions became.
    pub fn variants(&self, group: &[TransitionId]) -> Vec<TransitionId> {
        group.iter().flat_map(|&transition| &self.variants[transition]).copied().collect()
    }
}

/// Every list of weights that some binding may give: for each flow, the tokens taken and then those put.
fn weights(
    net: &ColouredNet,
    transition: &ColouredTransition,
    session: &mut Session,
) -> Result<BTreeSet<Vec<Tokens>>, Stop> {
    let arcs = transition.flows().iter().flat_map(|flow| [&flow.take, &flow.put]);
    let arcs: Vec<(&Multiset, (u128, u128))> = arcs.map(|arc| (arc, net.token_range(arc))).collect();
    let varying = || arcs.iter().filter(|(_, (least, most))| least != most).map(|&(arc, _)| arc);
    let variables = varying().flat_map(Multiset::variables).sorted().dedup().collect_vec();
    let sorts = || variables.iter().map(|&variable| &transition.variables[variable].sort);
    let listed = varying().map(|arc| net.most_colours(arc)).fold(0, u128::saturating_add);

    if sorts().map(|sort| net.sort_size(sort)).fold(listed, u128::saturating_mul) > MOST_LISTED {
        let choices = arcs.iter().map(|(_, (least, most))| (most - least).saturating_add(1));
        if choices.fold(1, u128::saturating_mul) > MOST_VARIANTS {
            return Err(too_varied());
        }
        let combinations = arcs.iter().map(|&(_, (least, most))| least..=most).multi_cartesian_product();
        return combinations.map(|weights| weights.into_iter().map(tokens).collect()).collect();
    }

    let mut conjuncts = transition.guard.conjuncts();
    conjuncts.retain(|conjunct| conjunct.variables().iter().all(|each| variables.contains(each)));
    let guard = Term::And(conjuncts.into_iter().cloned().collect());
    let mut found = BTreeSet::new();
    let mut binding = vec![None; transition.variables.len()];
    for values in sorts().map(|sort| net.colours(sort).collect_vec()).multi_cartesian_product() {
        session.work(listed as u64)?;
        variables.iter().zip(values).for_each(|(variable, value)| binding[variable.index()] = Some(value));
        if net.holds(&guard, &binding[..]).map_err(undefined)? {
            let weight = |&(arc, (least, most))| match least == most {
                true => tokens(most),
                false => Ok(net.bag(arc, &binding[..]).map_err(undefined)?.total()),
            };
            found.insert(arcs.iter().map(weight).try_collect()?);
        }
    }
    Ok(found)
}

fn tokens(count: u128) -> Result<Tokens, Stop> {
    Ok(count.try_into().map_err(|_| Overflow)?)
}

fn undefined(reason: Undefined) -> Stop {
    Stop::declined(reason.to_string())
}

fn too_varied() -> Stop {
    Stop::declined("a subtraction leaves too many possible numbers of tokens")
}
