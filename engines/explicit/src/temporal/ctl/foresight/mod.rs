//! Settles a subformula at a marking without a search, from the structure of the net.
//!
//! The *future* of the marking is over-approximated: by ranges that keep empty siphons empty, and by the state
//! equation from that marking. A formula is refuted there if what it needs holds nowhere in that future: its
//! goal, or for a path that must go on, a deadlock or transitions that can fire for ever. A formula whose
//! negation is refuted is proved. What holds in all the future of the initial marking is constant.
//!
//! Each subformula pays for this out of a part of the work that its searches have wasted.

mod barring;
mod future;
mod homecoming;
mod lore;
mod outlook;
mod reasoner;
mod repetition;
mod shadow;

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use petrace_contract::{Knowledge, Session, Stop, Technique};
use petrace_model::{Condition, HashMap, HashSet, Marking, Net};

use super::Frequency;
use super::formula::{Formula, Formulas, Node, NodeId};
use crate::temporal::graph::Graph;
use crate::{Semantics, StateId};
pub use future::Counts;
use future::{Effort, Future, PASSES_PER_EQUATION};
use lore::Lore;
pub use outlook::truth as truth_within;
use reasoner::Reasoner;
use shadow::Shadow;

/// Of the work wasted on a subformula, each method may spend one part in this many on it.
const PARTS: [i64; 2] = [16, 6];
/// A success earns this many more tries.
const REWARD: i64 = 3;
const MOST_SUGGESTIONS: usize = 8;
/// Looking for a way home may take one part in this many of all the work, and starts after this many passes.
const PARTS_FOR_HOMECOMING: u64 = 4;
const PASSES_BEFORE_HOMECOMING: u64 = 256;
const MOST_BALANCES: usize = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Outlook,
    Equation,
}

#[derive(Clone, Default)]
struct Account {
    /// By method.
    credit: [i64; 2],
    /// How often the allowance for a linear problem has been doubled.
    doublings: u32,
    suggestions: Vec<Counts>,
}

pub struct Foresight<'net> {
    net: &'net Net,
    propositions: Vec<Condition>,
    /// Made when first needed. A coloured net may turn out to have none.
    shadow: Option<Option<Shadow>>,
    /// About the work of one pass over the net.
    size: i64,
    lore: Lore,
    /// The work after which to look for a way home, unless that has ended.
    next_homecoming: Option<u64>,
    accounts: IndexVec<NodeId, Account>,
    /// Where the state equation has said all that it can.
    exhausted: HashSet<(NodeId, StateId)>,
    initial_verdicts: HashMap<Condition, bool>,
    frequency: Frequency,
}

impl<'net> Foresight<'net> {
    pub fn new(
        net: &'net Net,
        formulas: &Formulas,
        propositions: Vec<Condition>,
        frequency: Frequency,
    ) -> Self {
        Self {
            net,
            propositions,
            shadow: None,
            size: 32 + (net.place_count() + net.transition_count()) as i64,
            lore: Lore::new(formulas),
            next_homecoming: Some(0),
            accounts: index_vec![Account::default(); formulas.nodes.len()],
            exhausted: HashSet::default(),
            initial_verdicts: HashMap::default(),
            frequency,
        }
    }

    /// The node's value, if it is known to be the same in every reachable marking.
    #[inline]
    pub fn constant(&self, node: NodeId) -> Option<bool> {
        self.lore.constants[node]
    }

    /// Firing counts that may lead to what the node looks for.
    pub fn suggestions(&self, node: NodeId) -> &[Counts] {
        &self.accounts[node].suggestions
    }

    pub fn forget_states(&mut self) {
        self.exhausted.clear();
    }

    /// Hears that searches for the node have spent this much without finding a path.
    #[inline]
    pub fn note_waste(&mut self, node: NodeId, work: u64) {
        for (credit, parts) in self.accounts[node].credit.iter_mut().zip(PARTS) {
            *credit = credit.saturating_add(i64::try_from(work).unwrap_or(i64::MAX) / parts);
        }
    }

    #[inline]
    pub fn can_afford(&self, node: NodeId, method: Method) -> bool {
        match self.frequency {
            Frequency::Sometimes => self.accounts[node].credit[method as usize] >= self.price(node, method),
            other => other == Frequency::Always,
        }
    }

    #[inline]
    fn price(&self, node: NodeId, method: Method) -> i64 {
        match method {
            Method::Outlook => self.size,
            Method::Equation => (PASSES_PER_EQUATION as i64 * self.size) << self.accounts[node].doublings,
        }
    }

    /// Hears the value of an `EF` at some marking. In a reversible net that is its value everywhere.
    #[inline]
    pub fn note_reachability(&mut self, node: NodeId, value: bool, formulas: &Formulas) {
        if self.lore.is_reversible {
            self.lore.constants[node] = Some(value);
            self.lore.spread_constants(formulas);
            self.exhausted.clear();
        }
    }

    /// Looks for a way home, if that is due. A skeleton's need not be one of the coloured net.
    pub fn seek_home(&mut self, session: &mut Session) -> Result<(), Stop> {
        let first = PASSES_BEFORE_HOMECOMING * self.size as u64;
        let is_due = self.next_homecoming.is_some_and(|next| match self.frequency {
            Frequency::Sometimes => session.work_done() >= next.max(first),
            other => other == Frequency::Always,
        });
        if !is_due || self.net.as_pt().is_none() {
            return Ok(());
        }
        self.cast_shadow(session)?;
        let Some(Some(shadow)) = &mut self.shadow else { return Ok(()) };
        let initial = shadow.compiled.initial.clone();
        shadow.start_from(&initial);
        let allowance = session.work_done().max(first) / PARTS_FOR_HOMECOMING;
        let mut effort = Effort { allowance, work: 8 * shadow.size(), ..Effort::default() };
        if self.lore.resting.is_none() {
            self.lore.resting = homecoming::resting(shadow, &mut effort);
            self.exhausted.clear();
        }
        if let Some(resting) = self.lore.resting.clone() {
            let mut future = Future::new(shadow, &initial, session.knowledge(), &FixedBitSet::new());
            future.verdicts = std::mem::take(&mut self.initial_verdicts);
            future.learn_invariants(&mut effort);
            let mut astray = homecoming::away(&shadow.compiled)
                .into_iter()
                .map(|away| Condition::all([resting.clone(), away]));
            self.lore.is_reversible = !astray.any(|astray| future.may_hold(&astray, &mut effort));
            self.initial_verdicts = future.verdicts;
        }
        tracing::debug!(
            is_reversible = self.lore.is_reversible,
            ran_out = effort.ran_out,
            "sought a way home"
        );
        if self.lore.is_reversible {
            session.note_technique(Technique::LinearProgramming);
        }
        session.work(effort.work)?;
        self.next_homecoming =
            (effort.ran_out && !self.lore.is_reversible).then(|| session.work_done().saturating_mul(3));
        Ok(())
    }

    fn cast_shadow(&mut self, session: &mut Session) -> Result<(), Stop> {
        if self.shadow.is_none() {
            self.shadow = Some(Shadow::of(self.net, &self.propositions, session)?);
        }
        Ok(())
    }

    /// The node's value at the state, if the method finds it.
    pub fn consult<S: Semantics>(
        &mut self,
        (node, state): (NodeId, StateId),
        method: Method,
        formulas: &Formulas,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<Option<bool>, Stop> {
        self.cast_shadow(session)?;
        let allowance = if method == Method::Equation { self.price(node, method) as u64 } else { 0 };
        let is_exhausted = self.exhausted.contains(&(node, state));
        let Some(Some(shadow)) = self.shadow.as_mut().filter(|_| !is_exhausted) else { return Ok(None) };
        let semantics = graph.visit(state);
        let marking: Marking = shadow.net.places.indices().map(|place| semantics.tokens(place)).collect();
        shadow.start_from(&marking);
        let mut effort = Effort { allowance, work: 2 * shadow.size(), ..Effort::default() };
        let verdict = self.reason((node, state), &marking, formulas, session.knowledge(), &mut effort);

        let account = &mut self.accounts[node];
        let cost = i64::try_from(effort.work).unwrap_or(i64::MAX);
        let gain = if verdict.is_some() { cost.max(allowance as i64).saturating_mul(REWARD) } else { -cost };
        account.credit[method as usize] = account.credit[method as usize].saturating_add(gain);
        if verdict.is_none() && method == Method::Equation {
            if effort.ran_out {
                account.doublings = (account.doublings + 1).min(24);
            } else {
                self.exhausted.insert((node, state));
            }
            account.suggestions.splice(..0, effort.solutions.into_iter().rev());
            account.suggestions.truncate(MOST_SUGGESTIONS);
        }
        if effort.used_algebra {
            session.note_technique(Technique::LinearProgramming);
        } else if verdict.is_some() {
            session.note_technique(Technique::Topological);
        }
        session.work(effort.work).map(|()| verdict)
    }

    fn reason(
        &mut self,
        (node, state): (NodeId, StateId),
        marking: &Marking,
        formulas: &Formulas,
        knowledge: &Knowledge,
        effort: &mut Effort,
    ) -> Option<bool> {
        let shadow = self.shadow.as_ref()?.as_ref()?;
        // The facts are about the coloured net's own places and transitions.
        let no_knowledge = Knowledge::default();
        let knowledge = if shadow.is_skeleton { &no_knowledge } else { knowledge };
        if self.lore.balances.len() > MOST_BALANCES {
            self.lore.balances.clear();
        }
        let mut future = Future::new(shadow, marking, knowledge, &FixedBitSet::new());
        if state == StateId::INITIAL {
            future.verdicts = std::mem::take(&mut self.initial_verdicts);
        }
        let lore = &mut self.lore;
        let mut reasoner =
            Reasoner { formulas, shadow, lore, effort, future, conditions: HashMap::default() };
        let mut is_refuted = |formula: Formula| !reasoner.necessary(formula).holds(&shadow.net, marking);
        let mut verdict = [false, true].into_iter().find(|&negated| is_refuted(Formula { node, negated }));
        if let (None, Node::Until(until)) = (verdict, &formulas.nodes[node]) {
            let barred = reasoner.barred(until.hold, until.goal);
            if !barred.is_clear() {
                reasoner.effort.work += shadow.size();
                let restricted = &mut Future::new(shadow, marking, knowledge, &barred);
                verdict = (!reasoner.may_meet(*until, restricted)).then_some(false);
            }
        }
        if state == StateId::INITIAL {
            self.initial_verdicts = reasoner.future.verdicts;
            let refuted = reasoner.conditions.into_iter().filter(|each| each.1 == Condition::Constant(false));
            refuted.for_each(|(formula, _)| self.lore.constants[formula.node] = Some(formula.negated));
            self.lore.spread_constants(formulas);
        }
        verdict
    }
}
