//! Conditions on a coloured net, approximated on its skeleton.

use petrace_contract::{Session, Stop};
use petrace_model::{Condition, Sum};

use super::Fullness;

/// How a formula on the skeleton stands to the coloured net's, in each reachable marking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// It implies the coloured formula.
    Sufficient,
    /// It follows from the coloured formula.
    Necessary,
}

impl Side {
    pub fn negated(self) -> Self {
        if self == Self::Sufficient { Self::Necessary } else { Self::Sufficient }
    }

    /// A sum of whole places that is no smaller (for the sufficient side), or no larger. A single colour has
    /// between none and all of its place's tokens.
    pub fn by_totals(self, sum: &Sum) -> Result<Sum, Stop> {
        let singles = sum.colours.iter().map(|&(place, _, factor)| (place, factor));
        let counted = singles.filter(|&(_, factor)| (factor > 0) == (self == Self::Sufficient));
        Ok(Sum::new(sum.places.iter().copied().chain(counted))?)
    }
}

impl Fullness<'_> {
    pub fn approximate(
        &mut self,
        condition: &Condition,
        side: Side,
        session: &mut Session,
    ) -> Result<Condition, Stop> {
        let mut all = |operands: &[Condition]| -> Result<Vec<_>, Stop> {
            operands.iter().map(|operand| self.approximate(operand, side, session)).collect()
        };
        Ok(match (condition, side) {
            (Condition::And(operands), _) => Condition::all(all(operands)?),
            (Condition::Or(operands), _) => Condition::any(all(operands)?),
            (Condition::Not(inner), _) => !self.approximate(inner, side.negated(), session)?,
            (Condition::AtMost(sum, limit), _) => Condition::at_most(side.by_totals(sum)?, *limit),
            (Condition::Fireable(group), Side::Necessary) => {
                Condition::fireable(self.skeleton.variants(group))
            }
            (Condition::Fireable(group), Side::Sufficient) => {
                Condition::fireable(self.full_variants(group, session)?)
            }
            (Condition::Deadlock, Side::Necessary) => self.possible_deadlock(session)?,
            (Condition::Deadlock, Side::Sufficient) | (Condition::Constant(_), _) => condition.clone(),
        })
    }
}
