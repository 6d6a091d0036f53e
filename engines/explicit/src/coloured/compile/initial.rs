//! Initial markings, evaluated without listing the colours of `all`.

use itertools::{EitherOrBoth, Itertools};
use petrace_contract::Stop;
use petrace_model::{ColouredNet, Multiset, Overflow, Tokens};

use super::MOST_LISTED;
use super::shape::{Colour, Shape};

/// A count that every colour has, but for a few.
#[derive(Clone, Debug, Default)]
pub struct Spread {
    pub usual: Tokens,
    /// In ascending order, and none with the usual count.
    pub exceptions: Vec<(Colour, Tokens)>,
}

impl Spread {
    pub fn of(net: &ColouredNet, multiset: &Multiset, shape: &Shape) -> Result<Self, Stop> {
        let of = |multiset| Self::of(net, multiset, shape);
        if let Some(usual) = uniform_count(multiset) {
            return Ok(Self { usual, exceptions: Vec::new() });
        }
        Ok(match multiset {
            Multiset::Sum(operands) => {
                let add = |one: Result<Self, Stop>, other: Result<Self, Stop>| {
                    Ok(one?.combine(&other?, Tokens::checked_add)?)
                };
                operands.iter().map(of).tree_reduce(add).transpose()?.unwrap_or_default()
            }
            Multiset::Scaled(times, inner) => {
                of(inner)?.combine(&Self { usual: *times, exceptions: Vec::new() }, Tokens::checked_mul)?
            }
            Multiset::Difference(left, right) => {
                of(left)?.combine(&of(right)?, |count, less| Some(count.saturating_sub(less)))?
            }
            _ if net.most_colours(multiset) > MOST_LISTED => {
                return Err(Stop::declined("an initial marking has too many colours"));
            }
            _ => {
                let bag = net.closed_bag(multiset).map_err(|_| Overflow)?;
                Self {
                    usual: 0,
                    exceptions: bag.iter().map(|(colour, count)| (shape.rank(colour), count)).collect(),
                }
            }
        })
    }

    pub fn count(&self, colour: Colour) -> Tokens {
        let exception = self.exceptions.binary_search_by_key(&colour, |exception| exception.0);
        exception.map_or(self.usual, |position| self.exceptions[position].1)
    }

    fn combine(
        &self,
        other: &Self,
        operation: fn(Tokens, Tokens) -> Option<Tokens>,
    ) -> Result<Self, Overflow> {
        let usual = operation(self.usual, other.usual).ok_or(Overflow)?;
        let mut exceptions = Vec::new();
        for pair in
            self.exceptions.iter().merge_join_by(&other.exceptions, |left, right| left.0.cmp(&right.0))
        {
            let (colour, left, right) = match pair {
                EitherOrBoth::Both(left, right) => (left.0, left.1, right.1),
                EitherOrBoth::Left(left) => (left.0, left.1, other.usual),
                EitherOrBoth::Right(right) => (right.0, self.usual, right.1),
            };
            let count = operation(left, right).ok_or(Overflow)?;
            exceptions.extend((count != usual).then_some((colour, count)));
        }
        Ok(Self { usual, exceptions })
    }
}

/// The count of every colour, where the text shows that all have the same.
fn uniform_count(multiset: &Multiset) -> Option<Tokens> {
    match multiset {
        Multiset::All(_) => Some(1),
        Multiset::Scaled(times, inner) => uniform_count(inner)?.checked_mul(*times),
        Multiset::Product(factors) => {
            factors.iter().try_fold(1, |count: Tokens, each| count.checked_mul(uniform_count(each)?))
        }
        _ => None,
    }
}
