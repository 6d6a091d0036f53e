//! The reachability graph of a net with data, by judging every binding in every marking.
//!
//! Terms get their values from the model's interpreter, which the engines' compiled terms do not use. The firing
//! rule is written here afresh, and joins nothing. It assumes that no input uses a picked variable.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;
use petrace_model::{
    Bag, ColouredMarking, ColouredNet, ColouredTransition, Condition, Domain, Firing, HashMap, Marking,
    Measure, Multiset, Observer, PlaceId, Proposition, Query, Sum, Term, Trace, TransitionId, Undefined,
    Value, Verdict,
};

use super::sorts::colours;
use crate::Reference;
use crate::coloured::map_sums;

type Partial = Vec<Option<Value>>;

#[derive(Clone, Debug)]
pub struct DataReference {
    /// Its edges bear the net's own transitions, and its places are the `columns`.
    pub graph: Reference,
    columns: Vec<Column>,
    /// For each of the graph's edges.
    firings: Vec<Vec<Firing>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Column {
    Cell(PlaceId, Value),
    Observer(Observer),
}

/// What a binding does in any marking.
struct Instance<'a> {
    id: TransitionId,
    transition: &'a ColouredTransition,
    binding: Partial,
    /// For each flow.
    taken: Vec<Bag>,
    /// Of each input token that errs, the components that do not.
    sketches: Vec<(PlaceId, Partial)>,
    errs_early: bool,
    /// `None` if an output errs.
    put: Option<Vec<Bag>>,
}

enum Standing {
    ErrsEarly,
    ErrsLate(i64),
    Sound(i64, ColouredMarking),
}

impl DataReference {
    /// `None` if the net has more than `most_states` markings.
    pub fn explore(net: &ColouredNet, most_states: usize) -> Option<Self> {
        let instances: Vec<_> = net.transitions.indices().flat_map(|id| instances(net, id)).collect();
        let initial = net.places.iter().map(|place| net.closed_bag(&place.initial).expect("it has a value"));
        let mut markings: Vec<ColouredMarking> = vec![initial.collect()];
        let mut known: HashMap<_, _> = [(markings[0].clone(), 0)].into_iter().collect();
        let (mut edges, mut firings, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(marking) = markings.get(edges.len()) {
            let judged: Vec<_> =
                instances.iter().filter_map(|each| Some((each, each.judge(net, marking)?))).collect();
            let top = judged.iter().filter_map(|each| match each.1 {
                Standing::Sound(priority, _) => Some(priority),
                _ => None,
            });
            let (top, mut errs) = (top.max(), false);
            let (mut leaving, mut fired) = (Vec::new(), Vec::new());
            for (instance, standing) in judged {
                match standing {
                    Standing::ErrsEarly => errs = true,
                    Standing::ErrsLate(priority) => errs |= Some(priority) >= top,
                    Standing::Sound(priority, _) if Some(priority) < top => {}
                    Standing::Sound(_, next) => {
                        let target = *known.entry(next).or_insert_with_key(|next| {
                            markings.push(next.clone());
                            markings.len() - 1
                        });
                        leaving.push((instance.id, target));
                        let binding = instance.binding.iter().flatten().cloned().collect();
                        fired.push(Firing { transition: instance.id, binding });
                    }
                }
            }
            (markings.len() <= most_states).then_some(())?;
            edges.push(leaving);
            firings.push(fired);
            errors.push(errs);
        }
        let (columns, markings) = tabulate(net, &markings, &errors);
        Some(Self { graph: Reference { markings, edges }, columns, firings })
    }

    pub fn verdict(&self, query: &Query) -> Verdict {
        let cells = self.columns.iter().filter(|column| matches!(column, Column::Cell(..))).count();
        let rows = || self.graph.markings.iter().map(|marking| marking.raw[..cells].iter().copied());
        let number = |most: Option<u64>| Verdict::number(most.unwrap_or(0));
        match query {
            Query::Count(Measure::MaxTokensInPlace) => number(rows().flatten().max()),
            Query::Count(Measure::MaxTokensPerMarking) => number(rows().map(Iterator::sum).max()),
            _ => self.graph.verdict(&self.query(query)),
        }
    }

    /// The same question, asked of the graph.
    pub fn query(&self, query: &Query) -> Query {
        let cells = |groups: Vec<Vec<PlaceId>>| {
            let of =
                |group: Vec<PlaceId>| self.sum(&Sum::of(group)).places.iter().map(|term| term.0).collect();
            groups.into_iter().map(of).collect()
        };
        match map_sums(query, &mut |sum| self.sum(sum), &Condition::clone) {
            Query::OneSafe(groups) => Query::OneSafe(cells(groups)),
            Query::StableMarking(groups) => Query::StableMarking(cells(groups)),
            other => other,
        }
    }

    fn sum(&self, sum: &Sum) -> Sum {
        let weight = |column: &Column| match column {
            Column::Cell(place, colour) => sum.weight(*place, colour) as i32,
            Column::Observer(observer) => {
                sum.observers.iter().filter(|term| term.0 == *observer).map(|term| term.1).sum()
            }
        };
        Sum::new((0..).map(PlaceId::new).zip(self.columns.iter().map(weight))).expect("small weights")
    }

    /// That a marking is reached which agrees with a random one in a few of its cells.
    pub fn rare_goal(&self, rng: &mut Rng) -> Query {
        let marking = &self.graph.markings[rng.usize(..self.graph.markings.len())];
        let as_there = self.columns.iter().zip(marking).filter_map(|(column, &tokens)| {
            let Column::Cell(place, colour) = column else { return None };
            let sum = Sum { colours: vec![(*place, colour.clone(), 1)], ..Sum::default() };
            let kept = rng.u8(..if tokens > 0 { 2 } else { 6 }) == 0;
            kept.then(|| {
                if tokens > 0 { Condition::at_least(sum, tokens.into()) } else { Condition::at_most(sum, 0) }
            })
        });
        Query::Reachable(Condition::all(as_there))
    }

    /// A shortest run from the initial marking to the given one.
    pub fn path_to(&self, mut state: usize) -> Trace {
        let mut backwards = Vec::new();
        while state != 0 {
            let edge_from = |source: usize| {
                Some((source, self.graph.edges[source].iter().position(|edge| edge.1 == state)?))
            };
            let (source, edge) = (0..state).find_map(edge_from).expect("found from an earlier marking");
            backwards.push(self.firings[source][edge].clone());
            state = source;
        }
        backwards.into_iter().rev().collect()
    }
}

/// Each marking as a row of numbers: the cells that are ever marked, the propositions, and whether it errs.
fn tabulate(net: &ColouredNet, markings: &[ColouredMarking], errors: &[bool]) -> (Vec<Column>, Vec<Marking>) {
    let bags = markings.iter().flat_map(|marking| marking.iter_enumerated());
    let marked = bags.flat_map(|(place, bag)| bag.iter().map(move |(colour, _)| (place, colour)));
    let cells: BTreeSet<_> = marked.collect();
    let row = |(marking, &errs): (&ColouredMarking, &bool)| {
        let value = |(_, proposition): (_, &Proposition)| {
            unless_erring(net.evaluate_in(marking, &proposition.term, &[] as &[Value]))
        };
        let values: Vec<_> = net.propositions().map(value).collect();
        let truths =
            values.iter().map(|value| *value == Some(Value::TRUE)).chain([errs || values.contains(&None)]);
        cells
            .iter()
            .map(|&(place, colour)| marking[place].count(colour))
            .chain(truths.map(u64::from))
            .collect()
    };
    let observers =
        net.propositions().map(|each| Observer::Proposition(each.0)).chain([Observer::RunTimeError]);
    let columns = cells.iter().map(|&(place, colour)| Column::Cell(place, colour.clone()));
    (columns.chain(observers.map(Column::Observer)).collect(), markings.iter().zip(errors).map(row).collect())
}

fn unless_erring<T>(result: Result<T, Undefined>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(Undefined::Fault(_) | Undefined::Unbound) => None,
        Err(other) => panic!("{other}"),
    }
}

/// Those whose guard is not false. A picked variable has no value where its domain errs.
fn instances(net: &ColouredNet, id: TransitionId) -> Vec<Instance<'_>> {
    let transition = &net.transitions[id];
    let picks = &transition.clauses.picks;
    let choices = transition.variables.iter_enumerated().map(|(id, variable)| {
        match picks.iter().any(|pick| pick.variable == id) {
            true => vec![None],
            false => colours(net, &variable.sort).into_iter().map(Some).collect(),
        }
    });
    let mut bindings: Vec<Partial> = choices.multi_cartesian_product().collect();
    for pick in picks {
        let extend = |binding: Partial| match values(net, &pick.domain, &binding) {
            None => vec![binding],
            Some(values) => (values.into_iter().unique())
                .map(|value| {
                    let mut extended = binding.clone();
                    extended[pick.variable.index()] = Some(value);
                    extended
                })
                .collect(),
        };
        bindings = bindings.into_iter().flat_map(extend).collect();
    }
    bindings.into_iter().filter_map(|binding| Instance::new(net, id, binding)).collect()
}

fn values(net: &ColouredNet, domain: &Domain, binding: &[Option<Value>]) -> Option<Vec<Value>> {
    let value = |term| unless_erring(net.evaluate(term, binding));
    match domain {
        Domain::Class(class) => Some(net.classes[*class].colours().map(Value::Scalar).collect()),
        Domain::Range(class, [from, to], _) => {
            let mut range = value(from)?.as_scalar()?..=value(to)?.as_scalar()?;
            let values = range.clone().map(Value::Scalar);
            range.all(|each| net.classes[*class].colours().contains(&each)).then(|| values.collect())
        }
        Domain::Elements(_, container) => match value(container)? {
            Value::Tuple(elements) => Some(elements.into()),
            Value::Scalar(_) => panic!("ill typed: {container:?}"),
        },
        Domain::Tokens(_) => panic!("nothing is picked from a place"),
    }
}

impl<'a> Instance<'a> {
    fn new(net: &'a ColouredNet, id: TransitionId, binding: Partial) -> Option<Self> {
        let transition = &net.transitions[id];
        let guard = unless_erring(net.holds(&transition.guard, &binding[..]));
        (guard != Some(false)).then_some(())?;
        let put =
            transition.flows().iter().map(|flow| unless_erring(net.bag(&flow.put, &binding[..]))).collect();
        let errs_early = guard.is_none() || binding.contains(&None);
        let mut instance =
            Self { id, transition, binding, taken: Vec::new(), sketches: Vec::new(), errs_early, put };
        for flow in transition.flows() {
            let mut tokens = Vec::new();
            instance.take(net, flow.place, (1, &flow.take), &mut tokens);
            instance.taken.push(Bag::new(tokens).expect("small weights"));
        }
        Some(instance)
    }

    fn take(
        &mut self,
        net: &ColouredNet,
        place: PlaceId,
        (factor, arc): (u64, &Multiset),
        tokens: &mut Vec<(Value, u64)>,
    ) {
        for (times, summand) in arc.summands() {
            let value = |term| unless_erring(net.evaluate(term, &self.binding[..]));
            match summand {
                Multiset::If(condition, inner) => match value(condition) {
                    Some(Value::TRUE) => self.take(net, place, (factor * times, inner), tokens),
                    other => self.errs_early |= other.is_none(),
                },
                Multiset::One(term) => match value(term) {
                    Some(colour) => tokens.push((colour, factor * times)),
                    None => {
                        let components =
                            if let Term::Tuple(components) = term { &components[..] } else { &[] };
                        let known = components.iter().map(value).collect();
                        self.sketches.push((place, known));
                        self.errs_early = true;
                    }
                },
                other => panic!("no arc of a net with data: {other:?}"),
            }
        }
    }

    /// `None` if it is out.
    fn judge(&self, net: &ColouredNet, marking: &ColouredMarking) -> Option<Standing> {
        let (flows, clauses) = (self.transition.flows(), &self.transition.clauses);
        let resembles = |(place, known): &(PlaceId, Partial)| {
            marking[*place].iter().any(|(colour, _)| known.is_empty() || colour.agrees_with(known))
        };
        let has_inputs =
            flows.iter().zip(&self.taken).all(|(flow, taken)| marking[flow.place].contains(taken));
        (has_inputs && self.sketches.iter().all(resembles)).then_some(())?;
        let value = |term: &Option<Term>| match term {
            Some(term) => unless_erring(net.evaluate_in(marking, term, &self.binding[..]))?.as_scalar(),
            None => Some(0),
        };
        let priority = match (value(&clauses.inhibitor), value(&clauses.priority)) {
            (Some(1), _) => return None,
            (Some(_), Some(priority)) if !self.errs_early => priority,
            _ => return Some(Standing::ErrsEarly),
        };
        let Some(put) = &self.put else { return Some(Standing::ErrsLate(priority)) };
        let mut next = marking.clone();
        for ((flow, taken), put) in flows.iter().zip(&self.taken).zip(put) {
            let bag = &mut next[flow.place];
            bag.subtract(taken);
            bag.add(put).expect("few tokens");
            if net.capacity(flow.place).is_some_and(|capacity| bag.iter().any(|each| each.1 > capacity.most))
            {
                return Some(Standing::ErrsLate(priority));
            }
        }
        Some(Standing::Sound(priority, next))
    }
}
