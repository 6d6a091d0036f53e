//! Closed forms for small nets with many tokens.
//!
//! Every reachable marking is an integer point of the [`Polytope`] that the invariants describe. `descent` proves
//! the converse, for all points but those in a few regions that `exclusion` proves unreachable. `brion` then
//! counts the points at a cost that does not depend on the number of tokens.

mod brion;
mod cone;
mod descent;
mod exclusion;
mod modular;
mod points;
mod polytope;
mod region;
mod tableau;

use num_bigint::BigUint;
use petrace_contract::{Session, Stop, Technique};
use petrace_model::{Measure, PtNet, TokenGame};

use self::brion::Counter;
use self::points::Points;
use self::polytope::Polytope;
use self::region::Region;
use super::Census;

/// Inclusion and exclusion, or the splitting of regions, may take this many steps for one count.
const MOST_REGIONS: usize = 1 << 12;

pub struct Lattice {
    polytope: Polytope,
    /// The reachable markings are its solutions.
    points: Points,
    excluded: Vec<Region>,
    counter: Counter,
    regions_left: usize,
    states: BigUint,
}

impl Lattice {
    pub fn new(net: &PtNet, session: &mut Session) -> Result<Self, Stop> {
        if !net.is_monotone() {
            return Err(Stop::declined("more tokens may disable a transition"));
        }
        let polytope = Polytope::new(net, session)?;
        let mut points = Points::new(&polytope, session.settings.seed);
        let most_tokens = points.most_tokens(session)?;
        let excluded = descent::prove(&polytope, &mut points, session)?;
        let counter = Counter::new(&polytope, most_tokens, session.settings.seed);
        let everything = Region::everything(polytope.initial.len());
        let mut lattice =
            Self { polytope, points, excluded, counter, regions_left: MOST_REGIONS, states: BigUint::ZERO };
        lattice.states = lattice.reachable_in(&everything, 0, session)?;
        session.note_technique(Technique::LinearProgramming);
        Ok(lattice)
    }

    /// The points of the region, less those that are excluded from the given position on.
    fn reachable_in(
        &mut self,
        region: &Region,
        first: usize,
        session: &mut Session,
    ) -> Result<BigUint, Stop> {
        self.spend_a_region()?;
        let mut count = self.counter.count(region, session)?;
        for position in first..self.excluded.len() {
            // Each excluded point is taken off once, for the last region that it lies in.
            if let Some(both) = region.meet(&self.excluded[position]).filter(|_| count != BigUint::ZERO) {
                count -= self.reachable_in(&both, position + 1, session)?;
            }
        }
        Ok(count)
    }

    /// Splits the region, by the first test that a transition fails, until it disables them all.
    fn dead_in(&mut self, region: &Region, session: &mut Session) -> Result<BigUint, Stop> {
        self.spend_a_region()?;
        let guards = self.polytope.moves.iter().map(|each| &each.guard);
        if !self.points.has_any(region, guards.clone(), session)? {
            return Ok(BigUint::ZERO);
        }
        let remainders = guards.filter(|guard| region.meet(guard).is_some()).map(|guard| region.minus(guard));
        match remainders.min_by_key(Vec::len) {
            Some(parts) => parts.iter().map(|part| self.dead_in(part, session)).sum(),
            None => self.reachable_in(region, 0, session),
        }
    }

    fn spend_a_region(&mut self) -> Result<(), Stop> {
        self.regions_left =
            self.regions_left.checked_sub(1).ok_or_else(|| Stop::declined("too many cases"))?;
        Ok(())
    }
}

impl Census for Lattice {
    fn measure(&mut self, measure: Measure, session: &mut Session) -> Result<BigUint, Stop> {
        self.regions_left = MOST_REGIONS;
        let places = 0..self.polytope.places;
        match measure {
            Measure::States => Ok(self.states.clone()),
            Measure::Edges => {
                let guards: Vec<Region> = self.polytope.moves.iter().map(|each| each.guard.clone()).collect();
                guards.iter().map(|guard| self.reachable_in(guard, 0, session)).sum()
            }
            Measure::Deadlocks => self.dead_in(&Region::everything(self.polytope.initial.len()), session),
            Measure::MaxTokensInPlace => {
                let each_alone: Vec<_> = places.map(|place| place..place + 1).collect();
                Ok(self.points.maximum(&each_alone, session)?.into())
            }
            Measure::MaxTokensPerMarking => Ok(self.points.maximum(&[places], session)?.into()),
        }
    }
}
