//! CTL on the fly, by dependency graphs with certain zero (Dalsgaard and others).
//!
//! A *configuration* is a subformula at a marking. Its value depends on others, which are visited only when
//! needed; certain values, false as well as true, spread back at once and end the search early.
//!
//! This version stores no dependencies, so a configuration is one byte. The untils of one subformula depend
//! on each other along the net's edges, so those waiting for a value are just the states whose strongly
//! connected component is still open, as in Vergauwen and Lewi's algorithm. They all become true when a
//! goal turns up, and a component that closes without one is certainly false.
//!
//! Every search has a deadline, and gives the searches nested in it a share. One that runs out is *unknown*,
//! in Kleene's logic, and the search around it goes on: a hard operand need not hide an easy verdict.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::QuestionId;

use super::Frequency;
use super::formula::{Formula, Formulas, Node, NodeId};
use crate::temporal::graph::{Cursor, Graph};
use crate::temporal::order::Order;
use crate::temporal::table::StateTable;
use crate::{Semantics, StateId};
pub use tools::Tools;

mod choice;
mod glance;
mod stubborn;
mod tools;
mod until;
mod walk;

/// The work that a nested search may always take.
const SMALLEST_SHARE: u64 = 64;
/// With more edges than this, a state is not expanded for a formula that a glance settles.
const WIDE: usize = 64;
const WORK_BETWEEN_CHECKS: u64 = 1 << 12;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Value {
    #[default]
    Unvisited,
    False,
    True,
    /// The search under way has yet to settle it.
    Open,
    /// The search under way is done with it, but met something unknown.
    Doubtful,
}

impl From<bool> for Value {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

/// The certain values, which outlive a turn.
pub struct Assignment {
    values: IndexVec<NodeId, StateTable<Value>>,
    /// A position among the open states, for each open state. Searches of one depth never overlap.
    links: Vec<StateTable<u32>>,
}

impl Assignment {
    pub fn new(formulas: &Formulas) -> Self {
        let deepest = formulas.depths.iter().map(|depth| depth.untils).max().unwrap_or(0);
        Self {
            values: index_vec![StateTable::default(); formulas.nodes.len()],
            links: vec![StateTable::default(); deepest + 1],
        }
    }

    #[inline]
    pub fn known(&self, node: NodeId, state: StateId) -> Option<bool> {
        match self.values[node].get(state) {
            Value::False => Some(false),
            Value::True => Some(true),
            _ => None,
        }
    }

    pub fn keep_only(&mut self, needed: &IndexVec<NodeId, bool>) {
        let unneeded = self.values.iter_mut().zip(needed).filter(|(_, needed)| !**needed);
        unneeded.for_each(|(values, _)| *values = StateTable::default());
    }

    fn bytes(&self) -> usize {
        self.values.iter().map(StateTable::bytes).chain(self.links.iter().map(StateTable::bytes)).sum()
    }
}

/// How a strong until looks for its goal. A weak one always goes depth first, since it looks for cycles too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Approach {
    DepthFirst,
    BreadthFirst,
    Guided,
}

pub struct Tactic {
    pub order: Order,
    pub approach: Approach,
    pub walks: Frequency,
    /// Whether an `EF` is searched for with stubborn sets.
    pub is_stubborn: bool,
    /// A nested search gets one part in this many of the work left.
    pub impatience: u64,
    pub budget: u64,
}

impl Tactic {
    /// It takes time linear in the graph.
    pub const EXHAUSTIVE: Self = Self {
        order: Order::FORWARD,
        approach: Approach::DepthFirst,
        walks: Frequency::Never,
        is_stubborn: false,
        impatience: 1,
        budget: u64::MAX,
    };
}

/// The work left to a search, as it hands it out to those nested in it.
#[derive(Clone, Copy)]
struct Shares {
    deadline: u64,
    parts: u64,
    /// Whether any of them came back unknown.
    in_doubt: bool,
}

/// One turn at one question.
pub struct Checker<'a, 'net, 'link, S: Semantics> {
    formulas: &'a Formulas,
    assignment: &'a mut Assignment,
    tools: &'a mut Tools<'net>,
    tactic: Tactic,
    question: QuestionId,
    graph: &'a mut Graph<S>,
    session: &'a mut Session<'link>,
    next_check: u64,
    /// Of the tables of a stubborn search.
    bytes_aside: usize,
    /// Nested searches pile their stacks on one another.
    path: Vec<Cursor>,
    open: Vec<StateId>,
    roots: Vec<u32>,
    doubtful: Vec<StateId>,
}

impl<'a, 'net, 'link, S: Semantics> Checker<'a, 'net, 'link, S> {
    pub fn new(
        formulas: &'a Formulas,
        assignment: &'a mut Assignment,
        tools: &'a mut Tools<'net>,
        tactic: Tactic,
        question: QuestionId,
        graph: &'a mut Graph<S>,
        session: &'a mut Session<'link>,
    ) -> Self {
        let (path, open, roots, doubtful) = Default::default();
        Self {
            formulas,
            assignment,
            tools,
            tactic,
            question,
            graph,
            session,
            next_check: 0,
            bytes_aside: 0,
            path,
            open,
            roots,
            doubtful,
        }
    }

    /// After an error the assignment is useless.
    pub fn decide(mut self) -> Result<Option<bool>, Stop> {
        let deadline = self.session.work_done().saturating_add(self.tactic.budget);
        self.check(
            self.formulas.roots[&self.question],
            StateId::INITIAL,
            &mut Shares { deadline, parts: 1, in_doubt: false },
        )
    }

    /// Evaluates a formula, within a share of the work that is left.
    #[inline]
    fn check(&mut self, formula: Formula, state: StateId, shares: &mut Shares) -> Result<Option<bool>, Stop> {
        let value = match &self.formulas.nodes[formula.node] {
            Node::Proposition(proposition) => Some(self.graph.holds(state, *proposition, self.session)?),
            Node::And(operands) if operands.is_empty() => Some(true),
            _ => match self.assignment.known(formula.node, state) {
                None => self.check_afresh(formula.node, state, shares)?,
                known => known,
            },
        };
        Ok(value.map(|value| value != formula.negated))
    }

    /// The value, if it needs no search.
    fn peek(&mut self, formula: Formula, state: StateId) -> Result<Option<bool>, Stop> {
        self.check(formula, state, &mut Shares { deadline: 0, parts: 1, in_doubt: false })
    }

    fn check_afresh(
        &mut self,
        node: NodeId,
        state: StateId,
        outer: &mut Shares,
    ) -> Result<Option<bool>, Stop> {
        let now = self.session.work_done();
        let share = (outer.deadline.saturating_sub(now) / outer.parts).max(SMALLEST_SHARE);
        let deadline = now.saturating_add(share).min(outer.deadline);
        let shares = &mut Shares { deadline, parts: self.tactic.impatience, in_doubt: false };
        let value = match &self.formulas.nodes[node] {
            Node::Proposition(proposition) => Some(self.graph.holds(state, *proposition, self.session)?),
            _ if let constant @ Some(_) = self.tools.foresight.constant(node) => constant,
            Node::And(operands) => self.conjunction(operands, state, shares)?,
            _ if self.is_late(deadline)? => None,
            _ => self.temporal(node, state, shares)?,
        };
        if value.is_none() {
            // The shares shrink like 1/n², so any number of searches may fail.
            outer.parts += 1;
            outer.in_doubt = true;
        }
        Ok(value)
    }

    fn conjunction(
        &mut self,
        operands: &[Formula],
        state: StateId,
        shares: &mut Shares,
    ) -> Result<Option<bool>, Stop> {
        for (position, &operand) in operands.iter().enumerate() {
            shares.parts = self.tactic.impatience.min((operands.len() - position) as u64);
            if self.check(operand, state, shares)? == Some(false) {
                return Ok(Some(false));
            }
        }
        Ok((!shares.in_doubt).then_some(true))
    }

    fn next(
        &mut self,
        node: NodeId,
        inner: Formula,
        state: StateId,
        shares: &mut Shares,
    ) -> Result<Option<bool>, Stop> {
        if let Node::Proposition(proposition) = self.formulas.nodes[inner.node]
            && !self.graph.has_row(state)
            && self.graph.visit(state).game().is_some_and(|game| game.enabled().len() > WIDE)
            && let Some(value) = self.glance_ahead(proposition, !inner.negated)?
        {
            self.assignment.values[node].set(state, Value::from(value));
            return Ok(Some(value));
        }
        let mut cursor = self.graph.cursor(state, self.tactic.order, self.session)?;
        while let Some(target) = self.graph.advance(&mut cursor, self.session)? {
            if self.check(inner, target, shares)? == Some(true) {
                self.assignment.values[node].set(state, Value::True);
                return Ok(Some(true));
            }
            if shares.in_doubt && self.is_late(shares.deadline)? {
                return Ok(None);
            }
        }
        if !shares.in_doubt {
            self.assignment.values[node].set(state, Value::False);
        }
        Ok((!shares.in_doubt).then_some(false))
    }

    /// Whether to give a search up. Now and then it looks at the memory too.
    #[inline]
    fn is_late(&mut self, deadline: u64) -> Result<bool, Stop> {
        let now = self.session.work_done();
        if now >= self.next_check {
            if !self.session.is_open(self.question) {
                return Ok(true);
            }
            self.next_check = now + WORK_BETWEEN_CHECKS;
            let stacks =
                size_of_val(&self.path[..]) + size_of_val(&self.open[..]) + size_of_val(&self.roots[..]);
            let bytes = self.assignment.bytes() + self.bytes_aside + stacks + size_of_val(&self.doubtful[..]);
            self.graph.leave_room(bytes, self.session)?;
        }
        Ok(now >= deadline)
    }
}
