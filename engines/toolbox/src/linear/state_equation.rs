//! The state equation: a marking is the initial one plus the effect of each transition times its count.
//!
//! Every run satisfies it, so what it rules out is unreachable. Read arcs, inhibitor arcs and capacities only
//! say when a transition is enabled. A place with a reset arc may lose any number of tokens besides.

use index_vec::IndexVec;
use petrace_contract::Knowledge;
use petrace_model::{
    Condition, Connection, Overflow, PlaceId, PtNet, Sum, Tokens, Transition, TransitionId, Value, Window,
};

use super::{Literal, Outcome, PlaceInvariant, Range, Solver, Variable, place_bounds};

/// A sum that can exceed the initial marking's tokens this many times over is taken to have no bound.
const BOUNDLESS: i128 = 1 << 20;

/// Work is counted in steps of a few nanoseconds. Each question leaves behind what it learnt for the next.
#[derive(Clone)]
pub struct StateEquation<'a> {
    pub net: &'a PtNet,
    pub solver: Solver,
    /// The tokens in each place at the end of a run.
    pub tokens: IndexVec<PlaceId, Variable>,
    /// How often the run fires each transition.
    pub firings: IndexVec<TransitionId, Variable>,
    is_dead: IndexVec<TransitionId, bool>,
    deadlock_free: bool,
    unit_safe: bool,
    boundless: i128,
}

impl<'a> StateEquation<'a> {
    /// Fails if the initial marking or an effect does not fit in 63 bits.
    pub fn new(net: &'a PtNet, knowledge: &Knowledge, seed: u64) -> Result<Self, Overflow> {
        let mut solver = Solver::new(seed);
        let one = solver.variable(Range::exactly(1));
        let firings: IndexVec<TransitionId, _> =
            net.transitions.iter().map(|_| solver.variable(Range::at_least(0))).collect();
        let mut tokens = IndexVec::new();
        for (place, connections) in net.places.iter().zip(net.connections_by_place()) {
            let mut terms = vec![(one, i128::from(place.initial))];
            terms.extend(connections.iter().map(|&(transition, each)| (firings[transition], each.effect())));
            if connections.iter().any(|(_, connection)| connection.reset) {
                terms.push((solver.variable(Range::at_least(0)), -1));
            }
            let narrow = |(variable, factor): (Variable, i128)| match i64::try_from(factor) {
                Ok(i64::MIN) | Err(_) => Err(Overflow),
                Ok(factor) => Ok((variable, factor)),
            };
            let terms =
                terms.into_iter().filter(|term| term.1 != 0).map(narrow).collect::<Result<Vec<_>, _>>()?;
            let count = solver.define(&terms);
            solver.restrict(count, Range { least: Some(0), most: place.capacity.map(i128::from) });
            tokens.push(count);
        }
        let initial_tokens: i128 = net.places.iter().map(|place| i128::from(place.initial)).sum();
        let mut equation = Self {
            net,
            solver,
            tokens,
            firings,
            is_dead: index_vec::index_vec![false; net.transitions.len()],
            deadlock_free: false,
            unit_safe: false,
            boundless: BOUNDLESS + 1024 * initial_tokens,
        };
        for (transition, _) in net.connections().filter(|(_, each)| net.window(each).is_empty()) {
            equation.learn_dead(transition);
        }
        equation.learn(knowledge);
        Ok(equation)
    }

    /// Takes in bounds, dead transitions, freedom from deadlock and unit safety.
    pub fn learn(&mut self, knowledge: &Knowledge) {
        for place in self.net.places.indices() {
            knowledge.bound(place).into_iter().for_each(|bound| self.learn_bound(place, bound));
        }
        for transition in self.net.transitions.indices().filter(|&each| knowledge.is_dead(each)) {
            self.learn_dead(transition);
        }
        self.deadlock_free |= knowledge.deadlock_free;
        if knowledge.unit_safe && !std::mem::replace(&mut self.unit_safe, true) {
            self.learn_unit_safety();
        }
    }

    pub fn learn_bound(&mut self, place: PlaceId, bound: Tokens) {
        self.solver.restrict(self.tokens[place], Range::at_most(bound.into()));
    }

    /// Takes in invariants. The equation implies them, but is much slower to see what follows from them.
    pub fn learn_invariants(&mut self, invariants: &[PlaceInvariant]) {
        for (place, bound) in place_bounds(self.net, invariants).into_iter_enumerated() {
            bound.into_iter().for_each(|bound| self.learn_bound(place, bound));
        }
        for PlaceInvariant { weights, total } in invariants {
            for sign in [1, -1] {
                let signed =
                    |&(place, weight): &(PlaceId, i64)| (self.tokens[place], sign * i128::from(weight));
                let terms: Vec<_> = weights.iter().map(signed).collect();
                self.solver.note_at_most(&terms, total.saturating_mul(sign));
                if total.signum() == sign {
                    let positive = terms.iter().filter(|term| term.1 > 0);
                    let cases: Vec<_> = positive.map(|term| self.solver.at_least(term.0, 1)).collect();
                    self.solver.note_any(cases);
                }
            }
        }
    }

    pub fn learn_dead(&mut self, transition: TransitionId) {
        self.is_dead[transition] = true;
        self.solver.restrict(self.firings[transition], Range::at_most(0));
    }

    pub fn is_dead(&self, transition: TransitionId) -> bool {
        self.is_dead[transition]
    }

    /// The tightest bound on the place that is known so far.
    pub fn place_bound(&self, place: PlaceId) -> Option<Tokens> {
        self.solver.range(self.tokens[place]).most?.try_into().ok()
    }

    fn learn_unit_safety(&mut self) {
        let Some(units) = &self.net.units else { return };
        let mut pending = vec![(units.root, None)];
        while let Some((unit, above)) = pending.pop() {
            let unit = &units.units[unit];
            let members: Vec<_> = unit.places.iter().map(|&place| self.tokens[place]).chain(above).collect();
            let members = members.into_iter();
            let terms: Vec<_> = members.clone().map(|variable| (variable, 1)).collect();
            let chain = (!terms.is_empty()).then(|| self.solver.sum(terms));
            chain.into_iter().for_each(|chain| self.solver.restrict(chain, Range::at_most(1)));
            unit.places.iter().for_each(|&place| self.learn_bound(place, 1));
            if let Some(chain) = chain {
                self.solver.note_at_most(&members.clone().map(|member| (member, 1)).collect::<Vec<_>>(), 1);
                for member in members.filter(|&member| member != chain) {
                    let cases = [self.solver.at_most(member, 0), self.solver.at_least(chain, 1)];
                    self.solver.note_any(cases);
                }
            }
            pending.extend(unit.subunits.iter().map(|&subunit| (subunit, chain)));
        }
    }

    /// False only if no reachable marking satisfies the condition.
    pub fn can_hold(&mut self, condition: &Condition, work_limit: u64) -> bool {
        let deadline = self.solver.work_done().saturating_add(work_limit);
        let goal = self.encode(condition, true);
        self.solve(goal, deadline) != Outcome::Impossible
    }

    /// A number that the sum never exceeds, if one is found.
    pub fn upper_bound(&mut self, sum: &Sum, work_limit: u64) -> Option<i128> {
        let deadline = self.solver.work_done().saturating_add(work_limit);
        let variable = self.variable_for(sum);
        self.tighten(variable, deadline);
        self.solver.range(variable).most
    }

    /// Lowers the known upper bound of a variable until a rational point attains it. Each refutation yields a
    /// better bound, as in Newton's method; where that is slow, the steps are made longer.
    pub fn tighten(&mut self, variable: Variable, deadline: u64) -> Outcome {
        let (mut attained, mut refutations) = (self.solver.range(variable).least, 0);
        loop {
            let known = self.solver.range(variable);
            let most = known.most.unwrap_or(self.boundless.saturating_add(known.least.unwrap_or(0)));
            let halfway = attained.filter(|&attained| refutations >= 2 && attained < most);
            let target = halfway.map_or(most, |attained| (attained + 1).midpoint(most));
            let goal = self.solver.at_least(variable, target).into();
            match self.solve(goal, deadline) {
                Outcome::Impossible => {
                    self.solver.restrict(variable, Range::at_most(target - 1));
                    refutations += 1;
                    if self.solver.work_done() >= deadline {
                        return Outcome::OutOfWork;
                    }
                }
                Outcome::Solution if target < most => (attained, refutations) = (Some(target), 1),
                outcome => return outcome,
            }
        }
    }

    /// A count that only an unbounded variable is likely to reach.
    pub fn boundless(&self) -> i128 {
        self.boundless
    }

    /// Solves, with a second attempt after rounding errors.
    fn solve(&mut self, goal: Literal, deadline: u64) -> Outcome {
        match self.solver.solve(goal, deadline) {
            Outcome::Inexact => {
                self.solver.restart();
                self.solver.solve(goal, deadline)
            }
            outcome => outcome,
        }
    }

    pub fn variable_for(&mut self, sum: &Sum) -> Variable {
        self.solver.sum(self.terms(sum))
    }

    fn terms(&self, sum: &Sum) -> Vec<(Variable, i64)> {
        sum.places.iter().map(|&(place, factor)| (self.tokens[place], i64::from(factor))).collect()
    }

    /// A goal that holds at the end of every run after which the condition has this truth value.
    pub fn encode(&mut self, condition: &Condition, truth: bool) -> Literal {
        self.encode_before(&Transition::default(), condition, truth)
    }

    /// As [`Self::encode`], for the marking before `last` ends the run. It must have no reset arc.
    pub fn encode_before(&mut self, last: &Transition, condition: &Condition, truth: bool) -> Literal {
        let (operands, is_conjunction) = match condition {
            Condition::Constant(value) => (Vec::new(), *value == truth),
            Condition::Deadlock if self.deadlock_free => (Vec::new(), !truth),
            Condition::AtMost(sum, limit) => {
                let change = |each: &Connection| sum.weight(each.place, &Value::DOT) * each.effect();
                let beyond = limit.saturating_add(last.connections().iter().map(change).sum::<i128>() + 1);
                let exceeds = self.solver.sum_at_least(self.terms(sum), beyond);
                return if truth { !exceeds } else { exceeds }.into();
            }
            Condition::Not(inner) => return self.encode_before(last, inner, !truth),
            Condition::Fireable(transitions) => {
                (transitions.iter().map(|&each| self.encode_enabled(last, each, truth)).collect(), !truth)
            }
            Condition::Deadlock => {
                let transitions = self.net.transitions.indices();
                (transitions.map(|each| self.encode_enabled(last, each, !truth)).collect(), truth)
            }
            Condition::And(operands) | Condition::Or(operands) => (
                operands.iter().map(|operand| self.encode_before(last, operand, truth)).collect(),
                matches!(condition, Condition::And(_)) == truth,
            ),
        };
        self.solver.join(operands, is_conjunction)
    }

    fn encode_enabled(&mut self, last: &Transition, transition: TransitionId, truth: bool) -> Literal {
        if self.is_dead[transition] {
            return if truth { Literal::FALSE } else { Literal::TRUE };
        }
        let mut operands = Vec::new();
        for connection in self.net.transitions[transition].connections() {
            let (Window { least, most }, tokens) =
                (self.net.window(connection), self.tokens[connection.place]);
            let change = last.connection(connection.place).map_or(0, Connection::effect);
            let enough = self.solver.at_least(tokens, i128::from(least) + change);
            let room = (most < Tokens::MAX).then(|| self.solver.at_most(tokens, i128::from(most) + change));
            operands.extend(
                room.into_iter().chain([enough]).map(|atom| Literal::from(if truth { atom } else { !atom })),
            );
        }
        self.solver.join(operands, truth)
    }
}
