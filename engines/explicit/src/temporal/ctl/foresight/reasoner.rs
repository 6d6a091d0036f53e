//! Necessary conditions for formulas, on all the markings that may follow one marking.

use fixedbitset::FixedBitSet;
use petrace_model::{Condition, HashMap};

use super::barring::barred;
use super::future::{Effort, Future};
use super::lore::Lore;
use super::shadow::Shadow;
use crate::temporal::ctl::conditions::{junction, signed};
use crate::temporal::ctl::formula::{Formula, Formulas, Node, Until};
use crate::temporal::propositions::PropositionId;

const NEVER: Condition = Condition::Constant(false);

pub struct Reasoner<'a> {
    pub formulas: &'a Formulas,
    pub shadow: &'a Shadow,
    pub lore: &'a mut Lore,
    pub effort: &'a mut Effort,
    pub future: Future<'a>,
    pub conditions: HashMap<Formula, Condition>,
}

impl Reasoner<'_> {
    /// A condition that holds on each of those markings on which the formula does.
    pub fn necessary(&mut self, formula: Formula) -> Condition {
        if let Some(constant) = self.lore.constant(formula) {
            return Condition::Constant(constant);
        }
        if let Some(known) = self.conditions.get(&formula) {
            return known.clone();
        }
        let truth = !formula.negated;
        let condition = match &self.formulas.nodes[formula.node] {
            Node::Proposition(each) => {
                self.future.narrow(&self.shadow.anywhere[*each][usize::from(truth)], self.effort)
            }
            Node::And(operands) => {
                let joined =
                    junction(operands.iter().map(|&each| self.necessary(signed(each, truth))), truth);
                if truth { self.future.narrow(&joined, self.effort) } else { joined }
            }
            Node::Next(inner) => match (self.necessary(signed(*inner, truth)), truth) {
                (NEVER, true) => NEVER,
                (NEVER, false) => self.future.narrow(&self.shadow.deadlock[1], self.effort),
                _ => Condition::Constant(true),
            },
            Node::Until(until) if truth => self.necessary_for_a_path(*until),
            Node::Until(until) => self.necessary_for_no_path(*until),
        };
        self.conditions.insert(formula, condition.clone());
        condition
    }

    fn necessary_for_a_path(&mut self, Until { hold, goal, weak }: Until) -> Condition {
        let arrival = self.necessary(goal);
        if arrival == NEVER && !(weak && self.may_stay(hold)) {
            return NEVER;
        }
        if weak { self.necessary(hold) } else { Condition::any([arrival, self.necessary(hold)]) }
    }

    /// Where no path meets the until, each path avoids the goal until it fails to hold, or a strong until's
    /// goal for ever. And there is always some path.
    fn necessary_for_no_path(&mut self, Until { hold, goal, weak }: Until) -> Condition {
        let avoiding = self.necessary(!goal);
        let failing = Condition::all([avoiding.clone(), self.necessary(!hold)]);
        if self.future.may_hold(&failing, self.effort)
            || !weak && self.may_rest(&avoiding) && self.may_stay(!goal)
        {
            avoiding
        } else {
            NEVER
        }
    }

    /// Whether the condition may still hold where the way home ends.
    fn may_rest(&mut self, condition: &Condition) -> bool {
        let Some(resting) = self.lore.resting.clone() else { return true };
        self.future.may_hold(&Condition::all([condition.clone(), resting]), self.effort)
    }

    /// Whether the formula may hold all along a whole path, from any of the markings.
    fn may_stay(&mut self, formula: Formula) -> bool {
        let staying = self.necessary(formula);
        let (barred, ending) = (self.barred(formula, Formula::FALSE), self.ending(formula, &staying));
        self.future.may_last(staying, &barred, &mut self.lore.balances, self.effort)
            || self.future.may_hold(&ending, self.effort)
    }

    /// Holds at a deadlock that satisfies the formula.
    fn ending(&self, formula: Formula, necessary: &Condition) -> Condition {
        let leaf =
            |each: PropositionId, truth: bool| self.shadow.at_deadlock[each][usize::from(truth)].clone();
        let deadlock = self.shadow.deadlock[1].clone();
        Condition::all([self.formulas.at_deadlock(formula, &leaf), necessary.clone(), deadlock])
    }

    /// The transitions that a path cannot take while it holds, before it comes to the goal.
    pub fn barred(&mut self, hold: Formula, goal: Formula) -> FixedBitSet {
        let barred = self.lore.barred.entry((hold, goal)).or_insert_with(|| {
            let leaf =
                |each: PropositionId, truth: bool| self.shadow.anywhere[each][usize::from(truth)].clone();
            let [holding, arriving, going_on] =
                [hold, goal, !goal].map(|each| self.formulas.necessary(each, &leaf));
            let before = Condition::all([holding.clone(), going_on]);
            let (barred, work) = barred(self.shadow, &before, &Condition::any([holding, arriving]));
            self.effort.work += work;
            barred
        });
        barred.clone()
    }

    /// Whether a path may meet the until in `restricted`: the future without the transitions that it bars.
    pub fn may_meet(&mut self, Until { hold, goal, weak }: Until, restricted: &mut Future) -> bool {
        let (arrival, staying) = (self.necessary(goal), self.necessary(hold));
        let ending = self.ending(hold, &staying);
        restricted.may_hold(&arrival, self.effort)
            || weak
                && (restricted.may_last(staying, &FixedBitSet::new(), &mut self.lore.balances, self.effort)
                    || restricted.may_hold(&ending, self.effort))
    }
}
