//! Property-directed reachability, for those who want its inductive invariant and not only its answer.

use petrace_contract::{Session, Stop};
use petrace_model::{Condition, PtNet, Sum};

use crate::encoding::Encoding;
use crate::property_directed::PropertyDirected;
use crate::rounds::{Finding, Procedure};

pub enum Separation {
    /// Sets of markings that cover the goal, and that no firing enters from outside them all. Both hold only
    /// among the markings that satisfy the place invariants.
    Found(Vec<Condition>),
    /// Asking again goes on from here.
    OutOfWork,
    Failed,
}

pub struct InvariantSearch<'a> {
    encoding: Encoding<'a>,
    procedure: PropertyDirected,
}

impl<'a> InvariantSearch<'a> {
    pub fn new(net: &'a PtNet, session: &mut Session) -> Result<Self, Stop> {
        let encoding = Encoding::new(net, session)?;
        Ok(Self { procedure: PropertyDirected::new(&encoding, session)?, encoding })
    }

    /// Works until the session's work passes `deadline`.
    pub fn separate(
        &mut self,
        goal: &Condition,
        deadline: u64,
        session: &mut Session,
    ) -> Result<Separation, Stop> {
        let Self { encoding, procedure } = self;
        while let Some(overflow) = encoding.about_to_overflow() {
            match procedure.decide(encoding, &overflow, deadline, session)? {
                Finding::Unreachable => break,
                Finding::OutOfWork => return Ok(Separation::OutOfWork),
                _ if !encoding.can_raise_caps() => return Err(Encoding::too_many_tokens()),
                _ => encoding.raise_caps(),
            }
            *procedure = PropertyDirected::new(encoding, session)?;
        }
        let beyond_cap = |place| !Condition::at_most(Sum::of([place]), encoding.cap(place).into());
        Ok(match procedure.decide(encoding, goal, deadline, session)? {
            Finding::Unreachable => Separation::Found(
                encoding.unproved_caps().map(beyond_cap).chain(procedure.excluded()).collect(),
            ),
            Finding::OutOfWork => Separation::OutOfWork,
            Finding::Reached(_) | Finding::TooLarge => Separation::Failed,
        })
    }
}
