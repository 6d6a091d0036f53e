//! What foresight has found to hold whatever the marking.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use petrace_model::{Condition, HashMap};

use crate::temporal::ctl::formula::{Formula, Formulas, Node, NodeId};

pub struct Lore {
    /// The nodes that have one value in all reachable markings.
    pub constants: IndexVec<NodeId, Option<bool>>,
    /// The transitions that a path cannot take, by what must hold and the goal.
    pub barred: HashMap<(Formula, Formula), FixedBitSet>,
    /// Whether each set of transitions may go on for ever.
    pub balances: HashMap<FixedBitSet, bool>,
    /// A condition that can be reached from every marking.
    pub resting: Option<Condition>,
    pub is_reversible: bool,
}

impl Lore {
    pub fn new(formulas: &Formulas) -> Self {
        let (barred, balances) = Default::default();
        Self {
            constants: index_vec![None; formulas.nodes.len()],
            barred,
            balances,
            resting: None,
            is_reversible: false,
        }
    }

    pub fn constant(&self, formula: Formula) -> Option<bool> {
        self.constants[formula.node].map(|value| value != formula.negated)
    }

    /// Finds the nodes that their constant operands make constant.
    pub fn spread_constants(&mut self, formulas: &Formulas) {
        for (id, node) in formulas.nodes.iter_enumerated() {
            let follows = match node {
                Node::Proposition(_) => None,
                Node::And(operands) if operands.iter().any(|&each| self.constant(each) == Some(false)) => {
                    Some(false)
                }
                Node::And(operands) => {
                    operands.iter().all(|&each| self.constant(each).is_some()).then_some(true)
                }
                Node::Next(inner) => self.constant(*inner).filter(|holds| !holds),
                Node::Until(until) if until.weak => self.constant(until.hold),
                Node::Until(until) => self.constant(until.goal),
            };
            self.constants[id] = self.constants[id].or(follows);
        }
    }
}
