//! The reachability graph of a reference net, with states compared under every renumbering of their instances.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use petrace_model::reference::{InstanceId, Token};
use petrace_model::{
    ArcKind, Condition, Fairness, Measure, Observer, PlaceId, Query, ReferenceNet, Sum, TransitionId, Verdict,
};

use super::interpreter::{self, Instance, Interpreter, State};
use crate::Reference;
use crate::random::map_atoms;

/// With more, there are too many renumberings.
const MOST_INSTANCES: usize = 6;

/// What becomes of the instances that can never matter again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Garbage {
    Dropped,
    Kept,
}

pub struct InstanceGraph {
    places: usize,
    states: Vec<State>,
    edges: Vec<Vec<Edge>>,
    /// Whether some instance was dropped.
    pub has_garbage: bool,
}

struct Edge {
    participants: Vec<(usize, TransitionId)>,
    target: usize,
}

impl InstanceGraph {
    /// `None` if there are too many states or instances.
    pub fn explore(net: &ReferenceNet, most_states: usize, garbage: Garbage) -> Option<Self> {
        let states = vec![interpreter::initial(net)];
        let mut known = BTreeMap::from([(states[0].clone(), 0)]);
        let mut graph = Self { places: net.places.len(), states, edges: Vec::new(), has_garbage: false };
        while let Some(state) = &graph.states.get(graph.edges.len()).cloned() {
            let (interpreter, mut edges) = (Interpreter { net, state }, Vec::new());
            for firing in
                (0..state.len()).map(|each| interpreter.firings(each)).collect::<Option<Vec<_>>>()?.concat()
            {
                let next = interpreter.after(&firing);
                let kept =
                    if garbage == Garbage::Kept { (0..next.len()).collect() } else { survivors(net, &next)? };
                if kept.len() > MOST_INSTANCES || graph.states.len() > most_states {
                    return None;
                }
                graph.has_garbage |= kept.len() < next.len();
                let target = *known.entry(least_renumbering(&next, &kept)).or_insert_with_key(|next| {
                    graph.states.push(next.clone());
                    graph.states.len() - 1
                });
                edges.push(Edge {
                    participants: firing.parts.iter().map(|part| (part.0, part.1)).collect(),
                    target,
                });
            }
            graph.edges.push(edges);
        }
        Some(graph)
    }

    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// The most transitions that fire together.
    pub fn longest_chain(&self) -> usize {
        self.edges.iter().flatten().map(|edge| edge.participants.len()).max().unwrap_or(0)
    }

    /// Each edge becomes a transition of its own, and each atom a place, for the checker of P/T nets.
    pub fn verdict(&self, query: &Query) -> Verdict {
        let states = || 0..self.states.len();
        let all_edges = |group: &Vec<TransitionId>| {
            let is_in = |edge: &Edge| edge.participants.iter().any(|each| group.contains(&each.1));
            self.edges.iter().flatten().positions(is_in).map(TransitionId::new).collect()
        };
        let mut atoms = Vec::new();
        let plain = map_atoms(query, &mut |atom| {
            atoms.push(atom.clone());
            Condition::at_least(Sum::of([PlaceId::new(self.places + atoms.len() - 1)]), 1)
        });
        let plain = match plain {
            Query::Bound(sum) => {
                return Verdict::number(states().map(|at| self.value(&sum, at, None)).max().unwrap_or(0));
            }
            Query::Count(Measure::MaxTokensInPlace) => {
                let counts = self.states.iter().flatten().flat_map(|instance| instance.tokens.values());
                return Verdict::number(counts.copied().max().unwrap_or(0));
            }
            Query::Ltl(formula, all) => {
                let of_edges =
                    |each: Fairness| Fairness { transitions: all_edges(&each.transitions), ..each };
                Query::Ltl(formula, all.into_iter().map(of_edges).collect())
            }
            Query::QuasiLive(groups) => Query::QuasiLive(groups.iter().map(all_edges).collect()),
            Query::Live(groups) => Query::Live(groups.iter().map(all_edges).collect()),
            other => other,
        };
        let marking = |state| {
            let totals =
                (0..self.places).map(|place| self.value(&Sum::of([place.into()]), state, None) as u64);
            totals.chain(atoms.iter().map(|atom| self.holds(atom, state, None).into())).collect()
        };
        let mut ids = (0..).map(TransitionId::new);
        let edges = self
            .edges
            .iter()
            .map(|all| all.iter().zip(ids.by_ref()).map(|(edge, id)| (id, edge.target)).collect());
        Reference { edges: edges.collect(), markings: states().map(marking).collect() }.verdict(&plain)
    }

    /// On `only` one instance, or on all.
    fn holds(&self, condition: &Condition, state: usize, only: Option<usize>) -> bool {
        let enabled = self.edges[state].iter().flat_map(|edge| &edge.participants);
        let mut enabled = enabled.filter(|each| only.is_none() || only == Some(each.0));
        match condition {
            Condition::Constant(value) => *value,
            Condition::AtMost(sum, limit) => self.value(sum, state, only) <= *limit,
            Condition::Fireable(any_of) => enabled.any(|each| any_of.contains(&each.1)),
            Condition::Deadlock => enabled.count() == 0,
            Condition::Not(inner) => !self.holds(inner, state, only),
            Condition::And(operands) => operands.iter().all(|each| self.holds(each, state, only)),
            Condition::Or(operands) => operands.iter().any(|each| self.holds(each, state, only)),
        }
    }

    fn value(&self, sum: &Sum, state: usize, only: Option<usize>) -> i128 {
        let mut total = 0;
        for (id, instance) in self.states[state].iter().enumerate() {
            for ((place, token), &count) in
                instance.tokens.iter().filter(|_| only.is_none() || only == Some(id))
            {
                total += sum.weight(*place, &token.to_value()) * i128::from(count);
            }
            for (observer, factor) in &sum.observers {
                let Observer::Instances(template, condition) = observer else { panic!("{observer:?}") };
                if instance.template == *template && self.holds(condition, state, Some(id)) {
                    total += i128::from(*factor);
                }
            }
        }
        total
    }
}

/// The instances that may still matter, by the three rules in docs/formats/reference-nets.md.
fn survivors(net: &ReferenceNet, state: &State) -> Option<Vec<usize>> {
    let closure = |mut set: BTreeSet<usize>| {
        for _ in state {
            set.extend(set.clone().into_iter().flat_map(|each| state[each].referents()));
        }
        set
    };
    let waits = |instance: &Instance| {
        let callers =
            net.transitions.iter().filter(|each| each.uplink.is_none() && !each.downlinks.is_empty());
        callers.filter(|each| each.template == instance.template).any(|transition| {
            let mut needs =
                transition.arcs.iter().filter(|arc| matches!(arc.kind, ArcKind::Input | ArcKind::Read));
            needs.all(|arc| instance.tokens.keys().any(|key| key.0 == arc.place))
        })
    };
    let mut kept = closure([0].into());
    for each in 0..state.len() {
        if !kept.contains(&each) && !(Interpreter { net, state }).firings(each)?.is_empty() {
            kept.insert(each);
        }
    }
    loop {
        kept = closure(kept);
        let mut others = (0..state.len()).filter(|each| !kept.contains(each) && waits(&state[*each]));
        match others.find(|&each| !closure([each].into()).is_disjoint(&kept)) {
            Some(waiting) => kept.insert(waiting),
            None => return Some(kept.into_iter().collect()),
        };
    }
}

/// Of the kept instances, the first of which is the root.
fn least_renumbering(state: &State, kept: &[usize]) -> State {
    let renumbered = |others: Vec<&usize>| {
        let order = [&0].into_iter().chain(others).copied().collect_vec();
        let rename = |old: InstanceId| {
            InstanceId::new(order.iter().position(|&each| each == old.index()).expect("kept"))
        };
        let token =
            |((place, token), count): (&(PlaceId, Token), &u64)| ((*place, token.renamed(&rename)), *count);
        let instance =
            |&old: &usize| Instance { tokens: state[old].tokens.iter().map(token).collect(), ..state[old] };
        order.iter().map(instance).collect()
    };
    kept[1..].iter().permutations(kept.len() - 1).map(renumbered).min().expect("one order at least")
}
