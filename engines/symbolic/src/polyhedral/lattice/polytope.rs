//! The polytope of a net: the points that are nowhere negative, and agree with the initial marking on every
//! invariant.
//!
//! How often a transition has fired is a function of the marking, unless it is in a transition invariant. That
//! this number is not negative may rule out further points. It is then a coordinate too: a *counter*.

use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{ArcKind, Connection, Place, PlaceId, PtNet, Transition, TransitionId};
use petrace_toolbox::linear::{Outcome, Range, Solver, Variable, place_invariants, transition_invariants};

use super::region::{OPEN, Point, Region, modest};

/// So that a set of coordinates fits in a word.
const MOST_COORDINATES: usize = 64;
const MOST_TRANSITIONS: usize = 512;
const LINEAR_WORK: u64 = 1 << 22;

pub struct Move {
    pub guard: Region,
    pub effect: Vec<i64>,
}

pub struct Polytope {
    /// The coordinates that are not counters.
    pub places: usize,
    pub initial: Point,
    /// A basis.
    pub invariants: Vec<Vec<i64>>,
    pub moves: Vec<Move>,
}

impl Polytope {
    pub fn new(net: &PtNet, session: &mut Session) -> Result<Self, Stop> {
        let too_large = || Stop::declined("the net is too large for a closed form");
        if net.places.len() > MOST_COORDINATES || net.transitions.len() > MOST_TRANSITIONS {
            return Err(too_large());
        }
        let cycles = transition_invariants(net, LINEAR_WORK).ok_or_else(too_large)?;
        let repeats = |transition: TransitionId| cycles.iter().flatten().any(|term| term.0 == transition);
        let counted = net.transitions.indices().filter(|&transition| !repeats(transition)).collect_vec();
        let needed = Self::with_counters(net, &counted)?.needed_counters(session)?;
        if net.places.len() + needed.len() > MOST_COORDINATES {
            return Err(too_large());
        }
        Self::with_counters(net, &needed.into_iter().map(|counter| counted[counter]).collect_vec())
    }

    fn with_counters(original: &PtNet, counted: &[TransitionId]) -> Result<Self, Stop> {
        let mut net = original.clone();
        for &transition in counted {
            let tick = Connection::arc(ArcKind::Output, net.places.push(Place::default()), 1);
            net.transitions[transition] =
                Transition::new([net.transitions[transition].connections(), &[tick]].concat())?;
        }
        let dense = |terms: &mut dyn Iterator<Item = (PlaceId, i128)>| {
            let mut vector = vec![0; net.places.len()];
            for (place, number) in terms {
                vector[place.index()] = modest(number)?;
            }
            Ok::<_, Stop>(vector)
        };
        let invariants = place_invariants(&net, LINEAR_WORK).ok_or(Stop::Overflow)?;
        let invariants =
            invariants.iter().map(|each| dense(&mut each.weights.iter().map(|term| (term.0, term.1.into()))));
        let moves = net.transitions.iter().map(|transition| {
            let arcs = transition.connections();
            let needs = dense(&mut arcs.iter().map(|arc| (arc.place, arc.need().into())))?;
            let effect = dense(&mut arcs.iter().map(|arc| (arc.place, arc.effect())))?;
            Ok::<_, Stop>(Move {
                guard: Region(needs.into_iter().map(|need| (need, OPEN)).collect()),
                effect,
            })
        });
        Ok(Self {
            places: original.places.len(),
            initial: net.places.iter().map(|place| modest(place.initial)).try_collect()?,
            invariants: invariants.try_collect()?,
            moves: moves.try_collect()?,
        })
    }

    /// Those that can be negative although the places and the other needed counters are not.
    fn needed_counters(&self, session: &mut Session) -> Result<Vec<usize>, Stop> {
        let mut solver = Solver::new(session.settings.seed);
        let counters = self.pose(&mut solver, self.places).split_off(self.places);
        let mut needed = (0..counters.len()).collect_vec();
        for counter in 0..counters.len() {
            let signs = needed.iter().map(|&other| match solver.at_least(counters[other], 0) {
                sign if other == counter => (!sign).into(),
                sign => sign.into(),
            });
            let signs = signs.collect();
            let goal = solver.all(signs);
            if solver.solve(goal, solver.work_done() + LINEAR_WORK) == Outcome::Impossible {
                needed.retain(|&other| other != counter);
            }
            session.work(counters.len() as u64)?;
        }
        Ok(needed)
    }

    /// Gives the solver the invariants, and a variable for each coordinate, of which the first few are not
    /// negative.
    pub fn pose(&self, solver: &mut Solver, not_negative: usize) -> Vec<Variable> {
        let range =
            |coordinate| if coordinate < not_negative { Range::at_least(0) } else { Range::default() };
        let variables =
            (0..self.initial.len()).map(|coordinate| solver.variable(range(coordinate))).collect_vec();
        for invariant in &self.invariants {
            let terms = variables.iter().copied().zip(invariant.iter().copied()).filter(|term| term.1 != 0);
            let sum = solver.define(&terms.collect_vec());
            solver.restrict(sum, Range::exactly(dot(invariant, &self.initial)));
        }
        variables
    }
}

pub fn dot(one: &[i64], other: &[i64]) -> i128 {
    one.iter().zip(other).map(|(&one, &other)| i128::from(one) * i128::from(other)).sum()
}
