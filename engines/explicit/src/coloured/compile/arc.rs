//! The multisets on arcs, compiled.

use petrace_model::{Multiset, Overflow, Sort, Term, Tokens};
use smallvec::{SmallVec, smallvec};

use super::binding::{Binding, Fields, Variables};
use super::scalar::Scalar;
use super::shape::{Colour, Digit};

/// Colours with their counts.
pub type Listing = SmallVec<[(Colour, Tokens); 4]>;

/// An expression for a colour, or for what some of its digits add to it.
#[derive(Clone, Debug, Default)]
pub struct Pattern<'net>(pub Vec<(Scalar<'net>, Digit)>);

/// Inside a product, each factor lists only what its own digits add to a colour.
#[derive(Clone, Debug)]
pub enum Arc<'net> {
    One(Pattern<'net>),
    All { size: u64, stride: u64 },
    Sum(Vec<(Tokens, Self)>),
    Difference(Box<[Self; 2]>),
    Product(Vec<Self>),
}

impl<'net> Pattern<'net> {
    pub fn compile(term: &'net Term, digits: &[Digit], variables: &Variables<'net>) -> Self {
        Self(Scalar::compile(term, variables).into_iter().zip(digits.iter().copied()).collect())
    }

    #[inline]
    pub fn evaluate(&self, binding: Binding) -> Result<Colour, Overflow> {
        self.0
            .iter()
            .try_fold(0, |colour, (scalar, digit)| Ok(colour + digit.weigh(scalar.evaluate(binding)?)))
    }

    pub fn needs(&self) -> Fields {
        self.0.iter().fold(0, |needs, (scalar, _)| needs | scalar.needs())
    }
}

impl<'net> Arc<'net> {
    pub fn compile(
        multiset: &'net Multiset,
        sort: &Sort,
        digits: &[Digit],
        variables: &Variables<'net>,
    ) -> Self {
        let compile = |multiset| Self::compile(multiset, sort, digits, variables);
        match multiset {
            Multiset::One(term) => Self::One(Pattern::compile(term, digits, variables)),
            Multiset::All(_) => Self::All {
                size: digits.iter().map(|digit| digit.size).product(),
                stride: digits.last().map_or(1, |digit| digit.stride),
            },
            Multiset::Sum(operands) => Self::Sum(operands.iter().map(|each| (1, compile(each))).collect()),
            // A net with data is not compiled here.
            Multiset::If(..) => Self::Sum(Vec::new()),
            Multiset::Scaled(times, inner) => Self::Sum(vec![(*times, compile(inner))]),
            Multiset::Difference(left, right) => Self::Difference([compile(left), compile(right)].into()),
            Multiset::Product(factors) => {
                let sorts = if let Sort::Product(sorts) = sort { sorts } else { std::slice::from_ref(sort) };
                let mut rest = digits;
                let factor = |(factor, sort): (_, &Sort)| {
                    let own;
                    (own, rest) = rest.split_at(sort.classes().len());
                    Self::compile(factor, sort, own, variables)
                };
                Self::Product(factors.iter().zip(sorts).map(factor).collect())
            }
        }
    }

    /// Its colours in ascending order, each once, and none with a count of zero.
    #[inline]
    pub fn evaluate(&self, binding: Binding) -> Result<Listing, Overflow> {
        let mut listing = Listing::new();
        match self {
            Self::One(pattern) => listing.push((pattern.evaluate(binding)?, 1)),
            Self::Sum(operands) if operands.is_empty() => {}
            compound => {
                compound.list(binding, 1, &mut listing)?;
                merge(&mut listing)?;
            }
        }
        Ok(listing)
    }

    fn list(&self, binding: Binding, factor: Tokens, listing: &mut Listing) -> Result<(), Overflow> {
        let times = |one: Tokens, other: Tokens| one.checked_mul(other).ok_or(Overflow);
        match self {
            Self::One(pattern) => listing.push((pattern.evaluate(binding)?, factor)),
            Self::All { size, stride } => listing.extend((0..*size).map(|rank| (rank * stride, factor))),
            Self::Sum(operands) => {
                for (count, operand) in operands {
                    operand.list(binding, times(*count, factor)?, listing)?;
                }
            }
            Self::Difference(sides) => {
                let removed = sides[1].evaluate(binding)?;
                for (colour, count) in sides[0].evaluate(binding)? {
                    let less =
                        removed.binary_search_by_key(&colour, |each| each.0).map_or(0, |at| removed[at].1);
                    listing.push((colour, times(count.saturating_sub(less), factor)?));
                }
            }
            Self::Product(factors) => {
                let mut tuples: Listing = smallvec![(0, factor)];
                for each in factors {
                    let next = each.evaluate(binding)?;
                    let pairs = itertools::iproduct!(&tuples, &next);
                    let longer = pairs.map(|(start, end)| Ok((start.0 + end.0, times(start.1, end.1)?)));
                    tuples = longer.collect::<Result<_, Overflow>>()?;
                }
                listing.extend(tuples);
            }
        }
        Ok(())
    }
}

fn merge(listing: &mut Listing) -> Result<(), Overflow> {
    listing.iter().try_fold(0, |total: Tokens, each| total.checked_add(each.1)).ok_or(Overflow)?;
    listing.retain(|each| each.1 > 0);
    listing.sort_unstable();
    listing.dedup_by(|next, kept| {
        let repeats = next.0 == kept.0;
        kept.1 += if repeats { next.1 } else { 0 };
        repeats
    });
    Ok(())
}
