//! Traps and siphons that a solution of the state equation violates.
//!
//! A true one settles the matter at once. A set that is one only for the transitions that the solution fires
//! still says that another transition must fire.

use index_vec::index_vec;
use petrace_certificate::{Arcs, Formula, Step};
use petrace_equation::Closure;
use petrace_model::{Marking, PlaceId, PtNet, TokenGame, TransitionId};

use super::program::Program;

pub struct Lemmas {
    traps: Closure,
    siphons: Closure,
    initial: Marking,
    nothing: Marking,
    /// The largest set of places that never rise above their initial tokens.
    starved: Vec<PlaceId>,
}

impl Lemmas {
    pub fn new(net: &PtNet) -> Self {
        let (siphons, initial) = (Closure::siphons(net), net.initial_marking());
        let largest = siphons.largest(index_vec![true; initial.len()], &initial, |_| true);
        let starved = largest.indices().filter(|&place| largest[place]).collect();
        Self { traps: Closure::traps(net), siphons, nothing: index_vec![0; initial.len()], initial, starved }
    }

    /// A step, none of whose cases the program's point is in.
    pub fn violated(&self, arcs: &Arcs, program: &Program) -> Option<(Step, Vec<Formula>)> {
        let fires = |transition: TransitionId| program.is_positive(program.firings[transition]);
        let always = |_| true;
        let siphon = |places: Vec<PlaceId>| (arcs.siphon(&places), Step::Siphon(places));
        let is_needed = |place| self.siphons.vouchers_for(place, self.initial[place]).any(|it| fires(it.0));
        let is_marked = |place: PlaceId| self.initial[place] > 0;
        let gets_marked = |place| is_marked(place) || self.traps.vouchers_for(place, 0).any(|it| fires(it.0));
        let trap = |counts: &dyn Fn(TransitionId) -> bool, is_seed: &dyn Fn(PlaceId) -> bool| {
            let empty = program.tokens.iter().map(|&tokens| !program.is_positive(tokens)).collect();
            let largest = self.traps.largest(empty, &self.nothing, counts);
            let seed = largest.indices().find(|&place| largest[place] && is_seed(place))?;
            let places = self.traps.grow(seed, &largest, &self.nothing, counts);
            Some((arcs.trap(&places), Step::Trap(places)))
        };
        let unfed = || {
            let largest = self.siphons.largest(index_vec![true; self.initial.len()], &self.initial, fires);
            let seed = largest.indices().find(|&place| largest[place] && is_needed(place))?;
            Some(siphon(self.siphons.grow(seed, &largest, &self.initial, fires)))
        };
        let starves = self.starved.iter().any(|&place| is_needed(place));
        let found = (starves.then(|| siphon(self.starved.clone())))
            .or_else(|| trap(&always, &is_marked))
            .or_else(unfed)
            .or_else(|| trap(&always, &gets_marked))
            .or_else(|| trap(&fires, &gets_marked));
        found.map(|(cases, step)| (step, cases))
    }
}
