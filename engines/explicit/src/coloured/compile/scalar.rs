//! Terms, compiled to one expression for each of their scalars.

use petrace_model::{ClassId, Comparison, Overflow, Term, Value};

use super::binding::{Binding, Field, Fields, Variables};

/// A truth is 0 or 1.
#[derive(Clone, Debug)]
pub enum Scalar<'net> {
    Constant(i64),
    Variable(Field),
    /// The colour so many steps on, wrapping round.
    Turned {
        inner: Box<Self>,
        first: i64,
        size: u64,
        steps: u64,
    },
    Part {
        inner: Box<Self>,
        first: i64,
        part_of: &'net [i64],
    },
    Compare(Comparison, Box<[Self; 2]>),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// A term that is too rare to deserve compiling, which the model evaluates.
    Interpreted(&'net Term, Box<Variables<'net>>),
}

/// The position so many steps on in a class, for `steps` up to its size.
#[inline]
pub fn turn(position: u64, steps: u64, size: u64) -> u64 {
    if position >= size - steps { position - (size - steps) } else { position + steps }
}

impl<'net> Scalar<'net> {
    /// The term's scalars, left to right.
    pub fn compile(term: &'net Term, variables: &Variables<'net>) -> Vec<Self> {
        let net = variables.net;
        let compile = |term| Self::compile(term, variables);
        let each = |terms: &'net [Term]| terms.iter().flat_map(compile).collect();
        let first = |class: ClassId| *net.classes[class].colours().start();
        match term {
            Term::Constant(value) => value.scalars().into_iter().map(Self::Constant).collect(),
            Term::Variable(id) => variables.fields[*id].iter().copied().map(Self::Variable).collect(),
            Term::Tuple(terms) => each(terms),
            Term::Successor(class, inner) | Term::Predecessor(class, inner) => {
                let (first, size) = (first(*class), net.classes[*class].size());
                let steps = if matches!(term, Term::Successor(..)) { 1 } else { size - 1 };
                let turned = |inner: Self| Self::Turned { inner: inner.into(), first, size, steps };
                compile(inner).into_iter().map(turned).collect()
            }
            Term::PartOf(partition, inner) => {
                let partition = &net.partitions[*partition];
                let (first, part_of) = (first(partition.whole), &partition.part_of[..]);
                compile(inner)
                    .into_iter()
                    .map(|inner| Self::Part { inner: inner.into(), first, part_of })
                    .collect()
            }
            Term::Compare(comparison, left, right) => {
                let pairs = compile(left).into_iter().zip(compile(right)).map(Into::into);
                vec![Self::lexicographic(*comparison, pairs.collect())]
            }
            Term::Not(inner) => {
                let is_false = |inner| Self::Compare(Comparison::Equal, [inner, Self::Constant(0)].into());
                compile(inner).into_iter().map(is_false).collect()
            }
            Term::And(terms) => vec![Self::All(each(terms))],
            Term::Or(terms) => vec![Self::Any(each(terms))],
            Term::Cardinality(_)
            | Term::CardinalityOf(..)
            | Term::Contains(..)
            | Term::Local(_)
            | Term::If(_)
            | Term::Apply(_)
            | Term::Iterate(_) => {
                vec![Self::Interpreted(term, variables.clone().into())]
            }
        }
    }

    fn lexicographic(comparison: Comparison, pairs: Vec<[Self; 2]>) -> Self {
        let mut pairs = pairs.into_iter().map(Box::new).rev();
        let last = pairs.next().map_or(Self::Constant(1), |pair| Self::Compare(comparison, pair));
        pairs.fold(last, |rest, pair| {
            let when_tied = |rest| Self::All(vec![Self::Compare(Comparison::Equal, pair.clone()), rest]);
            let strictly = |comparison| Self::Compare(comparison, pair.clone());
            match comparison {
                Comparison::Equal => when_tied(rest),
                Comparison::NotEqual => Self::Any(vec![strictly(comparison), rest]),
                Comparison::Less | Comparison::LessOrEqual => {
                    Self::Any(vec![strictly(Comparison::Less), when_tied(rest)])
                }
                Comparison::Greater | Comparison::GreaterOrEqual => {
                    Self::Any(vec![strictly(Comparison::Greater), when_tied(rest)])
                }
            }
        })
    }

    #[inline]
    pub fn evaluate(&self, binding: Binding) -> Result<i64, Overflow> {
        match self {
            Self::Constant(value) => Ok(*value),
            Self::Variable(field) => Ok(binding.scalar(field)),
            compound => compound.evaluate_compound(binding),
        }
    }

    fn evaluate_compound(&self, binding: Binding) -> Result<i64, Overflow> {
        Ok(match self {
            Self::Constant(_) | Self::Variable(_) => self.evaluate(binding)?,
            Self::Turned { inner, first, size, steps } => {
                first.wrapping_add_unsigned(turn(inner.evaluate(binding)?.abs_diff(*first), *steps, *size))
            }
            Self::Part { inner, first, part_of } => {
                part_of[inner.evaluate(binding)?.abs_diff(*first) as usize]
            }
            Self::Compare(comparison, sides) => {
                comparison.holds(sides[0].evaluate(binding)?, sides[1].evaluate(binding)?).into()
            }
            Self::All(operands) | Self::Any(operands) => {
                let neutral = i64::from(matches!(self, Self::All(_)));
                for operand in operands {
                    if operand.evaluate(binding)? != neutral {
                        return Ok(1 - neutral);
                    }
                }
                neutral
            }
            Self::Interpreted(term, variables) => {
                // In a well-typed net, only an overflow leaves a term without a value.
                let value = variables.net.evaluate(term, &*variables.values(binding));
                value.ok().as_ref().and_then(Value::as_scalar).ok_or(Overflow)?
            }
        })
    }

    /// The fields that its value depends on.
    pub fn needs(&self) -> Fields {
        let all = |operands: &[Self]| operands.iter().fold(0, |needs, each| needs | each.needs());
        match self {
            Self::Constant(_) => 0,
            Self::Variable(field) => field.bits(),
            Self::Turned { inner, .. } | Self::Part { inner, .. } => inner.needs(),
            Self::Compare(_, sides) => all(&sides[..]),
            Self::All(operands) | Self::Any(operands) => all(operands),
            Self::Interpreted(term, variables) => variables.bits(&term.variables()),
        }
    }

    /// The field that its value determines, if any, and the steps from that value on to the field's.
    pub fn inverse(&self) -> Option<(Field, u64)> {
        match self {
            Self::Variable(field) => Some((*field, 0)),
            Self::Turned { inner, size, steps, .. } => {
                inner.inverse().map(|(field, back)| (field, turn(back, size - steps, *size)))
            }
            _ => None,
        }
    }

    /// The truths that must all hold for this one to hold.
    pub fn conjuncts(self) -> Vec<Self> {
        match self {
            Self::All(operands) => operands.into_iter().flat_map(Self::conjuncts).collect(),
            Self::Constant(1) => Vec::new(),
            other => vec![other],
        }
    }
}
