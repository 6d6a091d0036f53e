//! The markings that may follow one marking, judged by its outlook and, with care, by the state equation.

use fixedbitset::FixedBitSet;
use petrace_contract::Knowledge;
use petrace_model::{Condition, HashMap, Marking, TransitionId};
use petrace_toolbox::constant_folding::fold;
use petrace_toolbox::linear::{Literal, Outcome, Range, Solver, StateEquation, place_invariants};

use super::outlook::{Outlook, cost, truth};
use super::repetition::{may_balance, sustained};
use super::shadow::Shadow;

/// The solver's steps in one unit of work.
const STEPS_PER_WORK: u64 = 8;
/// Setting up a state equation takes about this many passes over the net.
pub const PASSES_PER_EQUATION: u64 = 32;
/// The solver's steps that finding invariants may take, for each unit of the net's size.
const INVARIANT_STEPS: u64 = 1 << 12;

/// How often to fire each transition.
pub type Counts = Vec<(TransitionId, u64)>;

/// What one consultation may spend, and what it came to.
#[derive(Default)]
pub struct Effort {
    /// The work allowed for each linear problem. With none, the outlook has to do.
    pub allowance: u64,
    pub work: u64,
    pub ran_out: bool,
    pub used_algebra: bool,
    /// The solutions found, which a walk may be able to fire.
    pub solutions: Vec<Counts>,
}

impl Effort {
    pub fn solve(&mut self, solver: &mut Solver, goal: Literal) -> Outcome {
        let before = solver.work_done();
        let outcome =
            solver.solve(goal, before.saturating_add(self.allowance.saturating_mul(STEPS_PER_WORK)));
        self.work += (solver.work_done() - before) / STEPS_PER_WORK;
        self.ran_out |= outcome == Outcome::OutOfWork;
        self.used_algebra |= outcome == Outcome::Impossible;
        outcome
    }
}

pub struct Future<'a> {
    shadow: &'a Shadow,
    marking: &'a Marking,
    knowledge: &'a Knowledge,
    outlook: Outlook,
    equation: Option<StateEquation<'a>>,
    /// Whether each condition that the equation has settled may hold.
    pub verdicts: HashMap<Condition, bool>,
}

impl<'a> Future<'a> {
    /// Of the runs that fire no barred transition. The marking is the shadow's initial one.
    pub fn new(
        shadow: &'a Shadow,
        marking: &'a Marking,
        knowledge: &'a Knowledge,
        barred: &FixedBitSet,
    ) -> Self {
        let outlook = Outlook::new(&shadow.compiled, marking, barred);
        Self { shadow, marking, knowledge, outlook, equation: None, verdicts: HashMap::default() }
    }

    /// A condition that is the same on these markings: false, if none is found to satisfy it.
    pub fn narrow(&mut self, condition: &Condition, effort: &mut Effort) -> Condition {
        let folded = fold(condition, |atom| {
            effort.work += if *atom == Condition::Deadlock { self.shadow.size() / 2 } else { cost(atom) };
            let is_ruled_out = self.knowledge.deadlock_free && *atom == Condition::Deadlock;
            if is_ruled_out { Some(false) } else { truth(atom, &self.shadow.compiled, &self.outlook.ranges) }
        });
        let is_possible = effort.allowance == 0
            || matches!(folded, Condition::Constant(_))
            || folded.holds(&self.shadow.net, self.marking)
            || self.verdicts.get(&folded).copied().unwrap_or_else(|| self.has_solution(&folded, effort));
        if is_possible { folded } else { Condition::Constant(false) }
    }

    pub fn may_hold(&mut self, condition: &Condition, effort: &mut Effort) -> bool {
        self.narrow(condition, effort) != Condition::Constant(false)
    }

    /// Gives the equation the net's invariants, which settle many case splits by themselves.
    pub fn learn_invariants(&mut self, effort: &mut Effort) {
        let steps =
            (INVARIANT_STEPS * self.shadow.size()).min(effort.allowance.saturating_mul(STEPS_PER_WORK));
        effort.work += steps / STEPS_PER_WORK / 4;
        let invariants = place_invariants(&self.shadow.net, steps).unwrap_or_default();
        self.set_up_equation(effort);
        self.equation.iter_mut().for_each(|equation| equation.learn_invariants(&invariants));
    }

    fn set_up_equation(&mut self, effort: &mut Effort) {
        if self.equation.is_none() {
            effort.work += PASSES_PER_EQUATION * self.shadow.size();
            self.equation = StateEquation::new(&self.shadow.net, self.knowledge, effort.work).ok();
            for equation in self.equation.iter_mut() {
                // A barred transition may well be enabled, so it is not dead: it only never fires.
                for idle in self.outlook.alive.zeroes() {
                    equation.solver.restrict(equation.firings[idle], Range::at_most(0));
                }
            }
        }
    }

    /// False only if the state equation has none.
    fn has_solution(&mut self, condition: &Condition, effort: &mut Effort) -> bool {
        self.set_up_equation(effort);
        let Some(equation) = &mut self.equation else { return true };
        let before = equation.solver.work_done();
        let goal = equation.encode(condition, true);
        effort.work += (equation.solver.work_done() - before) / STEPS_PER_WORK;
        let outcome = effort.solve(&mut equation.solver, goal);
        if outcome == Outcome::Solution {
            let count = |(transition, &variable)| {
                (self.shadow.origins[transition], (equation.solver.value(variable) - 1e-6).ceil() as u64)
            };
            let counts = equation.firings.iter_enumerated().map::<(TransitionId, u64), _>(count);
            effort.solutions.push(counts.filter(|count| count.1 > 0).collect());
        }
        if outcome != Outcome::OutOfWork {
            self.verdicts.insert(condition.clone(), outcome != Outcome::Impossible);
        }
        outcome != Outcome::Impossible
    }

    /// False only if no infinite run fires no barred transition, and keeps the condition from some point on.
    /// `balances` remembers which sets of transitions can go on for ever.
    pub fn may_last(
        &mut self,
        condition: Condition,
        barred: &FixedBitSet,
        balances: &mut HashMap<FixedBitSet, bool>,
        effort: &mut Effort,
    ) -> bool {
        if self.knowledge.terminates {
            return false;
        }
        let mut allowed = self.outlook.alive.clone();
        allowed.difference_with(barred);
        let repeated = sustained(&self.shadow.compiled, allowed);
        effort.work += self.shadow.size();
        if effort.allowance > 0
            && !balances.contains_key(&repeated)
            && let Some(may_balance) = may_balance(self.shadow, &repeated, effort)
        {
            balances.insert(repeated.clone(), may_balance);
        }
        let goes_on = Condition::fireable(repeated.ones().map(TransitionId::new));
        balances.get(&repeated) != Some(&false)
            && self.may_hold(&Condition::all([condition, goes_on]), effort)
    }
}
