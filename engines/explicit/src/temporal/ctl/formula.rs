//! CTL formulas with shared subformulas, over negation, conjunction, `EX` and existential until.
//!
//! A *weak* until is also met by a whole path that never stops holding: one that is infinite, or ends in a
//! deadlock. That gives `EG p` as `E[p W false]`, and `A[p U q]` as `!E[!q W (!p & !q)]`.

use std::collections::BinaryHeap;
use std::ops::Not;

use index_vec::{IndexVec, index_vec};
use itertools::{Either, Itertools};
use petrace_contract::Session;
use petrace_model::{Condition, Ctl, HashMap, Quantifier, Query, Question, QuestionId};

use crate::temporal::propositions::{PropositionId, Propositions};

index_vec::define_index_type! {
    /// A subformula. Its operands have lower numbers.
    pub struct NodeId = u32;
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Formula {
    pub node: NodeId,
    pub negated: bool,
}

impl Formula {
    pub const TRUE: Self = Self { node: NodeId::from_raw_unchecked(0), negated: false };
    pub const FALSE: Self = Self { negated: true, ..Self::TRUE };
}

impl From<NodeId> for Formula {
    fn from(node: NodeId) -> Self {
        Self { node, negated: false }
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Until {
    pub hold: Formula,
    /// That of a weak until implies its `hold`.
    pub goal: Formula,
    pub weak: bool,
}

impl Until {
    /// Whether it is an `EF`.
    pub fn is_reachability(self) -> bool {
        self.hold == Formula::TRUE && !self.weak
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    Proposition(PropositionId),
    /// The cheapest operands come first. Without any it is true.
    And(Vec<Formula>),
    Next(Formula),
    Until(Until),
}

impl Node {
    pub fn operands(&self) -> Vec<Formula> {
        match self {
            Self::Proposition(_) => Vec::new(),
            Self::And(operands) => operands.clone(),
            Self::Next(inner) => vec![*inner],
            Self::Until(until) => vec![until.hold, until.goal],
        }
    }
}

/// How deeply untils nest in a subformula, and then how deeply anything temporal does.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth {
    pub untils: usize,
    pub operators: usize,
}

#[derive(Default)]
pub struct Formulas {
    pub nodes: IndexVec<NodeId, Node>,
    pub depths: IndexVec<NodeId, Depth>,
    pub roots: HashMap<QuestionId, Formula>,
    ids: HashMap<Node, NodeId>,
}

/// A subformula stays a condition for as long as it has no temporal operator.
type Imported = Either<Condition, Formula>;

impl Formulas {
    pub fn new(questions: &[Question], propositions: &mut Propositions) -> Self {
        let mut formulas = Self::default();
        formulas.intern(Node::And(Vec::new()));
        for question in questions {
            if let Query::Ctl(formula) = &question.query {
                let root = formulas.formula(formula, propositions);
                formulas.roots.insert(question.id, root);
            }
        }
        formulas
    }

    /// The shallowest first.
    pub fn open_questions(&self, session: &Session) -> Vec<QuestionId> {
        let open = self.roots.keys().copied().filter(|&question| session.is_open(question));
        open.sorted_by_key(|question| (self.depths[self.roots[question].node], *question)).collect()
    }

    /// Which nodes the questions have.
    pub fn needed_by(&self, questions: &[QuestionId]) -> IndexVec<NodeId, bool> {
        let mut needed = index_vec![false; self.nodes.len()];
        questions
            .iter()
            .flat_map(|question| self.below(self.roots[question]))
            .for_each(|node| needed[node] = true);
        needed
    }

    /// The nodes of a formula, operands first.
    pub fn below(&self, formula: Formula) -> Vec<NodeId> {
        let mut pending = BinaryHeap::from([formula.node]);
        let mut nodes = Vec::new();
        while let Some(node) = pending.pop() {
            if nodes.last() != Some(&node) {
                nodes.push(node);
                pending.extend(self.nodes[node].operands().iter().map(|operand| operand.node));
            }
        }
        nodes.reverse();
        nodes
    }

    pub fn propositions(&self, among: &IndexVec<NodeId, bool>) -> Vec<PropositionId> {
        let proposition = |(node, &chosen): (&Node, &bool)| match *node {
            Node::Proposition(proposition) if chosen => Some(proposition),
            _ => None,
        };
        self.nodes.iter().zip(among).filter_map(proposition).collect()
    }

    fn formula(&mut self, formula: &Ctl, propositions: &mut Propositions) -> Formula {
        self.import(formula, propositions).right_or_else(|condition| self.leaf(condition, propositions))
    }

    fn import(&mut self, formula: &Ctl, propositions: &mut Propositions) -> Imported {
        use Quantifier::{All, Exists};
        let mut operand = |inner: &Ctl| self.formula(inner, propositions);
        let (paths, before, goal, negate) = match formula {
            Ctl::State(condition) => return Either::Left(condition.clone()),
            Ctl::Not(inner) => return negated(self.import(inner, propositions)),
            Ctl::And(operands) => return self.conjunction(operands, |each| each, propositions),
            Ctl::Or(operands) => return negated(self.conjunction(operands, negated, propositions)),
            Ctl::Next(paths, inner) => {
                let inner = operand(inner);
                return Either::Right(if *paths == Exists { self.next(inner) } else { !self.next(!inner) });
            }
            Ctl::Finally(paths, goal) => (*paths, Formula::TRUE, operand(goal), false),
            Ctl::Globally(paths, inner) => (paths.dual(), Formula::TRUE, !operand(inner), true),
            Ctl::Until(paths, before, goal) => (*paths, operand(before), operand(goal), false),
        };
        let until = match paths {
            Exists => self.until(Until { hold: before, goal, weak: false }),
            All => {
                let neither = self.and(vec![!before, !goal]);
                !self.until(Until { hold: !goal, goal: neither, weak: true })
            }
        };
        Either::Right(if negate { !until } else { until })
    }

    fn conjunction(
        &mut self,
        operands: &[Ctl],
        sign: fn(Imported) -> Imported,
        propositions: &mut Propositions,
    ) -> Imported {
        let (conditions, mut temporal): (Vec<_>, Vec<_>) =
            operands.iter().partition_map(|operand| sign(self.import(operand, propositions)));
        let condition = Condition::all(conditions);
        if temporal.is_empty() {
            return Either::Left(condition);
        }
        temporal.push(self.leaf(condition, propositions));
        Either::Right(self.and(temporal))
    }

    fn leaf(&mut self, condition: Condition, propositions: &mut Propositions) -> Formula {
        match condition {
            Condition::Constant(value) => Formula { negated: !value, ..Formula::TRUE },
            Condition::Not(inner) => !self.leaf(*inner, propositions),
            other => self.intern(Node::Proposition(propositions.number(other))),
        }
    }

    fn and(&mut self, operands: Vec<Formula>) -> Formula {
        let conjuncts = |operand: Formula| match &self.nodes[operand.node] {
            Node::And(inner) if !operand.negated => inner.clone(),
            _ => vec![operand],
        };
        let operands = operands.into_iter().flat_map(conjuncts);
        let operands: Vec<_> =
            operands.sorted_by_key(|&each| (self.depths[each.node], each)).dedup().collect();
        match operands[..] {
            [only] => only,
            [Formula::FALSE, ..] => Formula::FALSE,
            _ => self.intern(Node::And(operands)),
        }
    }

    fn next(&mut self, inner: Formula) -> Formula {
        if inner == Formula::FALSE { inner } else { self.intern(Node::Next(inner)) }
    }

    fn until(&mut self, until: Until) -> Formula {
        let Until { hold, goal, weak } = until;
        match self.nodes[goal.node] {
            _ if goal == Formula::TRUE || hold == Formula::FALSE || hold == goal => goal,
            _ if goal == Formula::FALSE && !weak => goal,
            _ if hold == Formula::TRUE && weak => hold,
            // `EF E[p U q]` is `EF q`.
            Node::Until(inner) if hold == Formula::TRUE && !goal.negated && !inner.weak => {
                self.until(Until { goal: inner.goal, ..until })
            }
            _ => self.intern(Node::Until(until)),
        }
    }

    fn intern(&mut self, node: Node) -> Formula {
        let below = node.operands().iter().map(|operand| self.depths[operand.node]).max().unwrap_or_default();
        let depth = Depth {
            untils: below.untils + usize::from(matches!(node, Node::Until(_))),
            operators: below.operators + usize::from(matches!(node, Node::Until(_) | Node::Next(_))),
        };
        let node = *self.ids.entry(node).or_insert_with_key(|node| {
            self.depths.push(depth);
            self.nodes.push(node.clone())
        });
        node.into()
    }
}

fn negated(imported: Imported) -> Imported {
    imported.map_either(Not::not, Not::not)
}
