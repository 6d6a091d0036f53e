//! What a net's text asks of a symmetry.
//!
//! Variables, equality and `all` treat every colour alike. Everything else is written down as *statements* about
//! colours, which a symmetry must map to statements. The summands of one sum, or the operands of one junction,
//! that differ only in their constants make statements of one kind; so `a + b` lets `a` and `b` change places.

use std::slice::Iter;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{
    ClassId, ColouredNet, ColouredTransition, Comparison, HashMap, HashSet, Multiset, PartitionId, PlaceId,
    Term, Tokens, Value,
};

use crate::coloured::compile::{Colour, Program};

/// A class with more colours than this is left as it is.
const LARGEST_CLASS: u64 = 1 << 20;

/// Each colour's class, and its position there.
pub type Colours = Vec<(ClassId, u64)>;

/// The class whose symmetries move a scalar. Numbers, truths and parts have none.
type Mover = Option<ClassId>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    None,
    Rotations,
    Permutations,
}

pub struct Constraints<'net> {
    net: &'net ColouredNet,
    pub freedom: IndexVec<ClassId, Freedom>,
    /// How often each is made, by its kind and its colours.
    pub statements: HashMap<(usize, Colours), u64>,
    /// By where in the text it is made, a number, and the term without its constants.
    kinds: HashMap<(usize, Tokens, Term), usize>,
    contexts: usize,
    /// The positions at which comparisons with constants cut each class.
    cuts: IndexVec<ClassId, Vec<i128>>,
    partitions: HashSet<PartitionId>,
}

/// Reads the terms of one transition.
struct Reader<'a, 'net> {
    constraints: &'a mut Constraints<'net>,
    transition: &'net ColouredTransition,
}

impl<'net> Constraints<'net> {
    /// The `named` colours must stay where they are.
    pub fn of(program: &Program<'net>, named: &[(PlaceId, Colour)]) -> Self {
        let net = program.net;
        let mut freedom = index_vec![Freedom::None; net.classes.len()];
        for digit in program.shapes.iter().flat_map(|shape| &shape.digits) {
            if (2..=LARGEST_CLASS).contains(&digit.size) {
                freedom[digit.class] = Freedom::Permutations;
            }
        }
        let mut constraints = Self {
            net,
            freedom,
            statements: HashMap::default(),
            kinds: HashMap::default(),
            contexts: 0,
            cuts: index_vec![Vec::new(); net.classes.len()],
            partitions: HashSet::default(),
        };
        net.transitions
            .iter()
            .for_each(|transition| Reader { constraints: &mut constraints, transition }.read());
        let initial =
            program.initial.iter_enumerated().map(|(place, spread)| (place, spread.exceptions.clone()));
        for (place, tokens) in initial.chain(named.iter().map(|&(place, colour)| (place, vec![(colour, 1)])))
        {
            let (context, digits) = (constraints.new_context(), &program.shapes[place].digits);
            for (colour, count) in tokens {
                let colours = digits.iter().map(|digit| (digit.class, digit.position(colour))).collect();
                constraints.state((context, count, Term::TRUE), colours);
            }
        }
        for (class, mut cuts) in std::mem::take(&mut constraints.cuts).into_iter_enumerated() {
            cuts.sort_unstable();
            if !cuts.is_empty() {
                constraints
                    .divide(class, |position| cuts.partition_point(|&cut| cut <= position.into()) as u64);
            }
        }
        for partition in std::mem::take(&mut constraints.partitions).into_iter().map(|id| &net.partitions[id])
        {
            constraints
                .divide(partition.whole, |position| partition.part_of[position as usize].cast_unsigned());
        }
        constraints
    }

    fn new_context(&mut self) -> usize {
        self.contexts += 1;
        self.contexts
    }

    fn state(&mut self, kind: (usize, Tokens, Term), colours: Colours) {
        if colours.iter().any(|colour| self.freedom[colour.0] > Freedom::None) {
            let next = self.kinds.len();
            *self.statements.entry((*self.kinds.entry(kind).or_insert(next), colours)).or_default() += 1;
        }
    }

    /// Keeps each colour of the class in its part.
    fn divide(&mut self, class: ClassId, part: impl Fn(u64) -> u64) {
        if self.freedom[class] > Freedom::None {
            let context = self.new_context();
            for position in 0..self.net.classes[class].size() {
                self.state((context, part(position), Term::TRUE), vec![(class, position)]);
            }
        }
    }

    fn limit(&mut self, mover: Mover, most: Freedom) {
        if let Some(class) = mover {
            self.freedom[class] = self.freedom[class].min(most);
        }
    }
}

impl Reader<'_, '_> {
    fn read(&mut self) {
        self.interchangeable([(1, &self.transition.guard)], &[]);
        for flow in self.transition.flows() {
            let movers =
                self.constraints.net.places[flow.place].sort.classes().into_iter().map(Some).collect_vec();
            [&flow.take, &flow.put].into_iter().for_each(|arc| self.multiset(arc, &movers));
        }
    }

    /// Terms, with their factors, whose order does not matter.
    fn interchangeable<'t>(&mut self, terms: impl IntoIterator<Item = (Tokens, &'t Term)>, movers: &[Mover]) {
        let context = self.constraints.new_context();
        for (factor, term) in terms {
            let mut constants = Colours::new();
            let outline = self.outline(term, &mut movers.iter(), &mut constants);
            self.constraints.state((context, factor, outline), constants);
        }
    }

    fn multiset(&mut self, multiset: &Multiset, movers: &[Mover]) {
        let mut tokens = Vec::new();
        for (factor, summand) in multiset.summands() {
            match summand {
                Multiset::One(term) => tokens.push((factor, term)),
                Multiset::All(_) => self.expect(self.multiset_movers(summand), &mut movers.iter()),
                Multiset::Sum(operands) => operands.iter().for_each(|each| self.multiset(each, movers)),
                Multiset::Scaled(_, inner) | Multiset::If(_, inner) => self.multiset(inner, movers),
                Multiset::Difference(left, right) => {
                    [left, right].into_iter().for_each(|side| self.multiset(side, movers));
                }
                Multiset::Product(factors) => {
                    let mut rest = movers;
                    for factor in factors {
                        self.multiset(factor, rest);
                        rest = rest.get(self.multiset_movers(factor).len()..).unwrap_or_default();
                    }
                }
            }
        }
        self.interchangeable(tokens, movers);
    }

    /// Scalars that stand where others are expected must move together, or else neither may move.
    fn expect(&mut self, found: impl IntoIterator<Item = Mover>, expected: &mut Iter<Mover>) {
        for found in found {
            let expected = expected.next().copied().flatten();
            if found != expected {
                [found, expected].into_iter().for_each(|mover| self.constraints.limit(mover, Freedom::None));
            }
        }
    }

    /// The term with its movable constants taken out. A part that makes its own statements is kept whole.
    fn outline(&mut self, term: &Term, expected: &mut Iter<Mover>, constants: &mut Colours) -> Term {
        let net = self.constraints.net;
        if !matches!(term, Term::Constant(_) | Term::Tuple(_)) {
            self.expect(self.movers(term), expected);
        }
        let mut inside = |reader: &mut Self, inner: &Term, movers: &[Mover]| {
            Box::new(reader.outline(inner, &mut movers.iter(), constants))
        };
        match term {
            Term::Constant(value) => {
                let take_out = |scalar| match expected.next().copied().flatten() {
                    Some(class) if net.classes[class].colours().contains(&scalar) => {
                        constants.push((class, net.classes[class].position(scalar)));
                        Term::Tuple(Vec::new())
                    }
                    _ => Term::scalar(scalar),
                };
                return Term::Tuple(value.scalars().into_iter().map(take_out).collect());
            }
            Term::Tuple(terms) => {
                return Term::Tuple(
                    terms.iter().map(|each| self.outline(each, expected, constants)).collect(),
                );
            }
            Term::Successor(class, inner) | Term::Predecessor(class, inner) => {
                self.constraints.limit(Some(*class), Freedom::Rotations);
                let step =
                    if matches!(term, Term::Successor(..)) { Term::Successor } else { Term::Predecessor };
                return step(*class, inside(self, inner, &[Some(*class)]));
            }
            Term::PartOf(partition, inner) => {
                self.constraints.partitions.insert(*partition);
                return Term::PartOf(
                    *partition,
                    inside(self, inner, &[Some(net.partitions[*partition].whole)]),
                );
            }
            Term::Not(inner) => return Term::Not(inside(self, inner, &[])),
            Term::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), left, right) => {
                let movers = either(self.movers(left), self.movers(right));
                return Term::Compare(*comparison, inside(self, left, &movers), inside(self, right, &movers));
            }
            Term::Compare(comparison, left, right) => self.order(*comparison, left, right),
            // Only symmetric nets are searched for symmetries.
            Term::Variable(_) | Term::Local(_) | Term::If(_) | Term::Apply(_) | Term::Iterate(_) => {}
            Term::And(operands) | Term::Or(operands) => {
                self.interchangeable(operands.iter().map(|each| (1, each)), &[]);
            }
            Term::Cardinality(multiset) => self.multiset(multiset, &self.multiset_movers(multiset)),
            Term::CardinalityOf(multiset, colour) => {
                let movers = either(self.multiset_movers(multiset), self.movers(colour));
                self.multiset(multiset, &movers);
                self.interchangeable([(1, &**colour)], &movers);
            }
            Term::Contains(larger, smaller) => {
                let movers = either(self.multiset_movers(larger), self.multiset_movers(smaller));
                [larger, smaller].into_iter().for_each(|side| self.multiset(side, &movers));
            }
        }
        term.clone()
    }

    /// A comparison with a constant cuts a class in two. Any other leaves it no symmetry.
    fn order(&mut self, comparison: Comparison, left: &Term, right: &Term) {
        for (side, opposite, is_left) in [(left, right, true), (right, left, false)] {
            let movers = self.movers(side);
            match (&movers[..], opposite) {
                (&[Some(class)], &Term::Constant(Value::Scalar(limit))) => {
                    let first = *self.constraints.net.classes[class].colours().start();
                    let goes_below =
                        matches!(comparison, Comparison::LessOrEqual | Comparison::Greater) == is_left;
                    self.constraints.cuts[class]
                        .push(i128::from(limit) - i128::from(first) + i128::from(goes_below));
                    self.interchangeable([(1, side)], &movers);
                }
                _ => self.interchangeable([(1, side)], &[]),
            }
        }
    }

    /// One for each scalar of the term. A constant has none of its own.
    fn movers(&self, term: &Term) -> Vec<Mover> {
        match term {
            Term::Constant(value) => vec![None; value.scalars().len()],
            Term::Variable(id) => {
                self.transition.variables[*id].sort.classes().into_iter().map(Some).collect()
            }
            Term::Tuple(terms) => terms.iter().flat_map(|each| self.movers(each)).collect(),
            Term::Successor(class, _) | Term::Predecessor(class, _) => vec![Some(*class)],
            _ => vec![None],
        }
    }

    fn multiset_movers(&self, multiset: &Multiset) -> Vec<Mover> {
        let of = |multiset| self.multiset_movers(multiset);
        match multiset {
            Multiset::One(term) => self.movers(term),
            Multiset::All(sort) => sort.classes().into_iter().map(Some).collect(),
            Multiset::Sum(operands) => operands.iter().map(of).fold(Vec::new(), either),
            Multiset::Scaled(_, inner) | Multiset::If(_, inner) => of(inner),
            Multiset::Difference(left, right) => either(of(left), of(right)),
            Multiset::Product(factors) => factors.iter().flat_map(of).collect(),
        }
    }
}

fn either(one: Vec<Mover>, other: Vec<Mover>) -> Vec<Mover> {
    one.into_iter().zip_longest(other).map(|pair| pair.reduce(Option::or)).collect()
}
