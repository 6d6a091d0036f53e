//! Shared LTL formulas, rewritten as they are built.
//!
//! The rules are those of Etessami and Holzmann (pure eventualities) and of Somenzi and Bloem (syntactic
//! implication); each keeps the language over infinite words. Negation is a flag on a reference, so a
//! disjunction is a negated conjunction, a release is a negated until, and each rule serves its dual too.

use std::ops::Not;

use index_vec::IndexVec;
use petrace_model::{Condition, HashMap, Ltl};

use super::{Budget, TooLarge, Valuation};

index_vec::define_index_type! {
    pub(super) struct NodeId = u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Formula {
    node: NodeId,
    pub negated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// By its bit.
    Proposition(Valuation),
    /// Sorted. Without operands it is true.
    And(Vec<Formula>),
    /// Its operand is not negated.
    Next(Formula),
    Until(Formula, Formula),
}

#[derive(Clone, Copy)]
struct Class {
    /// `f` equals `F f`.
    eventual: bool,
    /// `f` equals `G f`.
    universal: bool,
}

pub(super) struct Formulas {
    nodes: IndexVec<NodeId, (Node, Class)>,
    ids: HashMap<Node, NodeId>,
    pub implications: HashMap<(Formula, Formula), bool>,
    pub propositions: Vec<Condition>,
    pub budget: Budget,
}

impl Formula {
    pub const TRUE: Self = Self { node: NodeId::from_raw_unchecked(0), negated: false };
    pub const FALSE: Self = Self { negated: true, ..Self::TRUE };

    pub fn negated_if(self, negate: bool) -> Self {
        Self { negated: self.negated != negate, ..self }
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

impl Formulas {
    pub fn new(budget: Budget) -> Self {
        let mut formulas = Self {
            nodes: IndexVec::new(),
            ids: HashMap::default(),
            implications: HashMap::default(),
            propositions: Vec::new(),
            budget,
        };
        formulas.intern(Node::And(Vec::new()));
        formulas
    }

    /// The formula's operator, whether or not it is negated.
    pub fn node(&self, formula: Formula) -> &Node {
        &self.nodes[formula.node].0
    }

    pub fn import(&mut self, formula: &Ltl) -> Result<Formula, TooLarge> {
        self.budget.spend(1)?;
        if let Some(condition) = as_condition(formula) {
            return self.proposition(condition);
        }
        Ok(match formula {
            Ltl::State(condition) => self.proposition(condition.clone())?,
            Ltl::Not(inner) => !self.import(inner)?,
            Ltl::And(operands) | Ltl::Or(operands) => {
                let dual = matches!(formula, Ltl::Or(_));
                let import = |operand| Ok(self.import(operand)?.negated_if(dual));
                let operands = operands.iter().map(import).collect::<Result<_, TooLarge>>()?;
                self.and(operands).negated_if(dual)
            }
            Ltl::Next(inner) => self.import(inner).map(|inner| self.next(inner))?,
            Ltl::Finally(goal) => self.import(goal).map(|goal| self.finally(goal))?,
            Ltl::Globally(inner) => self.import(inner).map(|inner| !self.finally(!inner))?,
            Ltl::Until(before, goal) => {
                let (before, goal) = (self.import(before)?, self.import(goal)?);
                self.until(before, goal)
            }
        })
    }

    fn proposition(&mut self, condition: Condition) -> Result<Formula, TooLarge> {
        let condition = match condition {
            Condition::Constant(value) => return Ok(Formula::FALSE.negated_if(value)),
            Condition::Not(inner) => return Ok(!self.proposition(*inner)?),
            other => other,
        };
        let position = self.propositions.iter().position(|known| *known == condition).unwrap_or_else(|| {
            self.propositions.push(condition);
            self.propositions.len() - 1
        });
        let bit = Valuation::checked_shl(1, position as u32).ok_or(TooLarge)?;
        Ok(self.intern(Node::Proposition(bit)))
    }

    pub fn conjuncts(&self, formula: Formula) -> Vec<Formula> {
        match self.node(formula) {
            Node::And(operands) if !formula.negated => operands.clone(),
            _ => vec![formula],
        }
    }

    pub fn as_next(&self, formula: Formula) -> Option<Formula> {
        let Node::Next(inner) = self.node(formula) else { return None };
        Some(inner.negated_if(formula.negated))
    }

    pub fn as_until(&self, formula: Formula) -> Option<(Formula, Formula)> {
        match *self.node(formula) {
            Node::Until(before, goal) if !formula.negated => Some((before, goal)),
            _ => None,
        }
    }

    fn as_finally(&self, formula: Formula) -> Option<Formula> {
        self.as_until(formula).filter(|until| until.0 == Formula::TRUE).map(|until| until.1)
    }

    fn as_globally(&self, formula: Formula) -> Option<Formula> {
        self.as_finally(!formula).map(Not::not)
    }

    pub fn is_eventual(&self, formula: Formula) -> bool {
        let class = self.nodes[formula.node].1;
        if formula.negated { class.universal } else { class.eventual }
    }

    /// Whether no finite prefix matters to it.
    fn is_suspendable(&self, formula: Formula) -> bool {
        self.is_eventual(formula) && self.is_eventual(!formula)
    }

    fn and(&mut self, operands: Vec<Formula>) -> Formula {
        let mut operands: Vec<_> = operands.into_iter().flat_map(|each| self.conjuncts(each)).collect();
        operands.sort_unstable();
        operands.dedup();
        self.gather(&mut operands, Self::as_next, Self::next);
        self.gather(&mut operands, Self::as_globally, |this, inner| !this.finally(!inner));
        let as_persistence = |this: &Self, formula| this.as_globally(this.as_finally(formula)?);
        self.gather(&mut operands, as_persistence, |this, inner| {
            let always = !this.finally(!inner);
            this.finally(always)
        });

        let mut kept: Vec<Formula> = Vec::new();
        for operand in operands {
            if operand == Formula::FALSE || kept.iter().any(|&other| self.implies(other, !operand)) {
                return Formula::FALSE;
            }
            if !kept.iter().any(|&other| self.implies(other, operand)) {
                kept.retain(|&other| !self.implies(operand, other));
                kept.push(operand);
            }
        }
        kept.sort_unstable();
        if let [only] = kept[..] { only } else { self.intern(Node::And(kept)) }
    }

    /// Moves an operator that distributes over conjunction outwards: `X a & X b` is `X (a & b)`.
    fn gather(
        &mut self,
        operands: &mut Vec<Formula>,
        unwrap: impl Fn(&Self, Formula) -> Option<Formula>,
        wrap: impl Fn(&mut Self, Formula) -> Formula,
    ) {
        let inner: Vec<_> = operands.iter().filter_map(|&operand| unwrap(self, operand)).collect();
        if inner.len() > 1 && self.budget.spend(inner.len()).is_ok() {
            operands.retain(|&operand| unwrap(self, operand).is_none());
            let inner = self.and(inner);
            let gathered = wrap(self, inner);
            operands.extend(self.conjuncts(gathered));
        }
    }

    fn next(&mut self, inner: Formula) -> Formula {
        if self.is_suspendable(inner) {
            return inner;
        }
        self.intern(Node::Next(inner.negated_if(inner.negated))).negated_if(inner.negated)
    }

    fn finally(&mut self, goal: Formula) -> Formula {
        if self.is_eventual(goal) {
            return goal;
        }
        // `F X a` is `X F a`.
        if let Some(inner) = self.as_next(goal) {
            let finally = self.finally(inner);
            return self.next(finally);
        }
        // `F (a | b U c)` is `F (a | c)`.
        let excluded = self.conjuncts(!goal);
        if excluded.iter().any(|&each| self.as_until(!each).is_some()) {
            let last = |each: Formula| self.as_until(!each).map_or(each, |(_, goal)| !goal);
            let goal = !self.and(excluded.into_iter().map(last).collect());
            return self.finally(goal);
        }
        // `F (a & s)` is `F a & s` where `s` is suspendable.
        let (mut suspendable, timely): (Vec<_>, _) =
            self.conjuncts(goal).into_iter().partition(|&each| self.is_suspendable(each));
        if !suspendable.is_empty() && self.budget.spend(suspendable.len()).is_ok() {
            let timely = self.and(timely);
            suspendable.push(self.finally(timely));
            return self.and(suspendable);
        }
        self.intern(Node::Until(Formula::TRUE, goal))
    }

    fn until(&mut self, before: Formula, goal: Formula) -> Formula {
        if self.is_eventual(goal) || self.implies(before, goal) {
            return goal;
        }
        if self.implies(!goal, before) {
            return self.finally(goal);
        }
        if let (Some(before), Some(goal)) = (self.as_next(before), self.as_next(goal)) {
            let until = self.until(before, goal);
            return self.next(until);
        }
        // `a U (b U c)` is `b U c` if `a` implies `b`, and `(a U b) U b` is `a U b`.
        if self.as_until(goal).is_some_and(|(inner, _)| self.implies(before, inner)) {
            return goal;
        }
        if self.as_until(before).is_some_and(|(_, inner)| inner == goal) {
            return before;
        }
        self.intern(Node::Until(before, goal))
    }

    fn intern(&mut self, node: Node) -> Formula {
        let of = |operands: &[Formula]| Class {
            eventual: operands.iter().all(|&each| self.is_eventual(each)),
            universal: operands.iter().all(|&each| self.is_eventual(!each)),
        };
        let class = match node {
            Node::Proposition(_) => Class { eventual: false, universal: false },
            Node::And(ref operands) => of(operands),
            Node::Next(inner) => of(&[inner]),
            Node::Until(before, goal) => {
                Class { eventual: before == Formula::TRUE, universal: of(&[before, goal]).universal }
            }
        };
        let node = *self.ids.entry(node).or_insert_with_key(|node| self.nodes.push((node.clone(), class)));
        Formula { node, negated: false }
    }
}

/// The formula as one condition, if it has no temporal operator.
fn as_condition(formula: &Ltl) -> Option<Condition> {
    fn is_timeless(formula: &Ltl) -> bool {
        match formula {
            Ltl::State(_) => true,
            Ltl::Not(inner) => is_timeless(inner),
            Ltl::And(operands) | Ltl::Or(operands) => operands.iter().all(is_timeless),
            _ => false,
        }
    }
    match formula {
        _ if !is_timeless(formula) => None,
        Ltl::State(condition) => Some(condition.clone()),
        Ltl::Not(inner) => as_condition(inner).map(Not::not),
        Ltl::And(operands) => Some(Condition::all(operands.iter().filter_map(as_condition))),
        Ltl::Or(operands) => Some(Condition::any(operands.iter().filter_map(as_condition))),
        _ => None,
    }
}
