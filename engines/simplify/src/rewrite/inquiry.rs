//! Rewriting by facts about reachability, and noting which others would help.
//!
//! A subformula is true everywhere if no marking that lacks a sufficient condition is reachable. Outside
//! every temporal operator, one reachable marking may settle it too. All of this holds under any fairness,
//! since every finite run can be continued fairly, and one that ends in a deadlock is fair.

use petrace_contract::Knowledge;
use petrace_model::Condition;
use petrace_toolbox::automaton::Oracle;

use super::Known;
use super::condition::{Junction, signed, simplify};
use super::context::Context;
use super::formula::Formula::{self, And, Finally, NotUntil, Or, State, Until};
use super::formula::Paths;
use super::sufficient::{at_a_deadlock, ending, now, passing};

/// The operands of a longer junction are not looked into one by one.
const MOST_OPERANDS_DOUBTED: usize = 8;
/// Simplifying a goal gets no further after about this many passes.
const PASSES: usize = 2;

pub struct Inquiry<'a> {
    known: &'a dyn Known,
    knowledge: &'a Knowledge,
    context: Context<'a>,
    /// The goals that the last pass knew nothing about, the most decisive first.
    pub doubts: Vec<Condition>,
}

impl<'a> Inquiry<'a> {
    pub fn new(known: &'a dyn Known, knowledge: &'a Knowledge) -> Self {
        Self { known, knowledge, context: Context::new(known), doubts: Vec::new() }
    }

    /// One pass. The result is equivalent in the initial marking.
    pub fn rewrite(&mut self, formula: &Formula, is_ltl: bool) -> Formula {
        self.doubts.clear();
        let formula = match is_ltl {
            // One run can refute a formula of LTL as a whole, but says nothing about its parts on the others.
            true if self.is_shown(&formula.negated()) => Formula::constant(false),
            true => formula.clone(),
            false => self.outermost(formula),
        };
        self.everywhere(&formula)
    }

    fn outermost(&mut self, formula: &Formula) -> Formula {
        match formula {
            And(_) | Or(_) => formula.map_operands(|operand| self.outermost(operand)),
            _ if self.is_shown(formula) => Formula::constant(true),
            _ if self.is_shown(&formula.negated()) => Formula::constant(false),
            _ => formula.clone(),
        }
    }

    /// Whether some path from the initial marking is known to show the formula.
    fn is_shown(&mut self, formula: &Formula) -> bool {
        let (passing, ending) = (passing(formula), ending(formula));
        self.can_reach(&passing) == Some(true) || ending != passing && self.can_end_with(ending) == Some(true)
    }

    fn everywhere(&mut self, formula: &Formula) -> Formula {
        match formula {
            State(condition) => State(self.part(condition)),
            _ if self.is_certain(formula) => Formula::constant(true),
            _ if self.is_certain(&formula.negated()) => Formula::constant(false),
            Until(paths, before, goal) => {
                let (fails, waits) = (!now(before), !now(&before.negated()));
                if self.is_unreachable(&Condition::all([fails, !now(goal)])) {
                    Finally(*paths, goal.clone())
                } else if self.is_unreachable(&Condition::all([waits, !now(goal)])) {
                    (**goal).clone()
                } else {
                    formula.map_operands(|operand| self.everywhere(operand))
                }
            }
            NotUntil(..) => self.everywhere(&formula.negated()).negated(),
            _ => formula.map_operands(|operand| self.everywhere(operand)),
        }
    }

    /// Whether the formula is known to hold in every reachable marking.
    fn is_certain(&mut self, formula: &Formula) -> bool {
        if self.is_unreachable(&!now(formula)) {
            return true;
        }
        self.knowledge.terminates && {
            let enough =
                if let Finally(Paths::All, goal) = formula { at_a_deadlock(goal) } else { ending(formula) };
            self.can_end_with(!enough) == Some(false)
        }
    }

    fn part(&mut self, part: &Condition) -> Condition {
        let at_first = self.known.holds_initially(part);
        if self.is_unreachable(&signed(part, !at_first)) {
            return Condition::Constant(at_first);
        }
        match part {
            Condition::And(operands) | Condition::Or(operands) if operands.len() <= MOST_OPERANDS_DOUBTED => {
                let junction = if matches!(part, Condition::And(_)) { Junction::And } else { Junction::Or };
                junction.join(operands.iter().map(|operand| self.part(operand)).collect::<Vec<_>>())
            }
            _ => part.clone(),
        }
    }

    fn is_unreachable(&mut self, goal: &Condition) -> bool {
        self.can_reach(goal) == Some(false)
    }

    fn can_end_with(&mut self, condition: Condition) -> Option<bool> {
        let goal = Condition::all([Condition::Deadlock, condition]);
        if goal != Condition::Constant(false) && self.is_unreachable(&Condition::Deadlock) {
            return Some(false);
        }
        self.can_reach(&goal)
    }

    fn can_reach(&mut self, goal: &Condition) -> Option<bool> {
        let goal = (0..PASSES).fold(signed(goal, true), |goal, _| simplify(&mut self.context, &goal));
        self.look_up(&goal)
    }

    fn look_up(&mut self, goal: &Condition) -> Option<bool> {
        let answer = match goal {
            Condition::Constant(truth) => Some(*truth),
            _ => self.knowledge.can_reach(goal).or_else(|| self.known.holds_initially(goal).then_some(true)),
        };
        if answer.is_none() && !self.doubts.contains(goal) {
            self.doubts.push(goal.clone());
        }
        answer
    }
}

/// Other engines look these goals up as the automaton words them, so they are not simplified.
impl Oracle for Inquiry<'_> {
    fn rules_out(&mut self, goal: &Condition) -> bool {
        self.look_up(goal) == Some(false)
    }

    fn converges(&mut self, condition: &Condition) -> bool {
        self.knowledge.converges(condition)
    }

    fn terminates(&mut self) -> bool {
        self.knowledge.terminates
    }
}
