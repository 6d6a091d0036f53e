//! The net as clauses: markings in the order encoding, up to a cap for each place, and steps between them.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use petrace_contract::{Knowledge, Session, Stop};
use petrace_model::{Condition, Connection, PlaceId, PtNet, Sum, Tokens, TransitionId};
use petrace_toolbox::linear::{PlaceInvariant, place_bounds, place_invariants};
use petrace_toolbox::sat::{Literal, Solver, UnaryMarking};

/// A place takes a variable for each token, so the caps stay small.
const HIGHEST_CAP: Tokens = 32;
const WORK_ON_INVARIANTS: u64 = 20_000_000;
/// An invariant that needs more gates than this for each of its places costs more than it helps.
const GATES_FOR_EACH_PLACE_OF_AN_INVARIANT: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Firings {
    /// At most one transition fires.
    Single,
    /// Any transitions fire together of which none changes a place that another touches. They can then fire
    /// in any order.
    Concurrent,
}

pub struct Step {
    pub fires: Vec<(TransitionId, Literal)>,
    /// Whether anything fires, in a step of single firings.
    pub moves: Literal,
    pub after: UnaryMarking,
}

pub struct Encoding<'a> {
    pub net: &'a PtNet,
    by_place: IndexVec<PlaceId, Vec<(TransitionId, &'a Connection)>>,
    knowledge: Knowledge,
    invariants: Vec<PlaceInvariant>,
    bounds: IndexVec<PlaceId, Option<Tokens>>,
    /// The cap of a place that starts with no more, and has no smaller bound.
    usual_cap: Tokens,
}

impl<'a> Encoding<'a> {
    pub fn new(net: &'a PtNet, session: &Session) -> Result<Self, Stop> {
        if net.places.iter().any(|place| place.initial > HIGHEST_CAP) {
            return Err(Self::too_many_tokens());
        }
        let knowledge = session.knowledge().clone();
        let invariants = place_invariants(net, WORK_ON_INVARIANTS).unwrap_or_default();
        let mut bounds = place_bounds(net, &invariants);
        for (place, bound) in bounds.iter_mut_enumerated() {
            *bound = bound.iter().copied().chain(knowledge.bound(place)).min();
        }
        Ok(Self { net, by_place: net.connections_by_place(), knowledge, invariants, bounds, usual_cap: 1 })
    }

    pub fn too_many_tokens() -> Stop {
        Stop::declined(format!("a place can hold more than {HIGHEST_CAP} tokens"))
    }

    pub fn cap(&self, place: PlaceId) -> Tokens {
        self.usual_cap.max(self.net.places[place].initial).min(self.bounds[place].unwrap_or(Tokens::MAX))
    }

    pub fn can_raise_caps(&self) -> bool {
        self.usual_cap < HIGHEST_CAP
    }

    pub fn raise_caps(&mut self) {
        self.usual_cap *= 2;
    }

    /// The places whose cap is no known bound.
    pub fn unproved_caps(&self) -> impl Iterator<Item = PlaceId> {
        self.net.places.indices().filter(|&place| self.bounds[place] != Some(self.cap(place)))
    }

    /// The markings from which a firing would pass a cap; `None` if every cap is a known bound.
    pub fn about_to_overflow(&self) -> Option<Condition> {
        let cases =
            self.unproved_caps().flat_map(|place| &self.by_place[place]).map(|&(transition, connection)| {
                let cap = i128::from(self.cap(connection.place));
                let too_full = match connection.effect() {
                    _ if connection.reset => Condition::Constant(i128::from(connection.put) > cap),
                    ..=0 => Condition::Constant(false),
                    gain => Condition::at_least(Sum::of([connection.place]), cap - gain + 1),
                };
                Condition::all([Condition::fireable([transition]), too_full])
            });
        Some(Condition::any(cases)).filter(|condition| *condition != Condition::Constant(false))
    }

    fn marking(&self, mut digit: impl FnMut(PlaceId, Tokens) -> Literal) -> UnaryMarking {
        let digits = self
            .net
            .places
            .indices()
            .map(|place| (1..=self.cap(place)).map(|tokens| digit(place, tokens)).collect());
        UnaryMarking::new(self.net, digits.collect())
    }

    pub fn initial_marking(&self) -> UnaryMarking {
        self.marking(|place, tokens| Literal::constant(self.net.places[place].initial >= tokens))
    }

    /// Any marking that agrees with what is known of the reachable ones.
    pub fn any_marking(&self, solver: &mut Solver) -> UnaryMarking {
        let mut marking = self.marking(|_, _| solver.fresh());
        for pair in marking.digits.iter().flat_map(|digits| digits.windows(2)) {
            solver.clause(&[pair[0], !pair[1]]);
        }
        for invariant in &self.invariants {
            let most_gates = invariant.weights.len() * GATES_FOR_EACH_PLACE_OF_AN_INVARIANT;
            let mut at_most =
                |limit| marking.sum_at_most(solver, invariant.weights.iter().copied(), limit, most_gates);
            let sides = [at_most(invariant.total), at_most(invariant.total - 1).map(|below| !below)];
            sides.into_iter().flatten().for_each(|side| solver.clause(&[side]));
        }
        self.restrict_by_facts(solver, &mut marking);
        marking
    }

    /// The invariants carry over from step to step by themselves. These facts do not.
    pub fn restrict_by_facts(&self, solver: &mut Solver, marking: &mut UnaryMarking) {
        for transition in self.net.transitions.indices().filter(|&each| self.knowledge.is_dead(each)) {
            let enabled = marking.enables(solver, self.net, transition);
            solver.clause(&[!enabled]);
        }
        let Some(units) = self.net.units.as_ref().filter(|_| self.knowledge.unit_safe) else { return };
        let mut pending = vec![(units.root, Literal::FALSE)];
        while let Some((unit, marked_above)) = pending.pop() {
            let unit = &units.units[unit];
            let rivals: Vec<Literal> =
                unit.places.iter().map(|&place| marking.at_least(place, 1)).chain([marked_above]).collect();
            let marked = solver.at_most_one(&rivals);
            pending.extend(unit.subunits.iter().map(|&subunit| (subunit, marked)));
        }
    }

    /// A step from `before`, in which possibly nothing fires, and nothing passes a cap.
    pub fn step(&self, solver: &mut Solver, before: &mut UnaryMarking, firings: Firings) -> Step {
        let fires: IndexVec<TransitionId, Literal> = (self.net.transitions.indices())
            .map(|transition| {
                let enabled = before.enables(solver, self.net, transition);
                if enabled == Literal::FALSE || self.knowledge.is_dead(transition) {
                    return Literal::FALSE;
                }
                let fires = solver.fresh();
                solver.clause(&[!fires, enabled]);
                fires
            })
            .collect();
        let digits = self
            .net
            .places
            .indices()
            .map(|place| self.update(solver, before, place, &fires, firings))
            .collect();
        let fires: Vec<_> = fires.into_iter_enumerated().filter(|each| each.1 != Literal::FALSE).collect();
        let moves = match firings {
            Firings::Single => solver.at_most_one(&fires.iter().map(|each| each.1).collect::<Vec<_>>()),
            Firings::Concurrent => Literal::TRUE,
        };
        Step { fires, moves, after: UnaryMarking::new(self.net, digits) }
    }

    /// The digits of a place after a step.
    fn update(
        &self,
        solver: &mut Solver,
        before: &UnaryMarking,
        place: PlaceId,
        fires: &IndexVec<TransitionId, Literal>,
        firings: Firings,
    ) -> Vec<Literal> {
        // By whether they reset the place, and what they then add.
        let mut changers = BTreeMap::<(bool, i128), Vec<Literal>>::new();
        let mut readers = Vec::new();
        for &(transition, connection) in
            self.by_place[place].iter().filter(|each| fires[each.0] != Literal::FALSE)
        {
            match (connection.reset, connection.effect()) {
                (false, 0) => readers.push(fires[transition]),
                (true, _) => {
                    changers.entry((true, connection.put.into())).or_default().push(fires[transition])
                }
                change => changers.entry(change).or_default().push(fires[transition]),
            }
        }
        if changers.is_empty() {
            return before.digits[place].clone();
        }

        let one_of = |solver: &mut Solver, literals: &[Literal]| match firings {
            Firings::Single => solver.any(literals.iter().copied()),
            Firings::Concurrent => solver.at_most_one(literals),
        };
        let mut cases: Vec<_> =
            changers.into_iter().map(|(change, fires)| (change, one_of(solver, &fires))).collect();
        let changed = one_of(solver, &cases.iter().map(|case| case.1).collect::<Vec<_>>());
        if firings == Firings::Concurrent {
            readers.into_iter().for_each(|reads| solver.clause(&[!reads, !changed]));
        }
        cases.push(((false, 0), !changed));

        let digits: Vec<Literal> = (0..self.cap(place)).map(|_| solver.fresh()).collect();
        for ((resets, gain), happens) in cases {
            // The digit past the cap is false, which forbids an overflow.
            for (digit, tokens) in digits.iter().copied().chain([Literal::FALSE]).zip(1..) {
                let source = if resets {
                    Literal::constant(gain >= tokens)
                } else {
                    before.at_least(place, tokens - gain)
                };
                solver.clause(&[!happens, !source, digit]);
                solver.clause(&[!happens, source, !digit]);
            }
        }
        digits
    }
}
