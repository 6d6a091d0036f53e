//! The sorts, guards and arc expressions of a coloured net, as text.

use itertools::Itertools;
use petrace_model::{ColouredNet, Comparison, Multiset, PlaceId, Sort, Term, TransitionId, Value, Variable};

use crate::Model;

pub(crate) struct Inscriptions<'a> {
    net: &'a ColouredNet,
    variables: &'a [Variable],
}

impl<'a> Inscriptions<'a> {
    /// For terms without variables.
    pub fn closed(net: &'a ColouredNet) -> Self {
        Self { net, variables: &[] }
    }

    pub fn of_transition(net: &'a ColouredNet, transition: TransitionId) -> Self {
        Self { net, variables: &net.transitions[transition].variables.raw }
    }

    pub fn sort(&self, sort: &Sort) -> String {
        match sort {
            Sort::Class(class) => self.net.classes[*class].name.clone(),
            Sort::Product(components) => components.iter().map(|each| self.sort(each)).join(" × "),
            Sort::Composite(id) => self.net.composite(*id).map(|each| each.name.clone()).unwrap_or_default(),
        }
    }

    /// Plain tokens are written as in a P/T net: by their number, unless it is one.
    pub fn arc(&self, tokens: &Multiset, place: PlaceId) -> String {
        let sort = &self.net.places[place].sort;
        match (*sort == Sort::DOT).then(|| self.net.closed_bag(tokens).ok()).flatten() {
            Some(bag) if bag.total() == 1 => String::new(),
            Some(bag) => bag.total().to_string(),
            None => self.multiset(tokens, Some(sort)),
        }
    }

    /// The transition's guard, if it has one: in its author's own words where those are kept.
    pub fn guard_of(model: &Model, transition: TransitionId) -> Option<String> {
        if let Some(listing) = &model.listing {
            return listing.guards.get(&transition).cloned();
        }
        let net = model.net.as_coloured()?;
        let guard = &net.transitions[transition].guard;
        (!guard.conjuncts().is_empty()).then(|| Inscriptions::of_transition(net, transition).guard(guard))
    }

    fn guard(&self, guard: &Term) -> String {
        self.term(guard, Some(&Sort::BOOLEAN))
    }

    /// A constant does not know its own sort, so each term is told the one that its context expects.
    pub fn multiset(&self, multiset: &Multiset, sort: Option<&Sort>) -> String {
        let operand = |operand: &Multiset, sort| match operand {
            Multiset::Sum(_) | Multiset::Difference(..) => format!("({})", self.multiset(operand, sort)),
            _ => self.multiset(operand, sort),
        };
        match multiset {
            Multiset::One(colour) => self.term(colour, sort),
            Multiset::All(sort) => format!("all({})", self.sort(sort)),
            Multiset::Sum(operands) if operands.is_empty() => "∅".to_owned(),
            Multiset::Sum(operands) => operands.iter().map(|each| operand(each, sort)).join(" + "),
            Multiset::Scaled(factor, inner) => format!("{factor}′{}", operand(inner, sort)),
            Multiset::Difference(left, right) => {
                format!("{} − {}", self.multiset(left, sort), operand(right, sort))
            }
            Multiset::If(condition, inner) => {
                format!("if ({}) {}", self.guard(condition), operand(inner, sort))
            }
            Multiset::Product(factors) => {
                let factor = |(at, each)| self.multiset(each, component(sort, at));
                format!("({})", factors.iter().enumerate().map(factor).join(", "))
            }
        }
    }

    fn term(&self, term: &Term, sort: Option<&Sort>) -> String {
        let of_class = |inner, class| self.term(inner, Some(&Sort::Class(class)));
        let operand = |operand: &Term| match operand {
            Term::And(_) | Term::Or(_) => format!("({})", self.guard(operand)),
            _ => self.guard(operand),
        };
        match term {
            Term::Constant(value) => sort.map_or_else(|| positions(value), |sort| self.net.show(sort, value)),
            Term::Variable(variable) => self.variables[variable.index()].name.clone(),
            Term::Tuple(components) => {
                let shown = |(at, each)| self.term(each, component(sort, at));
                format!("({})", components.iter().enumerate().map(shown).join(", "))
            }
            Term::Successor(class, inner) => format!("{}++", of_class(inner, *class)),
            Term::Predecessor(class, inner) => format!("{}--", of_class(inner, *class)),
            Term::PartOf(partition, inner) => {
                format!("part({})", of_class(inner, self.net.partitions[*partition].whole))
            }
            Term::Compare(comparison, left, right) => {
                let sort = self.sort_of(left).or_else(|| self.sort_of(right));
                let [left, right] = [left, right].map(|side| self.term(side, sort.as_ref()));
                format!("{left} {} {right}", symbol(*comparison))
            }
            Term::Not(inner) => format!("not ({})", self.guard(inner)),
            Term::And(operands) => operands.iter().map(operand).join(" and "),
            Term::Or(operands) => operands.iter().map(operand).join(" or "),
            Term::Cardinality(multiset) => format!("|{}|", self.multiset(multiset, None)),
            Term::CardinalityOf(multiset, colour) => {
                let sort = self.sort_of(colour);
                let colour = self.term(colour, sort.as_ref());
                format!("count({colour} in {})", self.multiset(multiset, sort.as_ref()))
            }
            Term::Local(_) | Term::If(_) | Term::Apply(_) | Term::Iterate(_) => "…".to_owned(),
            Term::Contains(whole, part) => {
                format!("{} ⊇ {}", self.multiset(whole, None), self.multiset(part, None))
            }
        }
    }

    fn sort_of(&self, term: &Term) -> Option<Sort> {
        match term {
            Term::Variable(variable) => Some(self.variables[variable.index()].sort.clone()),
            Term::Successor(class, _) | Term::Predecessor(class, _) => Some(Sort::Class(*class)),
            Term::PartOf(partition, _) => Some(Sort::Class(self.net.partitions[*partition].parts)),
            Term::Tuple(components) => {
                components.iter().map(|each| self.sort_of(each)).collect::<Option<_>>().map(Sort::Product)
            }
            _ => None,
        }
    }
}

fn component(sort: Option<&Sort>, at: usize) -> Option<&Sort> {
    match sort? {
        Sort::Product(components) => components.get(at),
        _ => None,
    }
}

/// A value whose sort is not known, such as a number that a cardinality is compared with.
fn positions(value: &Value) -> String {
    match value {
        Value::Scalar(scalar) => scalar.to_string(),
        Value::Tuple(components) => format!("({})", components.iter().map(positions).join(", ")),
    }
}

fn symbol(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "=",
        Comparison::NotEqual => "≠",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "≤",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => "≥",
    }
}
