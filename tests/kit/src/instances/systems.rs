//! Random systems of reference nets, and random questions about them.

use fastrand::Rng;
use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::reference::{
    ChannelId, Expression, InscribedArc, Link, Operator, Place, ROOT_TEMPLATE, Shape, Token, Transition,
    Type, Variable,
};
use petrace_model::{ArcKind, Condition, Observer, PlaceId, Query, QueryKind, ReferenceNet, Sum, TemplateId};

use super::graph::{Garbage, InstanceGraph};
use super::interpreter::NUMBERS;
use crate::random::{Queries, map_atoms};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Black,
    Number,
    Reference,
    /// A tuple of a number and a reference.
    Pair,
    /// A list of two references.
    Link,
}

/// Every template has these places.
const PLACES: [Sort; 6] = [Sort::Black, Sort::Black, Sort::Number, Sort::Reference, Sort::Pair, Sort::Link];
const CHANNELS: usize = 3;

/// A channel's parameters, each with whether the caller gives its value.
type Signature = Vec<(Sort, bool)>;

/// A system with a few states at least, and its graph.
pub fn bounded_system(rng: &mut Rng, most_states: usize) -> (ReferenceNet, InstanceGraph) {
    loop {
        let net = system(rng);
        match InstanceGraph::explore(&net, most_states, Garbage::Dropped) {
            Some(graph) if graph.state_count() >= 5 && graph.longest_chain() > 1 => return (net, graph),
            _ => {}
        }
    }
}

fn system(rng: &mut Rng) -> ReferenceNet {
    let templates: IndexVec<TemplateId, _> = (0..rng.usize(2..=3)).map(|each| format!("N{each}")).collect();
    let mut parameter = || (PLACES[rng.usize(2..5)], rng.bool());
    let signatures = (0..CHANNELS).map(|arity| (0..arity).map(|_| parameter()).collect()).collect_vec();
    let (mut places, mut transitions) = (IndexVec::new(), IndexVec::new());
    for template in templates.indices() {
        for (position, sort) in PLACES.into_iter().enumerate() {
            let initial = match sort {
                Sort::Black if position == 0 => vec![(Token::Black, 1 + u64::from(rng.u8(..4) == 0))],
                Sort::Number => {
                    (0..NUMBERS).filter(|_| rng.u8(..3) == 0).map(|each| (Token::Int(each), 1)).collect()
                }
                _ => Vec::new(),
            };
            places.push(Place { template, initial });
        }
        for position in 0..rng.usize(3..=5) {
            let transition = Transition::of(template);
            let draft = Draft { rng, signatures: &signatures, templates: templates.len(), transition };
            transitions.push(if template == ROOT_TEMPLATE && position == 0 {
                draft.founder()
            } else {
                draft.any()
            });
        }
    }
    ReferenceNet::new(templates, places, transitions, (0..CHANNELS).map(|each| format!("c{each}")).collect())
}

/// A transition under construction. Each of its variables so far gets a value from somewhere.
struct Draft<'a> {
    rng: &'a mut Rng,
    signatures: &'a [Signature],
    templates: usize,
    transition: Transition,
}

impl Draft<'_> {
    /// It creates several instances at once.
    fn founder(mut self) -> Transition {
        self.arc(ArcKind::Input, 0, Expression::BLACK);
        (0..self.rng.usize(2..=3)).for_each(|_| self.create());
        self.call(0);
        self.arc(ArcKind::Output, 1, Expression::BLACK);
        self.transition
    }

    fn any(mut self) -> Transition {
        let is_called = self.rng.u8(..4) < if self.transition.template == ROOT_TEMPLATE { 1 } else { 3 };
        let channel = is_called.then(|| self.rng.usize(..CHANNELS));
        let signature = channel.map_or(&[][..], |channel| &self.signatures[channel]);
        let received =
            signature.iter().map(|&(sort, is_given)| is_given.then(|| self.pattern(sort))).collect_vec();
        let mut taken = 0;
        for _ in 0..self.rng.usize(usize::from(!is_called)..=2) {
            let (place, kind) =
                (self.place(), if self.rng.u8(..3) == 0 { ArcKind::Read } else { ArcKind::Input });
            let token = self.pattern(PLACES[place]);
            self.arc(kind, place, token);
            taken += usize::from(kind == ArcKind::Input);
        }
        if self.rng.u8(..10) == 0 {
            self.create();
        }
        // A call goes to a later channel than the one that it serves, so every chain ends.
        (0..self.rng.usize(..=2)).for_each(|_| self.call(channel.map_or(0, |own| own + 1)));
        self.restrict();
        for _ in 0..taken + usize::from(self.rng.u8(..6) == 0) {
            self.valued_arc(ArcKind::Output);
        }
        let arguments = received
            .into_iter()
            .zip(signature)
            .map(|(given, each)| given.unwrap_or_else(|| self.value(each.0)));
        let arguments = arguments.collect();
        self.transition.uplink = channel.map(|channel| Link { channel: ChannelId::new(channel), arguments });
        self.transition
    }

    fn restrict(&mut self) {
        let (operator, sort) = match self.rng.u8(..16) {
            0 | 1 => return self.valued_arc(ArcKind::Inhibitor),
            2 => {
                let place = self.place();
                return self.arc(ArcKind::Reset, place, Expression::BLACK);
            }
            3 => {
                let equation = (self.value(Sort::Pair), self.pattern(Sort::Pair));
                return self.transition.equations.push(equation);
            }
            4 => (Operator::Less, Sort::Number),
            5 | 6 => (Operator::Unequal, Sort::Reference),
            _ => return,
        };
        let guard = Expression::Apply(operator, vec![self.value(sort), self.value(sort)]);
        self.transition.equations.push((guard, Expression::TRUE));
    }

    fn create(&mut self) {
        let created = self.variable(Type::Instance);
        let template = TemplateId::new(self.rng.usize(1..self.templates));
        self.transition.creations.push((self.transition.variables.last_idx(), template));
        if self.rng.u8(..5) > 0 {
            self.arc(ArcKind::Output, 3, created);
        }
    }

    fn call(&mut self, first_channel: usize) {
        let Some(channel) = self.rng.choice(first_channel..CHANNELS).filter(|_| self.rng.u8(..3) > 0) else {
            return;
        };
        let (target, signature) = (self.value(Sort::Reference), &self.signatures[channel]);
        let given =
            signature.iter().map(|&(sort, is_given)| is_given.then(|| self.value(sort))).collect_vec();
        let arguments = given
            .into_iter()
            .zip(signature)
            .map(|(given, each)| given.unwrap_or_else(|| self.pattern(each.0)));
        let link = Link { channel: ChannelId::new(channel), arguments: arguments.collect() };
        self.transition.downlinks.push((target, link));
    }

    fn place(&mut self) -> usize {
        [0, 0, 1, 1, 2, 3, 3, 3, 4, 5][self.rng.usize(..10)]
    }

    fn valued_arc(&mut self, kind: ArcKind) {
        let place = self.place();
        let token = self.value(PLACES[place]);
        self.arc(kind, place, token);
    }

    fn arc(&mut self, kind: ArcKind, place: usize, token: Expression) {
        let place = PlaceId::new(self.transition.template.index() * PLACES.len() + place);
        let weight = 1 + u64::from(self.rng.u8(..20) == 0);
        self.transition.arcs.push(InscribedArc { kind, place, token, weight });
    }

    fn variable(&mut self, declared: Type) -> Expression {
        let name = format!("x{}", self.transition.variables.len());
        Expression::Variable(self.transition.variables.push(Variable { name, declared: Some(declared) }))
    }

    /// Mostly with new variables.
    fn pattern(&mut self, sort: Sort) -> Expression {
        match sort {
            Sort::Number if self.rng.u8(..6) > 0 => self.variable(Type::Int),
            Sort::Reference if self.rng.u8(..6) > 0 => self.variable(Type::Instance),
            _ => self.built(sort, Self::pattern),
        }
    }

    /// Of the variables so far.
    fn value(&mut self, sort: Sort) -> Expression {
        self.built(sort, Self::value)
    }

    fn built(&mut self, sort: Sort, part: fn(&mut Self, Sort) -> Expression) -> Expression {
        let number = |number| Expression::Constant(Token::Int(number));
        let list = |head, tail| Expression::Compound(Shape::List, vec![head, tail]);
        match sort {
            Sort::Black => Expression::BLACK,
            Sort::Reference => self.known(Type::Instance).unwrap_or(Expression::This),
            Sort::Number => match self.known(Type::Int) {
                Some(known) if self.rng.bool() => {
                    let successor = Expression::Apply(Operator::Plus, vec![known, number(1)]);
                    Expression::Apply(Operator::Remainder, vec![successor, number(NUMBERS)])
                }
                known => known.unwrap_or_else(|| number(self.rng.i32(0..NUMBERS))),
            },
            Sort::Pair => Expression::Compound(
                Shape::Tuple,
                vec![part(self, Sort::Number), part(self, Sort::Reference)],
            ),
            Sort::Link => {
                let (first, second) = (part(self, Sort::Reference), part(self, Sort::Reference));
                list(first, list(second, Expression::Constant(Token::EmptyList)))
            }
        }
    }

    fn known(&mut self, declared: Type) -> Option<Expression> {
        let fitting = self.transition.variables.iter().positions(|each| each.declared == Some(declared));
        self.rng
            .choice(fitting.collect_vec())
            .filter(|_| self.rng.u8(..6) > 0)
            .map(|each| Expression::Variable(each.into()))
    }
}

/// A few questions of the given kinds. Many of their atoms count the instances in which another atom holds.
pub fn queries(rng: &mut Rng, net: &ReferenceNet, kinds: &[QueryKind]) -> Vec<Query> {
    let draws = std::iter::repeat_with(|| {
        let kind = kinds[rng.usize(..kinds.len())];
        let query = Queries { rng, places: net.places.len(), transitions: net.transitions.len() }.query(kind);
        let mut observed = |atom: &Condition| {
            let template = match atom {
                Condition::AtMost(sum, _) => net.places[sum.places[0].0].template,
                Condition::Fireable(any_of) => net.transitions[any_of[0]].template,
                _ => TemplateId::new(rng.usize(..net.templates.len())),
            };
            let instances = Sum::observing(Observer::Instances(template, atom.clone()));
            match (rng.u8(..6), atom) {
                (0..3, _) => Condition::at_most(instances, rng.i128(0..=1)),
                (3, Condition::AtMost(..)) => {
                    let numbers = PlaceId::new(template.index() * PLACES.len() + 2);
                    let colours = vec![(numbers, Token::Int(rng.i32(0..NUMBERS)).to_value(), 1)];
                    Condition::at_most(Sum { colours, ..Sum::default() }, 0)
                }
                _ => atom.clone(),
            }
        };
        match query {
            Query::Bound(sum) if !sum.is_empty() => match observed(&Condition::AtMost(sum.clone(), 0)) {
                Condition::AtMost(other, _) => Query::Bound(other),
                _ => Query::Bound(sum),
            },
            _ if kind == QueryKind::Deadlock => query,
            _ => map_atoms(&query, &mut |atom| {
                if matches!(atom, Condition::Constant(_)) { atom.clone() } else { observed(atom) }
            }),
        }
    });
    draws.filter(|query| kinds.contains(&query.kind())).take(6).collect()
}
