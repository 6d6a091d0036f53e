//! Random well-typed terms.

use fastrand::Rng;
use index_vec::IndexVec;
use petrace_model::{ColouredNet, Comparison, Multiset, Sort, Term, Variable, VariableId};

use super::unfolding::colours;

/// The most bindings that a transition's variables may allow, so that the naive unfolding stays small.
const MOST_BINDINGS: u128 = 100;

/// The constructs that a net may use. With none, every permutation of a class is a symmetry; the first six
/// break symmetry, each in its own way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Liberties {
    pub uneven_start: bool,
    pub constants_on_arcs: bool,
    pub constants_in_guards: bool,
    pub order: bool,
    pub successors: bool,
    pub partitions: bool,
    /// `all`, subtraction and products of multisets on arcs, and multisets in guards.
    pub broadcasts: bool,
    /// Source transitions, and others that put more than they take.
    pub growth: bool,
}

impl Liberties {
    pub fn draw(rng: &mut Rng) -> Self {
        let eighths = [1, 2, 5][rng.usize(..3)];
        let mut sometimes = || rng.u8(..8) < eighths;
        Self {
            uneven_start: sometimes(),
            constants_on_arcs: sometimes(),
            constants_in_guards: sometimes(),
            order: sometimes(),
            successors: sometimes(),
            partitions: sometimes(),
            broadcasts: sometimes(),
            growth: sometimes(),
        }
    }
}

/// Draws the terms of one transition, and declares their variables as it goes.
pub(super) struct Terms<'a> {
    pub rng: &'a mut Rng,
    pub net: &'a ColouredNet,
    pub liberties: Liberties,
    pub variables: IndexVec<VariableId, Variable>,
    /// Out of ten, how often a variable is used again where a new one could be.
    pub reuse: u8,
}

impl Terms<'_> {
    pub fn constant(&mut self, sort: &Sort) -> Term {
        Term::Constant(self.rng.choice(colours(self.net, sort)).expect("no sort is empty"))
    }

    pub fn multiset(&mut self, sort: &Sort) -> Multiset {
        match (self.rng.u8(..if self.liberties.broadcasts { 18 } else { 12 }), sort) {
            (0, _) => self.token(sort).times([0, 2, 2, 2][self.rng.usize(..4)]),
            (1, _) => Multiset::sum([self.token(sort), self.token(sort)]),
            (12, _) => Multiset::All(sort.clone()),
            (13, _) => Multiset::All(sort.clone()).minus(self.token(sort)),
            (14, _) => self.multiset(sort).minus(self.multiset(sort)),
            (15, _) => Multiset::sum([self.multiset(sort), self.multiset(sort)]).times(self.rng.u64(1..=2)),
            (16.., Sort::Product(sorts)) => {
                Multiset::Product(sorts.iter().map(|each| self.multiset(each)).collect())
            }
            _ => self.token(sort),
        }
    }

    pub fn token(&mut self, sort: &Sort) -> Multiset {
        Multiset::One(self.term(sort, self.liberties.constants_on_arcs))
    }

    pub fn guard(&mut self, depth: usize) -> Term {
        match self.rng.u8(..if depth == 0 { 8 } else { 14 }) {
            8 => Term::Not(self.guard(depth - 1).into()),
            9 | 10 => Term::And(vec![self.guard(depth - 1), self.guard(depth - 1)]),
            11 | 12 => Term::Or(vec![self.guard(depth - 1), self.guard(depth - 1)]),
            13 => self.guard(depth - 1).implies(self.guard(depth - 1)),
            choice => self.atom(choice),
        }
    }

    fn atom(&mut self, choice: u8) -> Term {
        use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let Some(id) = self.rng.choice(self.variables.indices().collect::<Vec<_>>()) else {
            return Term::Constant((choice > 0).into());
        };
        let (variable, sort) = (Term::Variable(id), self.variables[id].sort.clone());
        let comparisons = [Equal, NotEqual, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual];
        let comparison = comparisons[self.rng.usize(..if self.liberties.order { 7 } else { 3 })];
        // PNML has no order on tuples, and the tester writes these nets to files.
        let is_unordered = matches!(sort, Sort::Product(_)) && comparison != Equal;
        let of_colours = if is_unordered { NotEqual } else { comparison };
        let mut partitions = self.net.partitions.iter_enumerated();
        match (choice, partitions.find(|(_, each)| sort == Sort::Class(each.whole))) {
            (0..=2, _) if self.liberties.broadcasts => {
                let bag = Box::new(self.multiset(&sort));
                match choice {
                    0 => Term::Contains(bag, self.multiset(&sort).into()),
                    1 => Term::compare(comparison, Term::Cardinality(bag), Term::scalar(1)),
                    _ => {
                        Term::compare(comparison, Term::CardinalityOf(bag, variable.into()), Term::scalar(1))
                    }
                }
            }
            (3 | 4, Some((id, partition))) => {
                let part = self.term(&Sort::Class(partition.parts), true);
                Term::compare(comparison, Term::PartOf(id, variable.into()), part)
            }
            (3, _) if sort == Sort::BOOLEAN && self.liberties.constants_in_guards => variable,
            _ if self.liberties.constants_in_guards && self.rng.u8(..4) > 0 => {
                Term::compare(of_colours, variable, self.constant(&sort))
            }
            _ => Term::compare(of_colours, self.term(&sort, false), variable),
        }
    }

    fn term(&mut self, sort: &Sort, constants: bool) -> Term {
        let partition = self.net.partitions.iter_enumerated().find(|each| *sort == Sort::Class(each.1.parts));
        match (self.rng.u8(..12), sort, partition) {
            _ if *sort == Sort::DOT => self.constant(sort),
            (0..=2, ..) if constants => self.constant(sort),
            (..=10, Sort::Product(sorts), _) => {
                Term::Tuple(sorts.iter().map(|each| self.term(each, constants)).collect())
            }
            (3..=5, &Sort::Class(class), _) if self.liberties.successors && *sort != Sort::BOOLEAN => {
                let step = if self.rng.bool() { Term::Successor } else { Term::Predecessor };
                let inner = self.term(sort, constants);
                // In PNML the parts of a partition have no order.
                if partition.is_some() { inner } else { step(class, inner.into()) }
            }
            (6..=9, _, Some((id, partition))) => {
                Term::PartOf(id, self.term(&Sort::Class(partition.whole), constants).into())
            }
            (6, ..) if *sort == Sort::BOOLEAN => self.guard(0),
            _ => self.variable(sort),
        }
    }

    fn variable(&mut self, sort: &Sort) -> Term {
        let sizes =
            self.variables.iter().map(|each| &each.sort).chain([sort]).map(|each| self.net.sort_size(each));
        let has_room = sizes.product::<u128>() <= MOST_BINDINGS;
        let known: Vec<_> = self.variables.indices().filter(|&id| self.variables[id].sort == *sort).collect();
        match self.rng.choice(known) {
            Some(known) if !has_room || self.rng.u8(..10) < self.reuse => Term::Variable(known),
            None if !has_room => self.constant(sort),
            _ => {
                let name = format!("x{}", self.variables.len());
                Term::Variable(self.variables.push(Variable { name, sort: sort.clone() }))
            }
        }
    }
}
