//! Syntactic implication between LTL formulas (Somenzi and Bloem): a yes is certain, a no means nothing.

use super::formula::{Formula, Formulas, Node};

impl Formulas {
    pub fn implies(&mut self, premise: Formula, conclusion: Formula) -> bool {
        if premise == conclusion || premise == Formula::FALSE || conclusion == Formula::TRUE {
            return true;
        }
        if self.budget.spend(4).is_err() {
            return false;
        }
        if let Some(&known) = self.implications.get(&(premise, conclusion)) {
            return known;
        }
        let holds =
            self.follows_from_shape(premise, conclusion) || self.follows_from_shape(!conclusion, !premise);
        self.implications.insert((premise, conclusion), holds);
        self.implications.insert((!conclusion, !premise), holds);
        holds
    }

    /// The rules that take the premise apart. By contraposition they take the conclusion apart too.
    fn follows_from_shape(&mut self, premise: Formula, conclusion: Formula) -> bool {
        match (self.node(premise).clone(), premise.negated) {
            (Node::Proposition(_), _) => false,
            (Node::And(operands), false) => operands.into_iter().any(|each| self.implies(each, conclusion)),
            (Node::And(operands), true) => operands.into_iter().all(|each| self.implies(!each, conclusion)),
            (Node::Next(inner), negated) => {
                let inner = inner.negated_if(negated);
                self.as_next(conclusion).is_some_and(|later| self.implies(inner, later))
                    || self.is_eventual(conclusion) && self.implies(inner, conclusion)
            }
            (Node::Until(before, goal), false) => {
                self.implies(goal, conclusion)
                    && (self.is_eventual(conclusion)
                        || self.implies(before, conclusion)
                        || self.as_until(conclusion).is_some_and(|(weaker, _)| self.implies(before, weaker)))
            }
            (Node::Until(_, goal), true) => self.implies(!goal, conclusion),
        }
    }
}
