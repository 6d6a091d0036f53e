//! The last step of a shortest run: induction over one step, as in Thierry-Mieg's predecessor constraint.
//!
//! If the goal does not hold at first, a shortest run to it ends with a transition that is enabled where the
//! goal does not hold yet. So asking for that as well loses no reachable goal.

use index_vec::{IndexVec, index_vec};
use petrace_model::{Condition, Connection, PlaceId, PtNet, Tokens, TransitionId};
use petrace_toolbox::linear::{Literal, StateEquation};

/// The goal is restated for each candidate only while that takes fewer terms than this.
const MOST_TERMS: usize = 400_000;

/// That the run ends with a step that makes the goal true.
pub fn encode(equation: &mut StateEquation, goal: &Condition) -> Literal {
    let net = equation.net;
    let mut wishes = Wishes { net, directions: index_vec![[false; 2]; net.places.len()], terms: 0 };
    wishes.collect(goal, true);
    let helps = |each: &Connection| {
        let [fewer, more] = wishes.directions[each.place];
        (fewer && each.may_lower()) || (more && each.may_raise())
    };
    let candidates = net.transitions.iter_enumerated().filter(|&(id, _)| !equation.is_dead(id));
    let candidates: Vec<_> = candidates.filter(|(_, each)| each.connections().iter().any(helps)).collect();
    let restates_goal = candidates.len().saturating_mul(wishes.terms) <= MOST_TERMS;
    let mut cases = Vec::new();
    for (id, last) in candidates {
        let mut facts = vec![equation.solver.at_least(equation.firings[id], 1).into()];
        if !last.connections().iter().any(|connection| connection.reset) {
            facts.push(equation.encode_before(last, &Condition::fireable([id]), true));
            facts.extend(restates_goal.then(|| equation.encode_before(last, goal, false)));
            for connection in last.connections().iter().filter(|connection| connection.effect() < 0) {
                let bound = equation
                    .place_bound(connection.place)
                    .map(|bound| i128::from(bound) + connection.effect());
                let tokens = equation.tokens[connection.place];
                facts.extend(bound.map(|bound| Literal::from(equation.solver.at_most(tokens, bound))));
            }
        }
        cases.push(equation.solver.all(facts));
    }
    equation.solver.any(cases)
}

/// The changes that can make a goal true.
struct Wishes<'a> {
    net: &'a PtNet,
    /// Whether fewer tokens can help, and whether more can.
    directions: IndexVec<PlaceId, [bool; 2]>,
    terms: usize,
}

impl Wishes<'_> {
    fn collect(&mut self, condition: &Condition, truth: bool) {
        match condition {
            Condition::Constant(_) => {}
            Condition::AtMost(sum, _) => {
                sum.places.iter().for_each(|&(place, factor)| self.wish(place, (factor < 0) == truth));
            }
            Condition::Fireable(transitions) => {
                transitions.iter().for_each(|&each| self.enabling(each, truth))
            }
            Condition::Deadlock => {
                self.net.transitions.indices().for_each(|each| self.enabling(each, !truth))
            }
            Condition::Not(inner) => self.collect(inner, !truth),
            Condition::And(operands) | Condition::Or(operands) => {
                operands.iter().for_each(|operand| self.collect(operand, truth));
            }
        }
    }

    fn enabling(&mut self, transition: TransitionId, truth: bool) {
        for connection in self.net.transitions[transition].connections() {
            let window = self.net.window(connection);
            if window.least > 0 {
                self.wish(connection.place, truth);
            }
            if window.most < Tokens::MAX {
                self.wish(connection.place, !truth);
            }
        }
    }

    fn wish(&mut self, place: PlaceId, more: bool) {
        self.directions[place][usize::from(more)] = true;
        self.terms += 1;
    }
}
