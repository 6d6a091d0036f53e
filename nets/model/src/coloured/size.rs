//! How large a coloured net is, and how large its unfolding may be, found without unfolding.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;

use crate::{
    Bag, ColouredNet, ColouredTransition, Comparison, HashMap, Multiset, PlaceId, Term, Value, VariableId,
};

/// A constant place with more colours than this is not consulted for an estimate.
const LARGEST_TABLE: u128 = 1 << 12;

/// Upper bounds on the colours that can hold a token, and on the bindings that can fire.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnfoldedSize {
    pub places: f64,
    pub transitions: f64,
}

impl ColouredNet {
    pub fn arc_count(&self) -> usize {
        self.flows()
            .flat_map(|(_, flow)| [&flow.take, &flow.put])
            .filter(|arc| **arc != Multiset::EMPTY)
            .count()
    }

    /// Saturating. Exact unless an initial marking subtracts, when it is an upper bound.
    pub fn initial_tokens(&self) -> u128 {
        self.places.iter().map(|place| self.token_range(&place.initial).1).fold(0, u128::saturating_add)
    }

    /// A lower and an upper bound on the multiset's tokens, under any binding. Both saturate.
    pub fn token_range(&self, multiset: &Multiset) -> (u128, u128) {
        let fold = |operands: &[Multiset], neutral, combine: fn(u128, u128) -> u128| {
            let ranges = operands.iter().map(|operand| self.token_range(operand));
            ranges.fold((neutral, neutral), |all, each| (combine(all.0, each.0), combine(all.1, each.1)))
        };
        match multiset {
            Multiset::One(_) => (1, 1),
            Multiset::All(sort) => (self.sort_size(sort), self.sort_size(sort)),
            Multiset::Sum(operands) => fold(operands, 0, u128::saturating_add),
            Multiset::Product(operands) => fold(operands, 1, u128::saturating_mul),
            Multiset::Scaled(times, inner) => {
                fold(std::slice::from_ref(inner), u128::from(*times), u128::saturating_mul)
            }
            Multiset::Difference(left, right) => {
                let (least, most) = self.token_range(left);
                (least.saturating_sub(self.token_range(right).1), most)
            }
            Multiset::If(_, inner) => (0, self.token_range(inner).1),
        }
    }

    /// An upper bound on the colours that are listed in evaluating the multiset. It saturates.
    pub fn most_colours(&self, multiset: &Multiset) -> u128 {
        let most = |operand| self.most_colours(operand);
        match multiset {
            Multiset::One(_) => 1,
            Multiset::All(sort) => self.sort_size(sort),
            Multiset::Sum(operands) => operands.iter().map(most).fold(0, u128::saturating_add),
            Multiset::Product(operands) => {
                operands.iter().map(|each| most(each).max(1)).fold(1, u128::saturating_mul)
            }
            Multiset::Scaled(_, inner) | Multiset::If(_, inner) => most(inner),
            Multiset::Difference(left, right) => most(left).saturating_add(most(right)),
        }
    }

    /// Takes time linear in the net's text.
    pub fn unfolded_size(&self) -> UnfoldedSize {
        let constant = self.constant_places();
        let mut tables = HashMap::default();
        let mut places = 0.0;
        for (id, place) in self.places.iter_enumerated() {
            let listed = if constant[id] { self.most_colours(&place.initial) } else { u128::MAX };
            places += listed.min(self.sort_size(&place.sort)) as f64;
            if listed <= LARGEST_TABLE {
                tables.extend(self.closed_bag(&place.initial).ok().map(|table| (id, table)));
            }
        }
        let transitions = self.transitions.iter().map(|each| self.most_bindings(each, &tables)).sum();
        UnfoldedSize { places, transitions }
    }

    /// Multiplies the choices for each variable, given those before it. A constant place offers only its
    /// tokens, and an equation only one value.
    fn most_bindings(&self, transition: &ColouredTransition, tables: &HashMap<PlaceId, Bag>) -> f64 {
        let mut chosen = index_vec![false; transition.variables.len()];
        let mut bindings = 1.0;
        for flow in transition.flows() {
            let Some(table) = tables.get(&flow.place) else { continue };
            for pattern in flow.take.patterns() {
                bindings *= most_matches(pattern, table, &chosen) as f64;
                choose(pattern, &mut chosen);
            }
        }
        let conjuncts = transition.guard.conjuncts();
        for (id, variable) in transition.variables.iter_enumerated() {
            let defines = |one: &Term, other: &Term| *one == Term::Variable(id) && is_known(other, &chosen);
            let defined = conjuncts.iter().any(|conjunct| {
                matches!(conjunct, Term::Compare(Comparison::Equal, left, right)
                    if defines(left, right) || defines(right, left))
            });
            if !chosen[id] && !defined {
                bindings *= self.sort_size(&variable.sort) as f64;
            }
            chosen[id] = true;
        }
        bindings
    }
}

/// The most colours of the table that agree on the pattern's known components.
fn most_matches(pattern: &Term, table: &Bag, chosen: &IndexVec<VariableId, bool>) -> usize {
    let keys = table.iter().map(|(colour, _)| match (pattern, colour) {
        (Term::Tuple(terms), Value::Tuple(components)) => {
            terms.iter().zip(components).filter(|each| is_known(each.0, chosen)).map(|each| each.1).collect()
        }
        _ => Vec::from_iter(is_known(pattern, chosen).then_some(colour)),
    });
    keys.sorted().dedup_with_count().map(|(count, _)| count).max().unwrap_or(0)
}

fn is_known(term: &Term, chosen: &IndexVec<VariableId, bool>) -> bool {
    term.variables().into_iter().all(|variable| chosen[variable])
}

/// Marks the variables that the pattern's colour determines.
fn choose(pattern: &Term, chosen: &mut IndexVec<VariableId, bool>) {
    match pattern {
        Term::Variable(variable) => chosen[*variable] = true,
        Term::Tuple(terms) => terms.iter().for_each(|term| choose(term, chosen)),
        Term::Successor(_, inner) | Term::Predecessor(_, inner) => choose(inner, chosen),
        _ => {}
    }
}
