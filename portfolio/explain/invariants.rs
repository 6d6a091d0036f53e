//! A proof in the user's names: the few place invariants that rule a kind of marking out.
//!
//! Whichever engine gave the verdict, a solver is asked whether the invariants alone admit such a marking. If
//! not, invariants are dropped for as long as that stays so.

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::{Condition, PlaceId, PtNet, Transition};
use petrace_toolbox::linear::{
    Literal, Outcome, PlaceInvariant, Range, Solver, Variable, place_bounds, place_invariants,
};

use crate::narrator::words::{Words, counted};

/// Each is in steps of a few nanoseconds.
const WORK_ON_THE_BASIS: u64 = 3_000_000;
const WORK_ON_A_PROOF: u64 = 5_000_000;
/// A longer proof explains nothing.
const MOST_INVARIANTS_IN_A_PROOF: usize = 5;

pub(super) struct Invariants(Vec<PlaceInvariant>);

impl Invariants {
    pub fn of(net: &PtNet) -> Self {
        let mut basis = place_invariants(net, WORK_ON_THE_BASIS).unwrap_or_default();
        // The last are dropped first: those with a negative weight, and the long ones.
        basis.sort_by_key(|each| (each.weights.iter().any(|term| term.1 < 0), each.weights.len()));
        Self(basis)
    }

    /// A few that no marking meets together with `goal`. `None` if there are none, or none are needed.
    pub fn ruling_out(&self, net: &PtNet, goal: &Condition) -> Option<Vec<&PlaceInvariant>> {
        let mut work_left = WORK_ON_A_PROOF;
        let mut suffice =
            |invariants: &[&PlaceInvariant]| work_left > 0 && refute(net, invariants, goal, &mut work_left);
        let mut needed = self.0.iter().collect_vec();
        if !suffice(&needed) {
            return None;
        }
        for chunk in std::iter::successors(Some(needed.len().div_ceil(2).max(1)), |&size| {
            (size > 1).then(|| size.div_ceil(2))
        }) {
            for start in (0..needed.len()).step_by(chunk).rev() {
                let fewer = [&needed[..start], &needed[needed.len().min(start + chunk)..]].concat();
                if suffice(&fewer) {
                    needed = fewer;
                }
            }
        }
        Some(needed).filter(|needed| (1..=MOST_INVARIANTS_IN_A_PROOF).contains(&needed.len()))
    }

    /// The first one, and how many there are, if together they limit every place.
    pub fn bounding(&self, net: &PtNet) -> Option<(&PlaceInvariant, usize)> {
        place_bounds(net, &self.0)
            .iter()
            .all(Option::is_some)
            .then(|| Some((self.0.first()?, self.0.len())))?
    }
}

fn refute(net: &PtNet, invariants: &[&PlaceInvariant], goal: &Condition, work_left: &mut u64) -> bool {
    let mut solver = Solver::new(0);
    let room = |capacity: Option<u64>| Range { least: Some(0), most: capacity.map(i128::from) };
    let tokens = net.places.iter().map(|place| solver.variable(room(place.capacity))).collect();
    let mut markings = Markings { net, solver, tokens };
    for PlaceInvariant { weights, total } in invariants {
        let terms = weights.iter().map(|&(place, weight)| (markings.tokens[place], weight)).collect();
        let sum = markings.solver.sum(terms);
        markings.solver.restrict(sum, Range::exactly(*total));
    }
    let goal = markings.encode(goal, true);
    let outcome = markings.solver.solve(goal, *work_left);
    *work_left = work_left.saturating_sub(markings.solver.work_done() + 100 * net.places.len() as u64);
    outcome == Outcome::Impossible
}

struct Markings<'a> {
    net: &'a PtNet,
    solver: Solver,
    tokens: IndexVec<PlaceId, Variable>,
}

impl Markings<'_> {
    /// That the condition has this value.
    fn encode(&mut self, condition: &Condition, value: bool) -> Literal {
        let net = self.net;
        let (operands, is_conjunction) = match condition {
            Condition::Constant(constant) => (Vec::new(), *constant),
            Condition::Not(inner) => return self.encode(inner, !value),
            Condition::AtMost(sum, limit) => {
                let terms =
                    sum.places.iter().map(|&(place, factor)| (self.tokens[place], factor.into())).collect();
                let exceeds = self.solver.sum_at_least(terms, limit.saturating_add(1));
                return if value { !exceeds } else { exceeds }.into();
            }
            Condition::Fireable(some) => {
                (some.iter().map(|&each| self.enabled(&net.transitions[each], value)).collect(), false)
            }
            Condition::Deadlock => {
                (net.transitions.iter().map(|each| self.enabled(each, !value)).collect(), true)
            }
            Condition::And(operands) | Condition::Or(operands) => (
                operands.iter().map(|each| self.encode(each, value)).collect(),
                matches!(condition, Condition::And(_)),
            ),
        };
        self.solver.join(operands, is_conjunction == value)
    }

    fn enabled(&mut self, transition: &Transition, value: bool) -> Literal {
        let mut limits = Vec::new();
        for connection in transition.connections() {
            let (window, tokens) = (self.net.window(connection), self.tokens[connection.place]);
            limits.push(self.solver.at_least(tokens, window.least.into()));
            limits.extend((window.most < u64::MAX).then(|| self.solver.at_most(tokens, window.most.into())));
        }
        self.solver.join(limits.into_iter().map(|met| if value { met } else { !met }.into()).collect(), value)
    }
}

/// As in `lock, a and b always hold one token between them`, or `a + 2*b - c is always 3`.
pub(super) fn clause(words: &Words, PlaceInvariant { weights, total }: &PlaceInvariant) -> String {
    let places = weights.iter().map(|term| term.0).collect_vec();
    match weights[..] {
        [(place, 1)] => format!("{} always holds {}", words.place(place), counted(total, "token")),
        _ if weights.iter().all(|term| term.1 == 1) => {
            format!("{} always hold {} between them", words.places(&places), counted(total, "token"))
        }
        _ => format!(
            "{} is always {total}",
            linear(weights.iter().map(|&(place, weight)| (words.place(place), weight)))
        ),
    }
}

/// As in `a + 2*b - c`.
pub(crate) fn linear(terms: impl Iterator<Item = (impl AsRef<str>, i64)>) -> String {
    let mut text = String::new();
    for (name, weight) in terms {
        text += match (text.is_empty(), weight < 0) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        if weight.unsigned_abs() != 1 {
            text += &format!("{}*", weight.unsigned_abs());
        }
        text += name.as_ref();
    }
    text
}
