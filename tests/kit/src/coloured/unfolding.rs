//! The unfolding by its definition: a place for every colour, and a transition for every binding that
//! satisfies the guard. Terms are evaluated here afresh, by asking of each colour how often it occurs.

use itertools::Itertools;
use petrace_model::{
    ColouredNet, Comparison, Condition, Connection, Fairness, Firing, Multiset, Place, PlaceId, PtNet, Query,
    Sort, Sum, Term, Transition, TransitionId, Value, Verdict,
};

use crate::Reference;
use crate::random::map_atoms;

#[derive(Clone, Debug)]
pub struct NaiveUnfolding {
    pub net: PtNet,
    /// What each place of the unfolding stands for.
    pub cells: Vec<(PlaceId, Value)>,
    /// What each transition of the unfolding stands for.
    pub firings: Vec<Firing>,
}

/// The reachability graph of a coloured net.
#[derive(Clone, Debug)]
pub struct ColouredReference {
    pub unfolding: NaiveUnfolding,
    pub graph: Reference,
}

impl ColouredReference {
    /// `None` if the net has more than `most_states` markings.
    pub fn explore(net: &ColouredNet, most_states: usize) -> Option<Self> {
        let unfolding = NaiveUnfolding::of(net);
        Some(Self { graph: Reference::explore(&unfolding.net, most_states)?, unfolding })
    }

    /// The answer to a question about the coloured net.
    pub fn verdict(&self, query: &Query) -> Verdict {
        self.graph.verdict(&self.unfolding.query(query))
    }
}

impl NaiveUnfolding {
    pub fn of(net: &ColouredNet) -> Self {
        let mut unfolding = Self { net: PtNet::default(), cells: Vec::new(), firings: Vec::new() };
        for (id, place) in net.places.iter_enumerated() {
            for colour in colours(net, &place.sort) {
                let initial = Bound { net, binding: &[] }.count(&place.initial, &colour);
                unfolding.net.places.push(Place { initial, capacity: None });
                unfolding.cells.push((id, colour));
            }
        }
        for (id, transition) in net.transitions.iter_enumerated() {
            let choices = transition.variables.iter().map(|variable| colours(net, &variable.sort));
            for binding in choices.multi_cartesian_product() {
                let bound = Bound { net, binding: &binding };
                if !bound.holds(&transition.guard) {
                    continue;
                }
                let cells = unfolding.cells.iter().enumerate().cartesian_product(transition.flows());
                let arcs =
                    cells.filter(|((_, cell), flow)| cell.0 == flow.place).map(|((at, cell), flow)| {
                        let (take, put) = (bound.count(&flow.take, &cell.1), bound.count(&flow.put, &cell.1));
                        Connection { take, put, ..Connection::to(PlaceId::new(at)) }
                    });
                unfolding.net.transitions.push(Transition::new(arcs.collect()).expect("small weights"));
                unfolding.firings.push(Firing { transition: id, binding: binding.into() });
            }
        }
        unfolding
    }

    /// The same question, asked of the unfolding.
    pub fn query(&self, query: &Query) -> Query {
        let places = |groups: &[Vec<PlaceId>]| {
            let cells = |group: &Vec<PlaceId>| {
                self.cells.iter().positions(|cell| group.contains(&cell.0)).map(PlaceId::new).collect()
            };
            groups.iter().map(cells).collect()
        };
        let transitions =
            |groups: &[Vec<TransitionId>]| groups.iter().map(|each| self.bindings(each)).collect();
        let atoms = |atom: &Condition| match atom {
            Condition::Fireable(any_of) => Condition::fireable(self.bindings(any_of)),
            other => other.clone(),
        };
        match map_sums(query, &mut |sum| self.sum(sum), &atoms) {
            Query::Ltl(formula, assumptions) => {
                let unfold =
                    |each: Fairness| Fairness { transitions: self.bindings(&each.transitions), ..each };
                Query::Ltl(formula, assumptions.into_iter().map(unfold).collect())
            }
            Query::OneSafe(groups) => Query::OneSafe(places(&groups)),
            Query::StableMarking(groups) => Query::StableMarking(places(&groups)),
            Query::QuasiLive(groups) => Query::QuasiLive(transitions(&groups)),
            Query::Live(groups) => Query::Live(transitions(&groups)),
            other => other,
        }
    }

    fn sum(&self, sum: &Sum) -> Sum {
        let weights = self.cells.iter().map(|(place, colour)| sum.weight(*place, colour) as i32);
        Sum::new(weights.enumerate().map(|(at, weight)| (PlaceId::new(at), weight))).expect("small weights")
    }

    fn bindings(&self, group: &[TransitionId]) -> Vec<TransitionId> {
        self.firings
            .iter()
            .positions(|firing| group.contains(&firing.transition))
            .map(TransitionId::new)
            .collect()
    }
}

/// Replaces each sum of the question, and each of its other atoms.
pub(crate) fn map_sums(
    query: &Query,
    sums: &mut impl FnMut(&Sum) -> Sum,
    other_atoms: &impl Fn(&Condition) -> Condition,
) -> Query {
    match query {
        Query::Bound(sum) => Query::Bound(sums(sum)),
        _ => map_atoms(query, &mut |atom| match atom {
            Condition::AtMost(sum, limit) => Condition::at_most(sums(sum), *limit),
            other => other_atoms(other),
        }),
    }
}

pub(super) fn colours(net: &ColouredNet, sort: &Sort) -> Vec<Value> {
    match sort {
        Sort::Class(class) => net.classes[*class].colours().map(Value::Scalar).collect(),
        Sort::Product(sorts) => tuples(sorts.iter().map(|sort| colours(net, sort))),
        Sort::Composite(_) => panic!("no symmetric net: {sort:?}"),
    }
}

fn tuples(components: impl Iterator<Item = Vec<Value>>) -> Vec<Value> {
    components.multi_cartesian_product().map(|tuple| Value::Tuple(tuple.into())).collect()
}

/// Terms under one binding.
struct Bound<'a> {
    net: &'a ColouredNet,
    binding: &'a [Value],
}

impl Bound<'_> {
    fn holds(&self, term: &Term) -> bool {
        self.value(term) == Value::TRUE
    }

    fn value(&self, term: &Term) -> Value {
        let position = |class, term| {
            let all = colours(self.net, &Sort::Class(class));
            (all.iter().position(|colour| *colour == self.value(term)).expect("well typed"), all)
        };
        match term {
            Term::Constant(colour) => colour.clone(),
            Term::Variable(variable) => self.binding[variable.index()].clone(),
            Term::Tuple(terms) => Value::Tuple(terms.iter().map(|term| self.value(term)).collect()),
            Term::Successor(class, inner) | Term::Predecessor(class, inner) => {
                let (at, all) = position(*class, inner);
                let steps = if matches!(term, Term::Successor(..)) { 1 } else { all.len() - 1 };
                all[(at + steps) % all.len()].clone()
            }
            Term::PartOf(partition, inner) => {
                let partition = &self.net.partitions[*partition];
                Value::Scalar(partition.part_of[position(partition.whole, inner).0])
            }
            Term::Compare(comparison, left, right) => {
                let order = self.value(left).cmp(&self.value(right));
                Value::from(match comparison {
                    Comparison::Equal => order.is_eq(),
                    Comparison::NotEqual => order.is_ne(),
                    Comparison::Less => order.is_lt(),
                    Comparison::LessOrEqual => order.is_le(),
                    Comparison::Greater => order.is_gt(),
                    Comparison::GreaterOrEqual => order.is_ge(),
                })
            }
            Term::Local(_) | Term::If(_) | Term::Apply(_) | Term::Iterate(_) => {
                panic!("no symmetric net: {term:?}")
            }
            Term::Not(inner) => (!self.holds(inner)).into(),
            Term::And(operands) => operands.iter().all(|each| self.holds(each)).into(),
            Term::Or(operands) => operands.iter().any(|each| self.holds(each)).into(),
            Term::Cardinality(bag) => {
                Value::Scalar(self.mentioned(bag).iter().map(|colour| self.count(bag, colour) as i64).sum())
            }
            Term::CardinalityOf(bag, colour) => Value::Scalar(self.count(bag, &self.value(colour)) as i64),
            Term::Contains(larger, smaller) => {
                let covered = |colour| self.count(smaller, colour) <= self.count(larger, colour);
                self.mentioned(smaller).iter().all(covered).into()
            }
        }
    }

    fn count(&self, multiset: &Multiset, colour: &Value) -> u64 {
        match (multiset, colour) {
            (Multiset::One(term), _) => (self.value(term) == *colour).into(),
            (Multiset::All(_), _) => 1,
            (Multiset::If(condition, inner), _) => {
                u64::from(self.holds(condition)) * self.count(inner, colour)
            }
            (Multiset::Sum(operands), _) => operands.iter().map(|each| self.count(each, colour)).sum(),
            (Multiset::Scaled(times, inner), _) => times * self.count(inner, colour),
            (Multiset::Difference(left, right), _) => {
                self.count(left, colour).saturating_sub(self.count(right, colour))
            }
            (Multiset::Product(factors), Value::Tuple(components)) => {
                factors.iter().zip(components).map(|(factor, each)| self.count(factor, each)).product()
            }
            (Multiset::Product(_), Value::Scalar(_)) => panic!("ill typed: {multiset:?}"),
        }
    }

    /// Each colour that the multiset might hold, once.
    fn mentioned(&self, multiset: &Multiset) -> Vec<Value> {
        match multiset {
            Multiset::One(term) => vec![self.value(term)],
            Multiset::All(sort) => colours(self.net, sort),
            Multiset::Sum(operands) => {
                operands.iter().flat_map(|each| self.mentioned(each)).unique().collect()
            }
            Multiset::Scaled(_, inner) | Multiset::Difference(inner, _) | Multiset::If(_, inner) => {
                self.mentioned(inner)
            }
            Multiset::Product(factors) => tuples(factors.iter().map(|each| self.mentioned(each))),
        }
    }
}
