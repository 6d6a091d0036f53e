//! The firing rule of coloured nets.

use index_vec::IndexVec;
use itertools::Itertools;

use crate::token_game::extrapolate_count;
use crate::{
    Bag, ColouredNet, Condition, Firing, FiringError, Holding, PlaceId, Rejection, Sum, TokenGame, Tokens,
    Transfer, TransitionId, Undefined, Value, Window,
};

pub type ColouredMarking = IndexVec<PlaceId, Bag>;

impl ColouredNet {
    /// What the firing takes from and puts in each place, if its binding is one that the guard allows.
    fn bags(&self, firing: &Firing) -> Result<Vec<(PlaceId, Bag, Bag)>, FiringError> {
        let malformed = || FiringError::Malformed(firing.transition);
        let failed = |reason| failure(firing, reason);
        let transition = self.transitions.get(firing.transition).ok_or_else(malformed)?;
        let binding = &*firing.binding;
        let mut typed = transition.variables.iter().zip(binding);
        if binding.len() != transition.variables.len()
            || !typed.all(|(variable, value)| self.is_colour_of(&variable.sort, value))
        {
            return Err(malformed());
        }
        if !self.is_picked(transition, binding).map_err(failed)?
            || !self.holds(&transition.guard, binding).map_err(failed)?
        {
            return Err(FiringError::Disabled(firing.transition));
        }
        let bag = |multiset| self.bag(multiset, binding).map_err(failed);
        transition.flows().iter().map(|flow| Ok((flow.place, bag(&flow.take)?, bag(&flow.put)?))).collect()
    }
}

impl TokenGame for ColouredNet {
    type Marking = ColouredMarking;

    fn transition_count(&self) -> usize {
        self.transitions.len()
    }

    fn initial_marking(&self) -> ColouredMarking {
        // In a well-formed net every initial marking has a value.
        self.places.iter().map(|place| self.closed_bag(&place.initial).unwrap_or_default()).collect()
    }

    fn is_enabled(&self, marking: &ColouredMarking, transition: TransitionId) -> bool {
        match self.data {
            // What is not known to be disabled must not pass for a deadlock.
            Some(_) => self.firable(marking, transition, 1) != Ok(Vec::new()),
            None => self.enabled_binding(marking, transition).is_some(),
        }
    }

    fn firings(&self, marking: &ColouredMarking, transition: TransitionId, most: usize) -> Vec<Firing> {
        let bindings = self.enabled_bindings(marking, transition, most).into_iter();
        bindings.map(|binding| Firing { transition, binding }).collect()
    }

    fn fire(&self, marking: &mut ColouredMarking, firing: &Firing) -> Result<(), FiringError> {
        let bags = self.bags(firing)?;
        if self.data.is_some() && !self.allows(marking, firing).map_err(|reason| failure(firing, reason))? {
            return Err(FiringError::Disabled(firing.transition));
        }
        for (place, taken, put) in bags {
            let bag = &mut marking[place];
            if !bag.contains(&taken) {
                return Err(FiringError::Disabled(firing.transition));
            }
            bag.subtract(&taken);
            bag.add(&put)?;
        }
        Ok(())
    }

    fn value(&self, marking: &ColouredMarking, sum: &Sum) -> i128 {
        let wholes = sum.places.iter().map(|(place, factor)| (marking[*place].total(), factor));
        let singles =
            sum.colours.iter().map(|(place, colour, factor)| (marking[*place].count(colour), factor));
        let observed = (sum.observers.iter())
            .map(|(observer, factor)| (Tokens::from(self.observe(marking, observer) == Ok(true)), factor));
        wholes
            .chain(singles)
            .chain(observed)
            .map(|(tokens, &factor)| i128::from(tokens) * i128::from(factor))
            .sum()
    }

    fn holdings(&self, marking: &ColouredMarking) -> Vec<Holding> {
        let mut holdings = Vec::new();
        for (place, bag) in marking.iter_enumerated() {
            holdings.extend(bag.iter().map(|(colour, tokens)| Holding {
                place,
                colour: colour.clone(),
                tokens,
            }));
        }
        holdings
    }

    fn is_monotone(&self) -> bool {
        self.transfers_tell_all() && self.data.as_ref().is_none_or(|data| data.capacities.is_empty())
    }

    fn transfers_tell_all(&self) -> bool {
        self.data.is_none() || !(self.has_inhibitors() || self.has_priorities())
    }

    fn can_evaluate(&self, marking: &ColouredMarking, condition: &Condition) -> bool {
        let is_known = |transition| self.firable(marking, transition, 1).is_ok();
        self.data.is_none()
            || condition.atoms().all(|atom| match atom {
                Condition::AtMost(sum, _) => {
                    sum.observers.iter().all(|term| self.observe(marking, &term.0).is_ok())
                }
                Condition::Fireable(transitions) => transitions.iter().copied().all(is_known),
                Condition::Deadlock => self.transition_ids().all(is_known),
                _ => true,
            })
    }

    fn transfers(&self, firing: &Firing) -> Result<Vec<Transfer>, FiringError> {
        let mut transfers = Vec::new();
        for (place, taken, put) in self.bags(firing)? {
            let most = |colour| match self.capacity(place) {
                Some(capacity) => {
                    capacity.most.saturating_add(taken.count(colour)).checked_sub(put.count(colour))
                }
                None => Some(Tokens::MAX),
            };
            if put.iter().any(|(colour, _)| most(colour).is_none()) {
                return Err(FiringError::Disabled(firing.transition));
            }
            transfers.extend(colours_of_either(&taken, &put).map(|colour| Transfer {
                place,
                colour: colour.clone(),
                window: Window { least: taken.count(colour), most: most(colour).unwrap_or(0) },
                resets: false,
                effect: i128::from(put.count(colour)) - i128::from(taken.count(colour)),
            }));
        }
        Ok(transfers)
    }

    fn extrapolate(
        &self,
        from: &ColouredMarking,
        to: &ColouredMarking,
        times: u64,
    ) -> Result<ColouredMarking, Rejection> {
        let further = |(from, to): (&Bag, &Bag)| {
            let tokens = colours_of_either(from, to).map(|colour| {
                extrapolate_count(from.count(colour), to.count(colour), times)
                    .map(|count| (colour.clone(), count))
            });
            Bag::new(tokens.collect::<Result<_, _>>()?).map_err(|overflow| Rejection::Firing(overflow.into()))
        };
        from.iter().zip(to).map(further).collect()
    }
}

fn failure(firing: &Firing, reason: Undefined) -> FiringError {
    match reason {
        Undefined::Overflow(overflow) => overflow.into(),
        Undefined::Unbound | Undefined::IllTyped => FiringError::Malformed(firing.transition),
        Undefined::Fault(_) => FiringError::Disabled(firing.transition),
        Undefined::TooLong => FiringError::TooLong,
    }
}

fn colours_of_either<'a>(one: &'a Bag, other: &'a Bag) -> impl Iterator<Item = &'a Value> {
    one.iter().merge(other.iter()).map(|(colour, _)| colour).dedup()
}
