//! Transitions compiled for speed. A binding is a row of *slots*, one for each scalar of each variable, that
//! hold positions in their classes. Rare constructs stay as they are, and the model evaluates them.

use std::ops::Range;

use index_vec::IndexVec;
use petrace_contract::Stop;
use petrace_model::{
    Binding, ClassId, ColouredNet, ColouredTransition, Comparison, Multiset, PlaceId, Sort, Term, Tokens,
    Undefined, VariableId,
};

use crate::colours::undefined;

/// An index into a binding's positions.
pub type Slot = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Constant(u64),
    /// The colour `shift` places after the slot's, in a class of this size.
    Shifted {
        slot: Slot,
        shift: u64,
        size: u64,
    },
}

impl Scalar {
    #[inline]
    pub fn value(self, slots: &[u64]) -> u64 {
        match self {
            Self::Constant(position) => position,
            Self::Shifted { slot, shift, size } => wrapped(slots[slot] + shift, size),
        }
    }

    /// Sets the slot so that the scalar has this value.
    #[inline]
    pub fn solve(self, value: u64, slots: &mut [u64]) {
        if let Self::Shifted { slot, shift, size } = self {
            slots[slot] = wrapped(value + size - shift, size);
        }
    }

    pub fn slot(self) -> Option<Slot> {
        match self {
            Self::Constant(_) => None,
            Self::Shifted { slot, .. } => Some(slot),
        }
    }
}

/// The remainder of a number below `2 * size`, without dividing.
#[inline]
fn wrapped(position: u64, size: u64) -> u64 {
    if position >= size { position - size } else { position }
}

pub struct Token {
    pub count: Tokens,
    pub components: Vec<Scalar>,
}

/// What a transition takes from a place, or puts there.
pub struct Side<'a> {
    pub tokens: Vec<Token>,
    pub rest: Vec<(Tokens, &'a Multiset)>,
}

pub struct FlatFlow<'a> {
    pub place: PlaceId,
    pub take: Side<'a>,
    pub put: Side<'a>,
}

pub struct Test<'a> {
    pub form: Form<'a>,
    /// Those that it reads, each once.
    pub slots: Vec<Slot>,
}

pub enum Form<'a> {
    Compare(Comparison, Scalar, Scalar),
    Not(Box<Test<'a>>),
    /// Whether any operand has this truth, negated if the truth is false: `true` is "or", and `false` "and".
    Junction(bool, Vec<Test<'a>>),
    Opaque(&'a Term),
}

pub struct FlatTransition<'a> {
    net: &'a ColouredNet,
    source: &'a ColouredTransition,
    slots_of: IndexVec<VariableId, Range<Slot>>,
    /// The size of each slot's class.
    pub sizes: Vec<u64>,
    /// The guard's conjuncts.
    pub tests: Vec<Test<'a>>,
    pub flows: Vec<FlatFlow<'a>>,
}

impl<'a> FlatTransition<'a> {
    pub fn new(net: &'a ColouredNet, source: &'a ColouredTransition) -> Self {
        let (mut slots_of, mut sizes) = (IndexVec::new(), Vec::new());
        for variable in &source.variables {
            let first = sizes.len();
            sizes.extend(variable.sort.classes().into_iter().map(|class| net.classes[class].size()));
            slots_of.push(first..sizes.len());
        }
        let mut flat = Self { net, source, slots_of, sizes, tests: Vec::new(), flows: Vec::new() };
        flat.tests = source.guard.conjuncts().into_iter().map(|conjunct| flat.test(conjunct)).collect();
        let flows = source.flows().iter().map(|flow| {
            let sort = &net.places[flow.place].sort;
            FlatFlow { place: flow.place, take: flat.side(&flow.take, sort), put: flat.side(&flow.put, sort) }
        });
        flat.flows = flows.collect();
        flat
    }

    pub fn slots(&self, variables: Vec<VariableId>) -> Vec<Slot> {
        variables.into_iter().flat_map(|variable| self.slots_of[variable].clone()).collect()
    }

    pub fn binding(&self, slots: &[u64]) -> Result<Binding, Stop> {
        self.net.binding_at(self.source, slots).ok_or_else(|| undefined(Undefined::Unbound))
    }

    pub fn passes(&self, test: &Test, slots: &[u64]) -> Result<bool, Stop> {
        Ok(match &test.form {
            Form::Compare(comparison, left, right) => comparison.holds(left.value(slots), right.value(slots)),
            Form::Not(inner) => !self.passes(inner, slots)?,
            Form::Junction(decisive, operands) => {
                for operand in operands {
                    if self.passes(operand, slots)? == *decisive {
                        return Ok(*decisive);
                    }
                }
                !decisive
            }
            Form::Opaque(term) => self.net.holds(term, &*self.binding(slots)?).map_err(undefined)?,
        })
    }

    fn side(&self, multiset: &'a Multiset, sort: &Sort) -> Side<'a> {
        let mut side = Side { tokens: Vec::new(), rest: Vec::new() };
        for (count, summand) in multiset.summands() {
            let components = if let Multiset::One(term) = summand { self.scalars(term, sort) } else { None };
            match components {
                Some(components) => side.tokens.push(Token { count, components }),
                None => side.rest.push((count, summand)),
            }
        }
        side
    }

    fn test(&self, term: &'a Term) -> Test<'a> {
        let all = |operands: &'a [Term]| operands.iter().map(|operand| self.test(operand)).collect();
        let form = match term {
            Term::Not(inner) => Form::Not(self.test(inner).into()),
            Term::And(operands) => Form::Junction(false, all(operands)),
            Term::Or(operands) => Form::Junction(true, all(operands)),
            Term::Compare(comparison, left, right) => {
                let sort = self.class_of(left).or_else(|| self.class_of(right)).map(Sort::Class);
                let scalar = |term| self.scalars(term, sort.as_ref()?)?.pop();
                let sides = scalar(left).zip(scalar(right));
                sides.map_or(Form::Opaque(term), |(left, right)| Form::Compare(*comparison, left, right))
            }
            _ => Form::Opaque(term),
        };
        Test { form, slots: self.slots(term.variables()) }
    }

    fn class_of(&self, term: &Term) -> Option<ClassId> {
        match term {
            Term::Successor(class, _) | Term::Predecessor(class, _) => Some(*class),
            Term::Variable(variable) => match self.source.variables[*variable].sort {
                Sort::Class(class) => Some(class),
                Sort::Product(_) | Sort::Composite(_) => None,
            },
            _ => None,
        }
    }

    /// The term's components as colours of the sort, if they are that simple.
    fn scalars(&self, term: &Term, sort: &Sort) -> Option<Vec<Scalar>> {
        match (term, sort) {
            (Term::Constant(colour), _) if self.net.is_colour_of(sort, colour) => {
                Some(self.net.positions(sort, colour).into_iter().map(Scalar::Constant).collect())
            }
            (Term::Variable(variable), _) if self.source.variables[*variable].sort == *sort => {
                let unshifted = |slot| Scalar::Shifted { slot, shift: 0, size: self.sizes[slot] };
                Some(self.slots_of[*variable].clone().map(unshifted).collect())
            }
            (Term::Tuple(terms), Sort::Product(sorts)) if terms.len() == sorts.len() => {
                let components = terms.iter().zip(sorts).map(|(term, sort)| self.scalars(term, sort));
                Some(components.collect::<Option<Vec<_>>>()?.concat())
            }
            (Term::Successor(class, inner) | Term::Predecessor(class, inner), _)
                if *sort == Sort::Class(*class) =>
            {
                let size = self.net.classes[*class].size();
                let step = if matches!(term, Term::Successor(..)) { 1 } else { size - 1 };
                Some(vec![match self.scalars(inner, sort)?.pop()? {
                    Scalar::Constant(position) => Scalar::Constant((position + step) % size),
                    Scalar::Shifted { slot, shift, .. } => {
                        Scalar::Shifted { slot, shift: (shift + step) % size, size }
                    }
                }])
            }
            _ => None,
        }
    }
}
