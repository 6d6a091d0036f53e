//! Domains, and the iterators over them.

use std::ops::RangeInclusive;

use petrace_model::{Aggregate, Binder, Domain, Iteration, LocalId, PlaceId};

use super::term::closure;
use super::{Code, Compiled, Compiler};
use crate::data::Failure;
use crate::data::heap::{Datum, Heap, scalar};
use crate::data::machine::Machine;

pub enum Source {
    /// With the class that the bounds must lie in.
    Range([Code; 2], RangeInclusive<i64>),
    Elements(Code),
    Tokens(PlaceId),
}

/// What is left of a domain.
pub enum Values {
    Scalars(RangeInclusive<i64>),
    /// A tuple, and the position of the next member.
    Members(Datum, usize),
}

impl Source {
    pub fn values(&self, machine: &mut Machine) -> Result<Values, Failure> {
        let tuple = match self {
            Self::Range([from, to], class) => {
                let (from, to) = (from.run(machine)?, to.run(machine)?);
                let is_within = from > to || class.contains(&from) && class.contains(&to);
                return if is_within { Ok(Values::Scalars(from..=to)) } else { Err(Failure::Fault) };
            }
            Self::Elements(container) => container.run(machine)?,
            // In the model's order, which decides whether a partial sum or product overflows.
            Self::Tokens(place) => machine.heap.build(|heap, colours| {
                colours.extend(machine.bags.entries(*place).iter().map(|entry| entry[0]));
                colours.sort_unstable_by(|&left, &right| heap.compare(left, right));
                Ok(())
            })?,
        };
        Ok(Values::Members(tuple, 0))
    }
}

impl Values {
    #[inline]
    pub fn advance(&mut self, heap: &Heap) -> Option<Datum> {
        match self {
            Self::Scalars(range) => range.next(),
            Self::Members(tuple, next) => heap.members(*tuple).get(*next).copied().inspect(|_| *next += 1),
        }
    }
}

struct Rounds {
    aggregate: Aggregate,
    binders: Vec<(LocalId, Source)>,
    filter: Code,
    body: Code,
}

impl Compiler<'_> {
    pub(super) fn source(&mut self, domain: &Domain) -> Compiled<Source> {
        Ok(match domain {
            Domain::Class(class) => {
                let colours = self.net.classes[*class].colours();
                Source::Range([*colours.start(), *colours.end()].map(Code::Constant), colours)
            }
            Domain::Range(class, [from, to], _) => {
                Source::Range([self.term(from)?, self.term(to)?], self.net.classes[*class].colours())
            }
            Domain::Elements(_, container) => Source::Elements(self.term(container)?),
            Domain::Tokens(place) => Source::Tokens(*place),
        })
    }

    pub(super) fn binder(&mut self, binder: &Binder) -> Compiled<(LocalId, Source)> {
        Ok((self.local(binder.local), self.source(&binder.domain)?))
    }

    pub(super) fn iteration(&mut self, iteration: &Iteration) -> Compiled<Code> {
        let rounds = Rounds {
            aggregate: iteration.aggregate,
            binders: iteration.binders.iter().map(|binder| self.binder(binder)).collect::<Compiled<_>>()?,
            filter: self.term(&iteration.filter)?,
            body: match iteration.aggregate {
                Aggregate::Count => Code::Constant(1),
                _ => self.term(&iteration.body)?,
            },
        };
        Ok(closure(move |machine| {
            let mut total = match rounds.aggregate {
                Aggregate::All | Aggregate::Product => Some(1),
                Aggregate::Any | Aggregate::Count | Aggregate::Sum => Some(0),
                Aggregate::Least | Aggregate::Greatest => None,
            };
            rounds.run(0, &mut total, machine)?;
            scalar(total.ok_or(Failure::Fault)?)
        }))
    }
}

impl Rounds {
    /// Runs through the binders from this one on. Returns whether a round has settled the total, which counts
    /// for more than another's error.
    fn run(&self, binder: usize, total: &mut Option<i64>, machine: &mut Machine) -> Result<bool, Failure> {
        let Some((local, source)) = self.binders.get(binder) else { return self.round(total, machine) };
        let (mut values, mut outcome) = (source.values(machine)?, Ok(false));
        while let Some(value) = values.advance(&machine.heap) {
            machine.spend(1)?;
            *machine.local(*local) = value;
            match self.run(binder + 1, total, machine) {
                Ok(false) => {}
                Err(Failure::Fault) => outcome = Err(Failure::Fault),
                settled => return settled,
            }
        }
        outcome
    }

    fn round(&self, total: &mut Option<i64>, machine: &mut Machine) -> Result<bool, Failure> {
        if !self.filter.holds(machine)? {
            return Ok(false);
        }
        let value = self.body.run(machine)?;
        let combined = total.map_or(Some(value), |total| match self.aggregate {
            Aggregate::All | Aggregate::Least => Some(total.min(value)),
            Aggregate::Any | Aggregate::Greatest => Some(total.max(value)),
            Aggregate::Count | Aggregate::Sum => total.checked_add(value),
            Aggregate::Product => total.checked_mul(value),
        });
        *total = Some(combined.ok_or(Failure::Fault)?);
        Ok(matches!((self.aggregate, value), (Aggregate::All, 0) | (Aggregate::Any, 1)))
    }
}
