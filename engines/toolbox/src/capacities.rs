//! Which capacities of a net with data can never be exceeded, by syntactic flows (after Evangelista, Pajault
//! and Pradat-Peyre).
//!
//! A *family* is a set of places, each with one component of its colours as the key, or all without a key: the
//! states of a process, say, by its number. If no transition puts a key into the family more often than it
//! takes the same term out, no key ever has more tokens than at first, and so neither has any colour.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::{
    ColouredMarking, ColouredNet, ColouredTransition, Multiset, Operator, PlaceId, Sort, Term, TokenGame,
    Tokens, Value,
};

/// How many families are tried for each place and key.
const MOST_TRIES: usize = 200;

/// The position of each member's key among its components.
type Family = BTreeMap<PlaceId, Option<usize>>;

/// For each place its capacity, unless it has none or is seen to keep to it.
pub fn exceedable(net: &ColouredNet) -> IndexVec<PlaceId, Option<Tokens>> {
    let mut capacities: IndexVec<_, _> =
        net.places.indices().map(|place| net.capacity(place).map(|capacity| capacity.most)).collect();
    let initial = net.initial_marking();
    for place in net.places.indices() {
        let Some(most) = capacities[place] else { continue };
        let closed = keys(net, place).map(Some).chain([None]).find_map(|key| {
            Search { net, initial: &initial, most, tries: MOST_TRIES }.close([(place, key)].into())
        });
        for member in closed.into_iter().flat_map(Family::into_keys) {
            capacities[member].take_if(|capacity| *capacity >= most);
        }
    }
    capacities
}

fn keys(net: &ColouredNet, place: PlaceId) -> std::ops::Range<usize> {
    match &net.places[place].sort {
        Sort::Product(components) => 0..components.len(),
        _ => 0..1,
    }
}

struct Search<'a> {
    net: &'a ColouredNet,
    initial: &'a ColouredMarking,
    most: Tokens,
    tries: usize,
}

impl Search<'_> {
    /// Adds places until no transition has a surplus.
    fn close(&mut self, family: Family) -> Option<Family> {
        self.tries = self.tries.checked_sub(1)?;
        self.starts_within_bound(&family).then_some(())?;
        for transition in &self.net.transitions {
            let balances = self.balances(transition, &family)?;
            let Some((surplus, _)) = balances.into_iter().find(|balance| balance.1 > 0) else { continue };
            let mut sources = Vec::new();
            for flow in transition.flows().iter().filter(|flow| !family.contains_key(&flow.place)) {
                let supplies = |&key: &Option<usize>| {
                    flow.take
                        .patterns()
                        .any(|token| self.key(flow.place, key, token).as_ref() == Some(&surplus))
                };
                let keys = keys(self.net, flow.place).map(|key| surplus.is_some().then_some(key)).dedup();
                sources.extend(keys.filter(supplies).map(|key| (flow.place, key)));
            }
            return sources
                .into_iter()
                .find_map(|source| self.close(family.clone().into_iter().chain([source]).collect()));
        }
        Some(family)
    }

    fn starts_within_bound(&self, family: &Family) -> bool {
        let mut counts = BTreeMap::<_, u128>::new();
        for (&place, &key) in family {
            for (colour, count) in self.initial[place].iter() {
                let key = self.key(place, key, &Term::Constant(colour.clone()));
                *counts.entry(key).or_default() += u128::from(count);
            }
        }
        counts.values().all(|&count| count <= self.most.into())
    }

    /// The most that the transition may add for each key; `None` if that cannot be seen.
    fn balances(
        &self,
        transition: &ColouredTransition,
        family: &Family,
    ) -> Option<BTreeMap<Option<Term>, i128>> {
        let mut balances = BTreeMap::<_, i128>::new();
        for flow in transition.flows() {
            let Some(&key) = family.get(&flow.place) else { continue };
            for (times, summand) in flow.take.summands() {
                if let Multiset::One(token) = summand
                    && let Some(key) = self.key(flow.place, key, token)
                {
                    *balances.entry(key).or_default() -= i128::from(times);
                }
            }
            for (times, summand) in flow.put.summands() {
                let token = match summand {
                    Multiset::If(_, inner) => inner.single_token()?,
                    other => other.single_token()?,
                };
                *balances.entry(self.key(flow.place, key, token)?).or_default() += i128::from(times);
            }
        }
        Some(balances)
    }

    /// The token's key, if it has one; `None` if the term does not show it.
    fn key(&self, place: PlaceId, key: Option<usize>, token: &Term) -> Option<Option<Term>> {
        let Some(at) = key else { return Some(None) };
        let component = match (&self.net.places[place].sort, token) {
            (Sort::Product(_), Term::Tuple(components)) => components.get(at)?.clone(),
            (Sort::Product(_), Term::Constant(Value::Tuple(components))) => {
                Term::Constant(components.get(at)?.clone())
            }
            (Sort::Product(_), _) => return None,
            _ => token.clone(),
        };
        Some(Some(unchecked(&component).clone()))
    }
}

/// The term without the range checks around it. Where it has a value, that is the same.
pub fn unchecked(term: &Term) -> &Term {
    match term {
        Term::Apply(applied) if matches!(applied.operator, Operator::Within(_)) => {
            applied.operands.first().map_or(term, unchecked)
        }
        _ => term,
    }
}
