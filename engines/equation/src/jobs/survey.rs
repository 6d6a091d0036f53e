//! Bounds on the places that the invariants leave unbounded. They answer nothing by themselves, but other
//! engines use them, and they turn many disjunctions into linear constraints.

use petrace_contract::{Session, Stop};
use petrace_model::PlaceId;

use super::{Job, Patience, Progress};
use crate::prover::Prover;

#[derive(Default)]
pub struct Survey {
    places_done: usize,
}

impl Job for Survey {
    fn step(&mut self, prover: &mut Prover, session: &mut Session) -> Result<Progress, Stop> {
        let mut places = (self.places_done..prover.equation.tokens.len()).map(PlaceId::new);
        let Some(place) =
            places.find(|&place| prover.equation.place_bound(place).is_none_or(|bound| bound > 1))
        else {
            return Ok(Progress::Finished);
        };
        self.places_done = place.index() + 1;
        prover.tighten(prover.equation.tokens[place], Patience::FAIR.budget(prover), session)?;
        Ok(Progress::Continuing)
    }
}
